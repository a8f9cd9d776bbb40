#include "render/recap.h"

#include <inttypes.h>
#include <unistd.h>

#include "base/table.h"
#include "base/term.h"
#include "base/utf8.h"
#include "verdict/signature.h"

/* Up to this many failures are all shown; of more, a few for each cause. */
#define FEW_FAILURES 25
#define SAMPLES_OF_A_CAUSE 3
#define MAX_ENTRIES 200
#define MAX_CHANGES 10
#define MAX_CONFIGS 4
#define MESSAGE_LINES 3
#define SHORT_SHA_BYTES 10

#define INDENT "    "
#define SEPARATOR " · "

/* Entries, each rendered as it came. */
struct section {
	size_t count;
	struct buf text;
};

/* The failures that share a signature. */
struct kin {
	struct section section;
	size_t samples_len; /* Of the text of the first few. */
	size_t arrival;
};

struct recap {
	const struct palette *palette;
	size_t columns;
	const char *base_branch;
	struct table causes;
	size_t failures;
	struct section flaky, quarantined, releases, added, removed, errors, warnings;
	struct buf hints;
};

struct recap *recap_new(const char *base_branch)
{
	struct recap *recap = xcalloc(1, sizeof(*recap));

	recap->palette = term_palette(STDOUT_FILENO);
	recap->columns = MAX(term_columns(STDOUT_FILENO), 2 * strlen(INDENT));
	recap->base_branch = base_branch;
	recap->causes = (struct table)TABLE_INIT(struct kin);
	return recap;
}

void recap_free(struct recap *recap)
{
	if (!recap)
		return;
	for (size_t i = 0; i < recap->causes.count; i++)
		buf_release(&((struct kin *)table_value(&recap->causes, i))->section.text);
	table_release(&recap->causes);
	buf_release(&recap->flaky.text);
	buf_release(&recap->quarantined.text);
	buf_release(&recap->releases.text);
	buf_release(&recap->added.text);
	buf_release(&recap->removed.text);
	buf_release(&recap->errors.text);
	buf_release(&recap->warnings.text);
	buf_release(&recap->hints);
	free(recap);
}

/* Colour codes would hide the start of a line from text_add_inert(), so text is prepared alone. */
static void add_coloured(const struct recap *recap, struct buf *out, const char *colour,
			 const char *text)
{
	struct buf inert = BUF_INIT;

	text_add_inert(&inert, text);
	buf_printf(out, "%s%s%s", colour, buf_text(&inert), *colour ? recap->palette->reset : "");
	buf_release(&inert);
}

static void start_note(struct buf *notes)
{
	if (notes->len)
		buf_puts(notes, SEPARATOR);
}

/* "tests/test_a.py:12 · linux, mac" */
static void add_whereabouts(struct buf *notes, const struct test_record *test)
{
	buf_puts(notes, test->file);
	if (test->file && test->line)
		buf_printf(notes, ":%" PRId64, test->line);
	if (test->configs.count)
		start_note(notes);
	for (size_t i = 0; i < MIN(test->configs.count, MAX_CONFIGS); i++)
		buf_printf(notes, "%s%s", i ? ", " : "", test->configs.items[i]);
	if (test->configs.count > MAX_CONFIGS)
		buf_printf(notes, " and %zu more", test->configs.count - MAX_CONFIGS);
}

/* "new failure", or "broken on main since 1a2b3c4d5e · flaky in 3 of 40 runs" */
static void add_past(const struct recap *recap, struct buf *notes, const struct test_record *test)
{
	if (!test->runs.known)
		return;
	if (test->cause == CAUSE_BROKEN_ON_BASE)
		buf_printf(notes, "broken on %s%s%.*s", recap->base_branch,
			   test->since ? " since " : "",
			   (int)(test->since ? utf8_floor(test->since,
							  strnlen(test->since, SHORT_SHA_BYTES))
					     : 0),
			   text_or(test->since, ""));
	else if (test->cause)
		buf_puts(notes, test->cause == CAUSE_NEW ? "new failure" : "known flake");
	if (test->flaky_runs.value && test->runs.value > 1) {
		start_note(notes);
		buf_printf(notes, "flaky in %" PRId64 " of %" PRId64 " run%s",
			   test->flaky_runs.value, test->runs.value, text_plural(test->runs.value));
	}
}

/* Adds notes, if there are any, as a line of their own, and clears them. */
static void add_notes(const struct recap *recap, struct buf *out, const char *colour,
		      struct buf *notes)
{
	if (!notes->len)
		return;
	buf_puts(out, INDENT);
	add_coloured(recap, out, colour, notes->data);
	buf_putc(out, '\n');
	buf_clear(notes);
}

