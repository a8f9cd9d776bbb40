#include "coverage/answers/records.h"

/* One untouched line in so many may be new to the compiler, as a closing brace can be. */
#define STRAY_LINE_IN 20

/* Writes lines as "3-7,12". */
struct line_list {
	struct buf text;
	int32_t first, last; /* The run that is still open; 0 for none. */
};

struct answering {
	const struct cov_questions *questions;
	struct line_list missing, diff_missing, lost;
	VECTOR(struct function_row) functions;
	VECTOR(struct source_line_row) source;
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

void cov_count_changed(struct cov_totals *totals, const struct cov_file *file,
		       const struct cov_changes *changes)
{
	for (size_t i = 0; i < changes->ranges.count; i++) {
		const struct cov_range *range = &changes->ranges.items[i];

		for (size_t at = cov_file_seek(file, range->first);
		     at < file->lines.count && file->lines.items[at].number <= range->last; at++)
			cov_totals_add_line(totals, file, &file->lines.items[at]);
	}
}

static void add_diff(struct coverage_record *record, struct line_list *list,
		     const struct cov_file *file, const struct cov_changes *changes)
{
	struct cov_totals totals = { 0 };

	buf_clear(&list->text);
	for (size_t i = 0; i < changes->ranges.count; i++) {
		const struct cov_range *range = &changes->ranges.items[i];

		for (size_t at = cov_file_seek(file, range->first);
		     at < file->lines.count && file->lines.items[at].number <= range->last; at++)
			note_line(list, &file->lines.items[at]);
		end_run(list);
	}
	cov_count_changed(&totals, file, changes);
	record->diff_lines = known_int(totals.lines);
	record->diff_covered = known_int(totals.covered);
	record->diff_missing = buf_text_or_null(&list->text);
}

static struct maybe_int known_if(bool known, int64_t value)
{
	return known ? known_int(value) : (struct maybe_int){ 0 };
}

/* The text is the diff's, so it needs no checkout, and no file on this machine is ever shown. */
static void add_source(struct coverage_record *record, struct answering *answering,
		       const struct cov_file *file, const struct cov_past *past)
{
	answering->source.count = 0;
	for (size_t i = 0; i < past->shown.count; i++) {
		const struct cov_shown_line *shown = &past->shown.items[i];
		const struct cov_line *line = cov_file_line(file, shown->number);

		*VECTOR_PUSH(answering->source) = (struct source_line_row){
			.line = shown->number,
			.text = shown->text,
			.changed = shown->changed,
			.ran = known_if(line && (line->flags & COV_EXECUTABLE), line && line->hits),
		};
	}
	record->diff_source =
		(struct source_line_rows){ answering->source.items, answering->source.count };
	record->diff_source_cut = past->shown_cut;
}

/*
 * Lines that ran in the base, were not touched, and run no more. Where the diff does not lead from
 * the base's lines to these, the base is of another version of the file, and none is named.
 * Nor is any after a series of patches, each of which numbers the lines in its own way.
 */
static void add_lost(struct coverage_record *record, struct line_list *list,
		     const struct cov_file *file, const struct cov_file *before,
		     const struct cov_past *past)
{
	int64_t count = 0, untouched = 0, strays = 0;

	buf_clear(&list->text);
	for (size_t i = 0; i < file->lines.count; i++) {
		const struct cov_line *line = &file->lines.items[i], *old = NULL;
		int64_t number = line->number;

		if (!(line->flags & COV_EXECUTABLE))
			continue;
		if (!past || cov_past_line(past, &number)) {
			old = cov_file_line(before, (int32_t)MIN(number, INT32_MAX));
			untouched++;
			strays += !old;
		}
		if (old && old->hits && !line->hits) {
			note_line(list, line);
			count++;
		} else {
			end_run(list);
		}
	}
	end_run(list);
	if (count && strays * STRAY_LINE_IN <= untouched && !(past && past->patched_again)) {
		record->lost_lines = count;
		record->lost = list->text.data;
	}
}

static struct coverage_record describe(struct answering *answering, const struct cov_entry *entry,
				       const struct cov_past *past)
{
	const struct cov_result *base = answering->questions->base->result;
	const char *old_path = past && past->old_path ? past->old_path : entry->path;
	const struct cov_entry *before = base ? cov_result_find(base, old_path) : NULL;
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
	if (before && answering->questions->edited && record.missing)
		add_lost(&record, &answering->lost, entry->file, before->file, past);
	record.change = cov_change(record.percent, record.base_percent);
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

	if (questions->base->result)
		summary.base_percent = cov_totals_percent(&questions->base->result->totals);
	summary.not_compared = buf_text_or_null(&questions->base->unlike);
	summary.lost_lines.known = questions->base->result && questions->edited;
	summary.change = cov_change(summary.percent, summary.base_percent);
	return summary;
}

struct coverage_summary_record cov_records_write(const struct cov_questions *questions,
						 cov_record_fn *take, void *context)
{
	const struct cov_result *result = questions->result;
	struct coverage_summary_record summary = summarize(questions);
	struct answering answering = { .questions = questions };
	bool diff_known = questions->edited && result->count;
	int64_t diff_lines = 0, diff_covered = 0;

	for (size_t i = 0; i < result->count; i++) {
		const struct cov_entry *entry = &result->entries[i];
		struct cov_edited edited =
			questions->edited ? questions->edited[i] : (struct cov_edited){ 0 };
		const struct cov_changes *changes = edited.changes;
		struct coverage_record record = describe(&answering, entry, edited.past);

		summary.lost_lines.value += record.lost_lines;
		if (changes && record.lines.known)
			add_diff(&record, &answering.diff_missing, entry->file, changes);
		if (record.diff_lines.value && edited.past)
			add_source(&record, &answering, entry->file, edited.past);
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
	buf_release(&answering.lost.text);
	free(answering.functions.items);
	free(answering.source.items);
	return summary;
}
