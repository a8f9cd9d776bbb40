#include "verdict/try_log.h"

#include <inttypes.h>

#include "base/spill.h"
#include "base/table.h"

#define MAX_HELD_LOG_BYTES ((size_t)256 * 1024)
#define MAX_HELD_TEXT_BYTES ((size_t)1024 * 1024)

struct entry {
	uint32_t test;
	unsigned batch : 30;
	bool bad : 1, retried : 1;
	int64_t value; /* The micros of a pass, or where the texts of a bad execution start. */
};

/* Stands before message, details, output, subtest and attachments, each with its NUL. */
struct text_header {
	int64_t micros;
	uint32_t len;
	uint8_t status, details_are_output, attachments;
};

/* Which tries stay when there are too many; the first are the last to go. */
enum worth { LAST_BAD_OF_ROUND, PASS_AFTER_BAD, OTHER_BAD, OTHER_PASS, WORTHS };

struct candidate {
	struct entry entry;
	const struct batch *batch;
	uint32_t order;
	enum worth worth;
};

struct job_link {
	int64_t job_id;
	const char *job, *url; /* NULL if several jobs made such reports. */
};

struct unlisted_files {
	VECTOR(const struct attachment_record *) files;
};

struct try_log {
	struct spill log, texts;
	VECTOR(bool) went_wrong; /* By test, as far as the last that did. */
	struct table found_files, unlisted_files, links;
	struct arena memory;

	bool gathered;
	VECTOR(struct candidate) candidates; /* By test, and then as they are shown. */

	struct try_row rows[TEST_MAX_TRIES];
	struct arena row_memory;
	struct buf key, scratch;
};

struct try_log *try_log_new(void)
{
	struct try_log *tries = xcalloc(1, sizeof(*tries));

	tries->found_files = (struct table)TABLE_INIT(const struct saved_file_row *);
	tries->unlisted_files = (struct table)TABLE_INIT(struct unlisted_files);
	tries->links = (struct table)TABLE_INIT(struct job_link);
	return tries;
}

void try_log_free(struct try_log *tries)
{
	if (!tries)
		return;
	spill_release(&tries->log);
	spill_release(&tries->texts);
	free(tries->went_wrong.items);
	for (size_t i = 0; i < tries->unlisted_files.count; i++)
		free(((struct unlisted_files *)table_value(&tries->unlisted_files, i))
			     ->files.items);
	table_release(&tries->found_files);
	table_release(&tries->unlisted_files);
	table_release(&tries->links);
	arena_release(&tries->memory);
	free(tries->candidates.items);
	arena_release(&tries->row_memory);
	buf_release(&tries->key);
	buf_release(&tries->scratch);
	free(tries);
}

static void add_text(struct buf *out, const char *text)
{
	buf_puts(out, text);
	buf_putc(out, '\0');
}

static int64_t store_texts(struct try_log *tries, const struct case_record *execution,
			   int64_t micros)
{
	struct buf *held = &tries->texts.held;
	size_t start = held->len, offset = tries->texts.stored + start;
	struct text_header header;

	/* The padding goes to the file too. */
	memset(&header, 0, sizeof(header));
	header.micros = micros;
	header.status = (uint8_t)execution->status;
	header.details_are_output = execution->details_are_output;
	header.attachments = (uint8_t)MIN(execution->attachments.count, TRY_MAX_ATTACHMENTS);
	buf_repeat(held, 0, sizeof(header));
	add_text(held, execution->message);
	add_text(held, execution->details);
	add_text(held, execution->output);
	add_text(held, execution->subtest);
	for (size_t i = 0; i < header.attachments; i++)
		add_text(held, execution->attachments.items[i]);
	header.len = (uint32_t)(held->len - start - sizeof(header));
	memcpy(held->data + start, &header, sizeof(header));
	/* With no room on the disk, they simply stay in memory. */
	(void)spill_settle(&tries->texts, MAX_HELD_TEXT_BYTES);
	return (int64_t)offset;
}

void try_log_add(struct try_log *tries, size_t test, const struct batch *batch,
		 const struct case_record *execution, int64_t micros)
{
	struct entry entry = { (uint32_t)test, batch->number & 0x3FFFFFFF, .value = micros };

	if (case_status_is_bad(execution->status)) {
		entry.bad = true;
		entry.retried = execution->retried;
		entry.value = store_texts(tries, execution, micros);
		while (tries->went_wrong.count <= test)
			*VECTOR_PUSH(tries->went_wrong) = false;
		tries->went_wrong.items[test] = true;
	}
	buf_add(&tries->log.held, &entry, sizeof(entry));
	if (tries->log.held.len >= MAX_HELD_LOG_BYTES)
		(void)spill_settle(&tries->log, MAX_HELD_LOG_BYTES);
}

static const char *file_key(struct try_log *tries, const char *token, size_t len, const char *name)
{
	buf_clear(&tries->key);
	buf_printf(&tries->key, "%.*s\n%s", (int)len, token, name);
	return tries->key.data;
}

