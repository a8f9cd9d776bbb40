#include "report/reader.h"

int reader_finish(struct reader *reader, int rc, struct error *err)
{
	for (size_t i = 0; i < reader->levels.count; i++)
		case_builder_release(&reader->levels.items[i].builder);
	free(reader->levels.items);
	table_release(&reader->batch_keys);
	case_spool_release(&reader->held);
	return reader->lost_held ? error_set(err, "%s", reader->loss.message) : rc;
}

struct case_record *reader_open(struct reader *reader)
{
	struct reader_level *level;

	if (reader->depth == reader->levels.count)
		(void)VECTOR_PUSH(reader->levels);
	level = &reader->levels.items[reader->depth++];
	level->cases_before = reader->cases;
	level->bad_before = reader->bad;
	reader->builder = &level->builder;
	return &reader->builder->execution.record;
}

void reader_drop(struct reader *reader)
{
	case_builder_reset(reader->builder);
	reader->builder = --reader->depth ? &reader->levels.items[reader->depth - 1].builder : NULL;
}

static void count(struct reader *reader, const struct case_record *record)
{
	reader->cases++;
	reader->bad += case_status_is_bad(record->status) && !record->retried;
}

void reader_add(struct reader *reader, const struct execution *execution)
{
	count(reader, &execution->record);
	report_add(reader->report, execution);
}

static void inherit_labels(struct reader *reader)
{
	const size_t *have = &reader->builder->lists[BUILDER_LABELS].count;
	size_t offered = 0;

	for (size_t i = 0; i + 1 < reader->depth; i++) {
		const struct case_builder *outer = &reader->levels.items[i].builder;

		for (size_t j = 0; j < outer->lists[BUILDER_LABELS].count; j++) {
			if (offered++ == REPORT_MAX_LIST_ITEMS || *have == REPORT_MAX_LIST_ITEMS)
				return;
			case_builder_add_item(reader->builder, BUILDER_LABELS,
					      outer->lists[BUILDER_LABELS].items[j]);
		}
	}
}

void reader_submit(struct reader *reader)
{
	inherit_labels(reader);
	reader_add(reader, case_builder_complete(reader->builder));
	reader_drop(reader);
}

int64_t reader_cases_inside(const struct reader *reader)
{
	return reader->cases - reader->levels.items[reader->depth - 1].cases_before;
}

int64_t reader_bad_inside(const struct reader *reader)
{
	return reader->bad - reader->levels.items[reader->depth - 1].bad_before;
}

void reader_add_error(struct reader *reader, const char *file, const char *details)
{
	reader_add(reader, &(struct execution){ .record = { .name = READER_OUTSIDE_TESTS,
							    .file = file,
							    .details = details,
							    .status = CASE_ERRORED,
							    .synthetic = true } });
}

void reader_add_retries(struct reader *reader, const struct case_record *last, int64_t count)
{
	const struct execution failed = { .record = { .name = last->name,
						      .classname = last->classname,
						      .suite = last->suite,
						      .project = last->project,
						      .file = last->file,
						      .line = last->line,
						      .status = CASE_FAILED,
						      .retried = true } };

	for (int64_t i = 0; i < MIN(count, READER_MAX_RETRIES); i++)
		reader_add(reader, &failed);
}

void reader_hold(struct reader *reader, const struct execution *execution, uint64_t tag)
{
	struct execution kept = *execution;

	if (!case_status_is_bad(kept.record.status) && !report_wants_output(reader->report))
		kept.out = kept.err = NULL;
	case_spool_add(&reader->held, &kept, tag);
}

void reader_defer(struct reader *reader, uint64_t tag)
{
	count(reader, &reader->builder->execution.record);
	reader_hold(reader, case_builder_complete(reader->builder), tag);
	reader_drop(reader);
}

void reader_replay(struct reader *reader, case_spool_taker *take)
{
	reader->lost_held |= case_spool_replay(&reader->held, take, reader, &reader->loss) < 0;
}

void reader_begin_batch(struct reader *reader)
{
	reader->first_batch += (int64_t)reader->batch_keys.count + 1;
	table_release(&reader->batch_keys);
	report_choose_batch(reader->report, reader->first_batch);
}

void reader_choose_batch(struct reader *reader, const char *key)
{
	size_t offset = key ? table_add(&reader->batch_keys, key, strlen(key), NULL) + 1 : 0;

	report_choose_batch(reader->report, reader->first_batch + (int64_t)offset);
}

void reader_choose_batch_of_namesakes(struct reader *reader, bool failed)
{
	reader_choose_batch(reader, failed ? "failed" : NULL);
}

void reader_note_claim(struct reader *reader, const char *count)
{
	reader->claims_failures |= number_parse_seconds(count).value > 0;
}

bool reader_shows_failures(const struct reader *reader)
{
	return reader->bad > reader->bad_at_last_check;
}

void reader_check_claims(struct reader *reader)
{
	if (reader->claims_failures && !reader_shows_failures(reader))
		report_unfinished(reader->report, "it claims failures that no case shows");
	reader->claims_failures = false;
	reader->bad_at_last_check = reader->bad;
}

enum case_status outcome_status(const struct outcome *outcomes, const char *word)
{
	while (outcomes->word && !text_equals_nocase(outcomes->word, word))
		outcomes++;
	return outcomes->status;
}

struct maybe_real seconds_from_ms(struct maybe_real milliseconds)
{
	if (!milliseconds.known || milliseconds.value < 0)
		return (struct maybe_real){ 0 };
	return known_real(number_from_micros(number_to_micros(milliseconds.value / 1000)));
}
