/* What the summary says of one test that went wrong, beyond its name and its cause. */
#include "checkout/error_lines.h"
#include "checkout/trace_parts.h"
#include "render/markdown.h"
#include "render/summary_parts.h"
#include "render/tries.h"
#include "render/wording.h"
#include "verdict/signature.h"

#define ERROR_COLUMNS 120
#define PLACE_COLUMNS 80
#define REFUSAL_COLUMNS 300
#define OWNERS_NAMED 3
#define FILES_SHOWN 10
#define COMMAND_BYTES 2048
#define TRACE_BYTES 4096
#define BRIEF_OUTPUT_BYTES 1024
/* A draft with fewer rows than this is short of room, and shows one error of a test in full. */
#define ROOMY_ROWS 100

/* Takes out of an error what only stands there because the test printed it. */
static void leave_out_output(const char **message, const char **details, struct arena *memory)
{
	struct buf picked = BUF_INIT;

	error_lines_pick(&picked, *details);
	if (!error_lines_keep_message(*message, *details, picked.data))
		*message = NULL;
	*details = arena_strdup(memory, buf_text_or_null(&picked));
	buf_release(&picked);
}

const struct test_record *summary_shown_test(struct summary *summary,
					     const struct test_record *test)
{
	struct test_record *shown;
	struct try_row *rows;

	if (summary->with_output)
		return test;
	arena_reset(&summary->test_memory);
	shown = arena_alloc(&summary->test_memory, sizeof(*shown));
	rows = arena_alloc(&summary->test_memory, (test->tries.count + 1) * sizeof(*rows));
	*shown = *test;
	shown->tries.items = rows;
	if (test->details_are_output)
		leave_out_output(&shown->message, &shown->details, &summary->test_memory);
	for (size_t i = 0; i < test->tries.count; i++) {
		rows[i] = test->tries.items[i];
		rows[i].output = NULL;
		if (!rows[i].details_are_output)
			continue;
		rows[i].details = try_details(test, &rows[i]);
		leave_out_output(&rows[i].message, &rows[i].details, &summary->test_memory);
	}
	return shown;
}

/* Adds nothing, not even lead, if nothing is known. */
static void add_place(struct summary *summary, const char *lead, const struct try_row *row)
{
	struct buf place = BUF_INIT;

	try_add_place(&place, row);
	buf_puts(summary->out, place.len ? lead : "");
	markdown_add_code(summary->out, buf_text(&place), PLACE_COLUMNS);
	buf_release(&place);
}

static void add_why_new(struct summary *summary, const struct test_record *test)
{
	struct buf why = BUF_INIT;

	tries_add_why_new(&why, test);
	buf_puts(summary->out, why.len ? "<br>New: " : "");
	if (test->refusal)
		markdown_add_code(summary->out, why.data, REFUSAL_COLUMNS);
	else
		buf_puts(summary->out, why.data);
	buf_release(&why);
}

void summary_add_contacts(struct summary *summary, const struct test_record *test)
{
	const struct try_row *main_try = tries_main(test);

	summary_add_reference(summary, "job", main_try ? main_try->url : NULL);
	summary_add_reference(summary, "why", test->link);
	if (!text_equals(test->issue, test->link))
		summary_add_reference(summary, "issue", test->issue);
	/* As code, a mention notifies nobody. */
	markdown_add_names(summary->out, " · owned by ", test->owners, OWNERS_NAMED, PLACE_COLUMNS);
}

void summary_add_circumstances(struct summary *summary, const struct test_record *test)
{
	const struct try_row *main_try = tries_main(test);
	struct other_errors others = tries_other_errors(test);

	if (main_try && main_try->subtest) {
		buf_puts(summary->out, "<br>In subtest ");
		markdown_add_code(summary->out, main_try->subtest, ERROR_COLUMNS);
	}
	for (size_t i = 0; i < MIN(others.count, OTHER_ERRORS_SHOWN); i++) {
		buf_puts(summary->out, "<br>Another error");
		add_place(summary, " in ", others.items[i]);
		buf_puts(summary->out, ": ");
		markdown_add_code(summary->out, try_headline(test, others.items[i]), ERROR_COLUMNS);
		summary_add_reference(summary, "job", others.items[i]->url);
	}
	add_why_new(summary, test);
}

const char *summary_trace_of(const struct test_record *test)
{
	if (test->details || !test->message)
		return test->details;
	return strchr(test->message, '\n') || text_width(test->message) > SUMMARY_CAUSE_COLUMNS
		       ? test->message
		       : NULL;
}

static void add_trace(struct summary *summary, const char *trace)
{
	struct buf open = BUF_INIT, hidden = BUF_INIT;

	trace_add_folded(&open, trace, &hidden);
	markdown_add_block(summary->out, buf_text(&open), TRACE_BYTES);
	if (hidden.len && summary->rows >= ROOMY_ROWS) {
		summary_open_fold(summary, "The lines that are left out above");
		markdown_add_block(summary->out, hidden.data, TRACE_BYTES);
		summary_close_fold(summary);
	}
	buf_release(&open);
	buf_release(&hidden);
}

static void add_output(struct summary *summary, const struct try_row *row)
{
	if (!row || !row->output)
		return;
	buf_puts(summary->out, "It printed:\n\n");
	markdown_add_block(summary->out, row->output,
			   summary->rows >= ROOMY_ROWS ? CASE_MAX_OUTPUT_BYTES
						       : BRIEF_OUTPUT_BYTES);
}