static void add_message(const struct recap *recap, struct buf *out, const char *text, int lines)
{
	for (; *text && lines; lines--) {
		buf_puts(out, INDENT);
		text_add_fitted(out, text, recap->columns - strlen(INDENT));
		buf_putc(out, '\n');
		text = text_skip_space(text + strcspn(text, "\r\n"));
	}
}

static void add_entry(const struct recap *recap, struct buf *out, const struct test_record *test)
{
	const struct palette *palette = recap->palette;
	bool flaky = test->verdict == VERDICT_FLAKY;
	struct buf notes = BUF_INIT;

	buf_puts(out, "  ");
	add_coloured(recap, out, test->red ? palette->red : palette->yellow, test->id);
	if (flaky)
		buf_printf(out, "  failed %" PRId64 " of %" PRId64 "%s", test->failed,
			   test->failed + test->passed, test->red ? ", still red" : "");
	else if (test->verdict != VERDICT_FAILED)
		buf_printf(out, "  %s", verdict_names[test->verdict]);
	buf_putc(out, '\n');
	add_whereabouts(&notes, test);
	add_notes(recap, out, palette->dim, &notes);
	add_message(recap, out, signature_headline(test), flaky ? 1 : MESSAGE_LINES);
	add_past(recap, &notes, test);
	add_notes(recap, out, palette->bold, &notes);
	buf_puts(&notes, test->link);
	add_notes(recap, out, palette->dim, &notes);
	buf_release(&notes);
}

static void add_failure(struct recap *recap, const struct test_record *test)
{
	struct kin *kin = table_put(&recap->causes, text_or(test->signature, test->id));
	bool sample = ++kin->section.count <= SAMPLES_OF_A_CAUSE;

	if (++recap->failures <= FEW_FAILURES || sample)
		add_entry(recap, &kin->section.text, test);
	if (sample) {
		kin->samples_len = kin->section.text.len;
		kin->arrival = kin->arrival ? kin->arrival : recap->failures;
	}
}

void recap_add_test(struct recap *recap, const struct test_record *test)
{
	struct section *section = test->quarantined ? &recap->quarantined : &recap->flaky;

	if (test->verdict < VERDICT_FLAKY)
		return;
	if (test->verdict > VERDICT_FLAKY && !test->quarantined)
		add_failure(recap, test);
	else if (++section->count <= MAX_ENTRIES)
		add_entry(recap, &section->text, test);
}

void recap_add_change(struct recap *recap, const struct change_record *change)
{
	struct section *section = change->change == CHANGE_ADDED ? &recap->added : &recap->removed;

	if (++section->count <= MAX_CHANGES)
		text_add_indented(&section->text, change->id, "  ");
}

void recap_add_release(struct recap *recap, const struct release_record *release)
{
	struct buf *out = &recap->releases.text;

	if (++recap->releases.count > MAX_ENTRIES)
		return;
	buf_puts(out, "  ");
	add_coloured(recap, out, recap->palette->green, release->entry);
	buf_printf(out, "  green %" PRId64 " run%s in a row, after going wrong in %.3g%%\n",
		   release->green_runs, text_plural(release->green_runs),
		   100 * release->flake_rate.value);
}

void recap_add_problem(struct recap *recap, const struct problem_record *problem)
{
	bool error = problem->level == LEVEL_ERROR;
	struct section *section = error ? &recap->errors : &recap->warnings;

	if (++section->count > MAX_ENTRIES)
		return;
	buf_puts(&section->text, "  ");
	add_coloured(recap, &section->text, error ? recap->palette->red : recap->palette->yellow,
		     problem_level_names[problem->level]);
	buf_puts(&section->text, ": ");
	text_add_inert(&section->text, text_or(problem->message, problem->kind));
	buf_putc(&section->text, '\n');
}

void recap_add_hint(struct recap *recap, const char *hint)
{
	add_coloured(recap, &recap->hints, recap->palette->dim, hint);
	buf_putc(&recap->hints, '\n');
}

PRINTF_LIKE(3, 4)
static void add_heading(const struct recap *recap, struct buf *out, const char *format, ...)
{
	struct buf heading = BUF_INIT;
	va_list args;

	va_start(args, format);
	buf_vprintf(&heading, format, args);
	va_end(args);
	add_coloured(recap, out, recap->palette->bold, heading.data);
	buf_putc(out, '\n');
	buf_release(&heading);
}

static void add_rest(const struct recap *recap, struct buf *out, size_t count, size_t shown,
		     const char *what)
{
	if (count > shown)
		buf_printf(out, "  %s… and %zu more%s%s\n", recap->palette->dim, count - shown,
			   what, recap->palette->reset);
}