void try_log_add_found_file(struct try_log *tries, const struct found_file_record *found)
{
	const char *token = text_or(found->token, "");
	const char *key = file_key(tries, token, strlen(token), text_or(found->file.name, ""));

	*(const struct saved_file_row **)table_put(&tries->found_files, key) =
		record_copy(&saved_file_row_type, &found->file, &tries->memory);
}

void try_log_add_unlisted_file(struct try_log *tries, const char *id,
			       const struct attachment_record *attachment)
{
	struct unlisted_files *unlisted = table_put(&tries->unlisted_files, id);

	*VECTOR_PUSH(unlisted->files) = record_copy(&attachment_type, attachment, &tries->memory);
}

const char *try_log_unlisted_path(const struct try_log *tries, const char *id, size_t place)
{
	const struct unlisted_files *unlisted = table_get(&tries->unlisted_files, id);

	return unlisted && place < unlisted->files.count ? unlisted->files.items[place]->path
							 : NULL;
}

static const char *link_key(struct try_log *tries, const char *config, int64_t shard,
			    int64_t attempt)
{
	buf_clear(&tries->key);
	buf_printf(&tries->key, "%" PRId64 " %" PRId64 " %s", shard, MAX(attempt, 1),
		   text_or(config, ""));
	return tries->key.data;
}

void try_log_add_tie(struct try_log *tries, const struct tie_record *tie)
{
	const char *key = link_key(tries, tie->config, tie->shard, tie->attempt);
	bool added;
	struct job_link *link =
		table_value(&tries->links, table_add(&tries->links, key, strlen(key), &added));

	if (added)
		*link = (struct job_link){ tie->job_id, arena_strdup(&tries->memory, tie->job),
					   arena_strdup(&tries->memory, tie->url) };
	else if (link->job_id != tie->job_id)
		link->job = link->url = NULL;
}

static int compare_candidates(const void *left, const void *right)
{
	const struct candidate *a = left, *b = right;

	if (a->entry.test != b->entry.test)
		return COMPARE(a->entry.test, b->entry.test);
	if (a->batch->attempt != b->batch->attempt)
		return COMPARE(a->batch->attempt, b->batch->attempt);
	if (a->batch->config != b->batch->config)
		return strcmp(a->batch->config, b->batch->config);
	if (a->batch->shard != b->batch->shard)
		return COMPARE(a->batch->shard, b->batch->shard);
	if (a->entry.retried != b->entry.retried)
		return a->entry.retried ? -1 : 1;
	return COMPARE(a->order, b->order);
}

static int gather(struct try_log *tries, const struct executions *executions, struct error *err)
{
	const struct spill *log = &tries->log;
	size_t total = log->stored + log->held.len;

	tries->gathered = true;
	for (size_t at = 0, len; at < total; at += len) {
		const char *piece;

		len = at < log->stored ? MIN(MAX_HELD_LOG_BYTES, log->stored - at) : total - at;
		piece = spill_read(log, at, len, &tries->scratch, err);
		if (!piece) {
			tries->candidates.count = 0;
			return -1;
		}
		for (size_t i = 0; i < len; i += sizeof(struct entry)) {
			struct candidate next = { .order = (uint32_t)tries->candidates.count };

			memcpy(&next.entry, piece + i, sizeof(next.entry));
			if (next.entry.test >= tries->went_wrong.count ||
			    !tries->went_wrong.items[next.entry.test])
				continue;
			next.batch = executions_batch(executions, next.entry.batch);
			*VECTOR_PUSH(tries->candidates) = next;
		}
	}
	spill_release(&tries->log);
	VECTOR_SORT(tries->candidates, compare_candidates);
	return 0;
}

/* The number of the first candidate whose test is not below this one. */
static size_t find_first(const struct try_log *tries, size_t test)
{
	size_t at;

	VECTOR_BISECT(at, tries->candidates, tries->candidates.items[at].entry.test < test);
	return at;
}

static bool in_one_round(const struct candidate *a, const struct candidate *b)
{
	return a->batch->attempt == b->batch->attempt && a->batch->config == b->batch->config;
}

/* Sets room to how many of each worth are kept. */
static void weigh(struct candidate *first, const struct candidate *end, size_t room[WORTHS])
{
	struct candidate *last_bad = NULL;
	struct table awaiting_pass = TABLE_INIT(bool);
	size_t left = TEST_MAX_TRIES;

	for (struct candidate *at = first; at < end; at++) {
		bool *awaits = table_put(&awaiting_pass, at->batch->config);

		if (at->entry.bad && last_bad && in_one_round(last_bad, at))
			last_bad->worth = OTHER_BAD;
		at->worth = *awaits ? PASS_AFTER_BAD : OTHER_PASS;
		if (at->entry.bad) {
			at->worth = LAST_BAD_OF_ROUND;
			last_bad = at;
		}
		*awaits = at->entry.bad;
	}
	table_release(&awaiting_pass);
	for (const struct candidate *at = first; at < end; at++)
		room[at->worth]++;
	for (size_t i = 0; i < WORTHS; i++) {
		room[i] = MIN(room[i], left);
		left -= room[i];
	}
}