static void add_errors(struct summary *summary, const struct test_record *test)
{
	const struct try_row *main_try = tries_main(test);
	struct other_errors others = tries_other_errors(test);
	size_t shown = summary->rows >= ROOMY_ROWS ? MIN(others.count, OTHER_ERRORS_SHOWN) : 0;

	if (shown && main_try) {
		buf_printf(summary->out, "It %s", case_status_names[main_try->status]);
		add_place(summary, " in ", main_try);
		buf_puts(summary->out, ":\n\n");
	}
	if (summary_trace_of(test))
		add_trace(summary, summary_trace_of(test));
	add_output(summary, main_try);
	for (size_t i = 0; i < shown; i++) {
		const struct try_row *row = others.items[i];

		buf_printf(summary->out, "It also %s", case_status_names[row->status]);
		add_place(summary, " in ", row);
		buf_puts(summary->out, ":\n\n");
		add_trace(summary, text_or(try_details(test, row), text_or(row->message, "")));
		add_output(summary, row);
	}
}

static void add_try_cells(struct summary *summary, const void *items, size_t index)
{
	const struct test_record *test = items;
	const struct try_row *row = &test->tries.items[index];
	bool bad = case_status_is_bad(row->status);

	buf_printf(summary->out, "%zu", index + 1);
	add_place(summary, " in ", row);
	summary_add_reference(summary, "job", row->url);
	summary_end_cell(summary);
	if (row->seconds.known)
		number_add_duration(summary->out, MAX(row->seconds.value, 0));
	summary_end_cell(summary);
	buf_printf(summary->out, "%s %s", bad ? "❌" : "✅", case_status_names[row->status]);
	if (bad && try_headline(test, row)) {
		buf_puts(summary->out, ": ");
		markdown_add_code(summary->out, try_headline(test, row), PLACE_COLUMNS);
	}
	summary_end_cell(summary);
}

static void add_tries(struct summary *summary, const struct test_record *test)
{
	if (test->tries.count < 2)
		return;
	summary_add_table(summary, "| Try | Time | Result |\n|:--|--:|:--|\n",
			  &(struct summary_rows){ "execution", test->tries.count,
						  SUMMARY_NEVER_FOLDED, add_try_cells, test });
	summary_end_rows(summary, 0, (size_t)MAX(test->more_tries, 0), "execution");
}

static size_t count_files(const struct test_record *test)
{
	size_t count = 0;

	for (size_t i = 0; i < test->tries.count; i++)
		count += test->tries.items[i].attachments.count;
	return count;
}

static void add_file(struct summary *summary, const struct saved_file_row *file)
{
	buf_puts(summary->out, "- Saved ");
	markdown_add_code(summary->out, text_or(file->member, text_or(file->path, file->name)),
			  SUMMARY_NAME_COLUMNS);
	buf_puts(summary->out, file->artifact ? " in the artifact " : "");
	markdown_add_code(summary->out, file->artifact, PLACE_COLUMNS);
	buf_puts(summary->out,
		 file->path ? "\n" : ", which is not among the files that were read\n");
}

static void add_files(struct summary *summary, const struct test_record *test)
{
	size_t shown = 0;

	for (size_t i = 0; i < test->tries.count; i++) {
		struct saved_file_rows files = test->tries.items[i].attachments;

		for (size_t j = 0; j < files.count && shown < FILES_SHOWN; j++, shown++)
			add_file(summary, &files.items[j]);
	}
	summary_end_rows(summary, shown, count_files(test), "file");
}

/* A command that was cut would do something else. */
static bool has_command(const struct test_record *test)
{
	return test->reproduce && strlen(test->reproduce) <= COMMAND_BYTES;
}

void summary_add_command(struct summary *summary, const struct test_record *test)
{
	if (has_command(test))
		markdown_add_block(summary->out, test->reproduce, COMMAND_BYTES);
}

/* "Trace, output and 3 tries"; nothing if there is nothing to unfold. */
static void add_label(struct buf *label, const struct test_record *test, bool with_command)
{
	const struct try_row *main_try = tries_main(test);
	struct other_errors others = tries_other_errors(test);
	bool printed = main_try && main_try->output;
	const char *words[5];
	size_t count = 0;

	for (size_t i = 0; i < others.count; i++)
		printed |= others.items[i]->output != NULL;
	if (summary_trace_of(test))
		words[count++] = others.count ? "traces" : "trace";
	if (printed)
		words[count++] = "output";
	if (test->tries.count > 1)
		words[count++] = "tries";
	if (count_files(test))
		words[count++] = "saved files";
	if (with_command && has_command(test))
		words[count++] = "command";
	for (size_t i = 0; i < count; i++)
		buf_printf(label, "%s%s", !i ? "" : i + 1 < count ? ", " : " and ", words[i]);
	if (label->len)
		label->data[0] -= 'a' - 'A';
}

static void add_fold(struct summary *summary, const struct test_record *test, const char *rest,
		     bool with_command)
{
	struct buf label = BUF_INIT;

	add_label(&label, test, with_command);
	if (label.len) {
		buf_puts(&label, rest);
		summary_open_fold(summary, label.data);
		add_errors(summary, test);
		add_tries(summary, test);
		add_files(summary, test);
		if (with_command)
			summary_add_command(summary, test);
		summary_close_fold(summary);
	}
	buf_release(&label);
}

void summary_add_evidence(struct summary *summary, const struct test_record *test, bool of_first)
{
	add_fold(summary, test, of_first ? " of the first" : "", false);
}

void summary_add_evidence_to_item(struct summary *summary, const struct test_record *test)
{
	struct buf *list = summary->out, fold = BUF_INIT;

	summary->out = &fold;
	add_fold(summary, test, "", true);
	summary->out = list;
	text_trim(&fold);
	for (const char *at = buf_text(&fold); *at;) {
		size_t len = strcspn(at, "\n");

		buf_puts(list, len ? "\n  " : "\n");
		buf_add(list, at, len);
		at += len + (at[len] == '\n');
	}
	buf_release(&fold);
}