static int compare_kin(const void *left, const void *right)
{
	const struct kin *a = left, *b = right;

	if (a->section.count != b->section.count)
		return COMPARE(b->section.count, a->section.count);
	return COMPARE(a->arrival, b->arrival);
}

static void add_failures(const struct recap *recap, struct buf *out)
{
	size_t causes = recap->causes.count, shown = 0;
	struct kin *sorted = xcalloc(causes, sizeof(*sorted));
	bool all = recap->failures <= FEW_FAILURES;

	for (size_t i = 0; i < causes; i++)
		sorted[i] = *(const struct kin *)table_value(&recap->causes, i);
	sort_array(sorted, causes, sizeof(*sorted), compare_kin);
	if (causes < recap->failures)
		add_heading(recap, out, "Failures (%zu, with %zu cause%s)", recap->failures, causes,
			    text_plural((long long)causes));
	else
		add_heading(recap, out, "Failures (%zu)", recap->failures);
	for (size_t i = 0; i < MIN(causes, MAX_ENTRIES); i++) {
		const struct section *section = &sorted[i].section;

		buf_add(out, section->text.data, all ? section->text.len : sorted[i].samples_len);
		if (!all)
			add_rest(recap, out, section->count, SAMPLES_OF_A_CAUSE,
				 " with this cause");
		buf_putc(out, '\n');
		shown += section->count;
	}
	add_rest(recap, out, recap->failures, shown, " with other causes\n");
	free(sorted);
}

static void add_section(const struct recap *recap, struct buf *out, const struct section *section,
			size_t shown, const char *title, const char *branch)
{
	if (!section->count)
		return;
	add_heading(recap, out, "%s%s (%zu)", title, branch, section->count);
	buf_add(out, section->text.data, section->text.len);
	add_rest(recap, out, section->count, shown, "");
	buf_putc(out, '\n');
}

static void add_problems(const struct recap *recap, struct buf *out)
{
	add_heading(recap, out, "Problems (%zu)", recap->errors.count + recap->warnings.count);
	buf_add(out, recap->errors.text.data, recap->errors.text.len);
	add_rest(recap, out, recap->errors.count, MAX_ENTRIES, "");
	buf_add(out, recap->warnings.text.data, recap->warnings.text.len);
	add_rest(recap, out, recap->warnings.count, MAX_ENTRIES, "");
	buf_putc(out, '\n');
}

static void add_totals(const struct recap *recap, const struct summary_record *summary,
		       struct buf *out)
{
	const struct palette *palette = recap->palette;
	const struct {
		int64_t count;
		const char *word;
	} parts[] = {
		{ summary->crashed, "crashed" }, { summary->failed, "failed" },
		{ summary->errored, "errored" }, { summary->flaky, "flaky" },
		{ summary->passed, "passed" },	 { summary->skipped, "skipped" },
	};
	const char *separator = ": ";

	buf_puts(out, palette->bold);
	if (summary->result == RESULT_FAIL)
		add_coloured(recap, out, palette->red,
			     summary->complete ? "FAIL" : "FAIL, INCOMPLETE");
	else if (summary->result == RESULT_PASS)
		add_coloured(recap, out, palette->green, "PASS");
	else
		add_coloured(recap, out, palette->yellow, "INCOMPLETE");
	buf_puts(out, "  ");
	number_add_grouped(out, summary->tests);
	buf_printf(out, " test%s", text_plural(summary->tests));
	if (summary->seconds.known) {
		buf_puts(out, " in ");
		number_add_duration(out, summary->seconds.value);
	}
	for (size_t i = 0; i < ARRAY_LEN(parts); i++) {
		if (!parts[i].count)
			continue;
		buf_puts(out, separator);
		number_add_grouped(out, parts[i].count);
		buf_printf(out, " %s", parts[i].word);
		separator = ", ";
	}
	if (summary->quarantined)
		buf_printf(out, " (%" PRId64 " quarantined)", summary->quarantined);
	buf_putc(out, '\n');
}

void recap_render(struct recap *recap, const struct summary_record *summary, struct buf *out)
{
	if (recap->failures)
		add_failures(recap, out);
	add_section(recap, out, &recap->flaky, MAX_ENTRIES, "Flaky", "");
	add_section(recap, out, &recap->quarantined, MAX_ENTRIES, "Quarantined", "");
	add_section(recap, out, &recap->releases, MAX_ENTRIES, "Ready to leave quarantine", "");
	add_section(recap, out, &recap->added, MAX_CHANGES, "Added since ", recap->base_branch);
	add_section(recap, out, &recap->removed, MAX_CHANGES, "Removed since ", recap->base_branch);
	if (recap->errors.count || recap->warnings.count)
		add_problems(recap, out);
	if (recap->hints.len)
		buf_printf(out, "%s\n", recap->hints.data);
	add_totals(recap, summary, out);
}