static const char *take_text(const char **at)
{
	const char *text = *at;

	*at += strlen(text) + 1;
	return text_or(text, NULL);
}

static bool is_file_of(const struct attachment_record *file, const struct batch *batch)
{
	return text_equals(text_or(file->config, ""), batch->report_config) &&
	       file->shard == batch->shard && MAX(file->origin.attempt, 1) == batch->attempt;
}

static struct saved_file_rows list_files(struct try_log *tries, const char *names, size_t count,
					 const struct batch *batch, const char *id)
{
	const struct unlisted_files *unlisted = table_get(&tries->unlisted_files, id);
	struct saved_file_row *rows;

	if (!count && !unlisted)
		return (struct saved_file_rows){ 0 };
	rows = arena_alloc(&tries->row_memory, TRY_MAX_ATTACHMENTS * sizeof(*rows));
	for (size_t i = 0; i < count; i++) {
		const char *name = text_or(take_text(&names), "");
		const char *key = file_key(tries, batch->token, case_token_len(batch->token), name);
		const struct saved_file_row *const *found = table_get(&tries->found_files, key);

		rows[i] = found ? **found : (struct saved_file_row){ .name = name };
	}
	for (size_t i = 0; unlisted && i < unlisted->files.count; i++) {
		const struct attachment_record *file = unlisted->files.items[i];

		if (count < TRY_MAX_ATTACHMENTS && is_file_of(file, batch))
			rows[count++] = (struct saved_file_row){ .name = file->path,
								 .artifact = file->origin.artifact,
								 .path = file->path };
	}
	return (struct saved_file_rows){ rows, count };
}

static struct maybe_real as_seconds(int64_t micros)
{
	return (struct maybe_real){ micros >= 0, number_from_micros(MAX(micros, 0)) };
}

static int read_texts(struct try_log *tries, const struct candidate *candidate,
		      const struct test_record *test, struct try_row *row, struct error *err)
{
	size_t offset = (size_t)candidate->entry.value;
	struct text_header header;
	const char *at = spill_read(&tries->texts, offset, sizeof(header), &tries->scratch, err);

	if (!at)
		return -1;
	memcpy(&header, at, sizeof(header));
	at = spill_read(&tries->texts, offset + sizeof(header), header.len, &tries->scratch, err);
	if (!at)
		return -1;
	at = memcpy(arena_bytes(&tries->row_memory, header.len), at, header.len);
	row->status = header.status;
	row->seconds = as_seconds(header.micros);
	row->details_are_output = header.details_are_output;
	row->message = take_text(&at);
	row->details = take_text(&at);
	row->output = take_text(&at);
	row->subtest = take_text(&at);
	row->attachments = list_files(tries, at, header.attachments, candidate->batch, test->id);
	row->same_details = text_equals(row->details, test->details);
	if (row->same_details)
		row->details = NULL;
	return 0;
}

static struct try_row begin_row(struct try_log *tries, const struct candidate *candidate)
{
	const struct batch *batch = candidate->batch;
	const struct job_link *link =
		tries->links.count
			? table_get(&tries->links, link_key(tries, batch->report_config,
							    batch->shard, batch->attempt))
			: NULL;

	return (struct try_row){ .config = batch->config,
				 .shard = batch->shard,
				 .attempt = batch->attempt,
				 .status = CASE_PASSED,
				 .seconds = as_seconds(candidate->entry.value),
				 .retried = candidate->entry.retried,
				 .job = link ? link->job : NULL,
				 .url = link ? link->url : NULL };
}

int try_log_describe(struct try_log *tries, size_t test, const struct executions *executions,
		     struct test_record *record, struct error *err)
{
	size_t room[WORTHS] = { [LAST_BAD_OF_ROUND] = 0 }, first, end, count = 0;

	if (!tries->gathered && gather(tries, executions, err) < 0)
		return -1;
	first = find_first(tries, test);
	end = find_first(tries, test + 1);
	if (end - first > TEST_MAX_TRIES)
		weigh(&tries->candidates.items[first], &tries->candidates.items[end], room);
	else
		room[LAST_BAD_OF_ROUND] = TEST_MAX_TRIES;
	arena_reset(&tries->row_memory);
	for (size_t i = first; i < end; i++) {
		const struct candidate *candidate = &tries->candidates.items[i];
		struct try_row *row = &tries->rows[count];

		if (!room[candidate->worth])
			continue;
		room[candidate->worth]--;
		*row = begin_row(tries, candidate);
		if (candidate->entry.bad && read_texts(tries, candidate, record, row, err) < 0)
			return -1;
		record->details_are_output |= row->same_details && row->details_are_output;
		count++;
	}
	record->tries = (struct try_rows){ tries->rows, count };
	record->more_tries = (int64_t)(end - first - count);
	return 0;
}
