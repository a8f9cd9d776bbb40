#include "coverage/answers/records.h"

/* Writes lines as "3-7,12". */
struct line_list {
	struct buf text;
	int32_t first, last; /* The run that is still open; 0 for none. */
};

struct answering {
	const struct cov_questions *questions;
	struct line_list missing, diff_missing;
	VECTOR(struct function_row) functions;
};

static void end_run(struct line_list *list)
{
	if (!list->first)
		return;
	if (list->text.len)
		buf_putc(&list->text, ',');
	number_add_int(&list->text, list->first);
	if (list->last > list->first) {
		buf_putc(&list->text, '-');
		number_add_int(&list->text, list->last);
	}
	list->first = 0;
}

/* As in coverage.py's reports, a run goes on over the lines that are not executable. */
static void note_line(struct line_list *list, const struct cov_line *line)
{
	if (cov_line_is_missing(line)) {
		list->first = list->first ? list->first : line->number;
		list->last = line->number;
	} else if (line->flags & COV_EXECUTABLE) {
		end_run(list);
	}
}

static const char *list_missing(struct line_list *list, const struct cov_file *file)
{
	buf_clear(&list->text);
	for (size_t i = 0; i < file->lines.count; i++)
		note_line(list, &file->lines.items[i]);
	end_run(list);
	return buf_text_or_null(&list->text);
}

static struct function_rows list_functions(struct answering *answering, const struct cov_file *file)
{
	answering->functions.count = 0;
	for (size_t i = 0; i < file->functions.count; i++) {
		const struct cov_function *function = &file->functions.items[i];

		if (cov_function_counts(file, function))
			*VECTOR_PUSH(answering->functions) =
				(struct function_row){ cov_function_title(function), function->line,
						       function->hits > 0 };
	}
	return (struct function_rows){ answering->functions.items, answering->functions.count };
}

static void add_diff(struct coverage_record *record, struct line_list *list,
		     const struct cov_file *file, const struct cov_changes *changes)
{
	struct cov_totals totals = { 0 };

	buf_clear(&list->text);
	for (size_t i = 0; i < changes->ranges.count; i++) {
		const struct cov_range *range = &changes->ranges.items[i];

		for (size_t at = cov_file_seek(file, range->first);
		     at < file->lines.count && file->lines.items[at].number <= range->last; at++) {
			cov_totals_add_line(&totals, file, &file->lines.items[at]);
			note_line(list, &file->lines.items[at]);
		}
		end_run(list);
	}
	record->diff_lines = known_int(totals.lines);
	record->diff_covered = known_int(totals.covered);
	record->diff_missing = buf_text_or_null(&list->text);
}

static struct maybe_int known_if(bool known, int64_t value)
{
	return known ? known_int(value) : (struct maybe_int){ 0 };
}

static struct maybe_real difference(struct maybe_real a, struct maybe_real b)
{
	return a.known && b.known ? known_real(a.value - b.value) : (struct maybe_real){ 0 };
}

static struct coverage_record describe(struct answering *answering, const struct cov_entry *entry)
{
	const struct cov_result *base = answering->questions->base;
	const struct cov_entry *before = base ? cov_result_find(base, entry->path) : NULL;
	const struct cov_totals *totals = &entry->totals;
	struct coverage_record record = {
		.path = entry->path,
		.lines = known_if(!totals->traced_files, totals->lines),
		.covered = totals->covered,
		.percent = cov_totals_percent(totals),
		.branches = known_if(totals->measures_branches, totals->branches),
		.branches_covered = known_if(totals->measures_branches, totals->branches_covered),
		.branches_exact = known_if(totals->measures_branches, !totals->branches_inexact),
		.missing = list_missing(&answering->missing, entry->file),
		.functions = list_functions(answering, entry->file),
	};

	if (before)
		record.base_percent = cov_totals_percent(&before->totals);
	record.change = difference(record.percent, record.base_percent);
	return record;
}

static struct coverage_summary_record summarize(const struct cov_questions *questions)
{
	const struct cov_totals *totals = &questions->result->totals;
	struct coverage_summary_record summary = {
		.files = totals->files,
		.lines = known_if(totals->files && !totals->traced_files, totals->lines),
		.covered = totals->covered,
		.percent = cov_totals_percent(totals),
		.branches = known_if(totals->measures_branches, totals->branches),
		.branches_covered = known_if(totals->measures_branches, totals->branches_covered),
		.branches_exact = known_if(totals->measures_branches, !totals->branches_inexact),
		.functions = known_if(totals->functions, totals->functions),
		.functions_covered = known_if(totals->functions, totals->functions_covered),
		.statements = known_if(totals->statements, totals->statements),
		.statements_covered = known_if(totals->statements, totals->statements_covered),
	};

	if (questions->base)
		summary.base_percent = cov_totals_percent(&questions->base->totals);
	summary.change = difference(summary.percent, summary.base_percent);
	return summary;
}

struct coverage_summary_record cov_records_write(const struct cov_questions *questions,
						 cov_record_fn *take, void *context)
{
	const struct cov_result *result = questions->result;
	struct coverage_summary_record summary = summarize(questions);
	struct answering answering = { .questions = questions };
	bool diff_known = questions->changes && result->count;
	int64_t diff_lines = 0, diff_covered = 0;

	for (size_t i = 0; i < result->count; i++) {
		const struct cov_entry *entry = &result->entries[i];
		const struct cov_changes *changes =
			questions->changes ? questions->changes[i] : NULL;
		struct coverage_record record = describe(&answering, entry);

		if (changes && record.lines.known)
			add_diff(&record, &answering.diff_missing, entry->file, changes);
		diff_known &= !changes || record.lines.known;
		diff_lines += record.diff_lines.value;
		diff_covered += record.diff_covered.value;
		take(&record, context);
	}
	summary.diff_lines = known_if(diff_known, diff_lines);
	summary.diff_covered = known_if(diff_known, diff_covered);
	summary.diff_percent = cov_percent(diff_covered, diff_known ? diff_lines : 0);
	buf_release(&answering.missing.text);
	buf_release(&answering.diff_missing.text);
	free(answering.functions.items);
	return summary;
}
