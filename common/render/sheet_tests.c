/* The summary's sections on tests. */
#include <inttypes.h>

#include "render/markdown.h"
#include "render/sheet.h"
#include "render/wording.h"

#define OPEN_GROUPS 10
#define OPEN_GROUP_TESTS 5
#define CONFIGS_NAMED 3
#define CONFIG_COLUMNS 60
#define CAUSE_COLUMNS 160
#define CELL_COLUMNS 80
#define TRACE_BYTES 4096
#define STRIP_RUNS 10

static void add_configs(struct sheet *sheet, struct texts configs)
{
	/* Where there is only one, naming it says nothing. */
	if (sheet->findings->totals.configs.count == 1)
		return;
	for (size_t i = 0; i < MIN(configs.count, CONFIGS_NAMED); i++) {
		buf_puts(sheet->out, i ? ", " : " in ");
		markdown_add_code(sheet->out, configs.items[i], CONFIG_COLUMNS);
	}
	if (configs.count > CONFIGS_NAMED)
		buf_printf(sheet->out, " and %zu more", configs.count - CONFIGS_NAMED);
}

static void add_failure(struct sheet *sheet, const struct test_record *test)
{
	buf_puts(sheet->out, "- ");
	sheet_add_placed(sheet, test->id, test->file, test->line);
	if (!sheet->url.len && test->file) {
		char *place = test->line ? xasprintf("%s:%" PRId64, test->file, test->line)
					 : xstrdup(test->file);

		buf_puts(sheet->out, " at ");
		markdown_add_code(sheet->out, place, SHEET_NAME_COLUMNS);
		free(place);
	}
	/* Without a word after it, a link whose name holds "]:" could be read as a definition. */
	buf_putc(sheet->out, ' ');
	wording_add_outcome(sheet->out, test);
	add_configs(sheet, test->configs);
	buf_putc(sheet->out, '\n');
}

static void add_group_tests(struct sheet *sheet, const struct failure_group *group, size_t most)
{
	size_t shown = MIN(group->count, most);
	/* A fold that hides one line saves nothing. */
	bool folded = shown > OPEN_GROUP_TESTS + 1;

	for (size_t i = 0; i < shown; i++) {
		if (folded && i == OPEN_GROUP_TESTS) {
			buf_putc(sheet->out, '\n');
			sheet_open_rest(sheet, group->count - i, "test");
		}
		add_failure(sheet, group->tests[i]);
	}
	sheet_end_rows(sheet, shown, group->count, "test");
	if (folded)
		sheet_close_fold(sheet);
}

/* What the cause's one line does not already show; may be NULL. */
static const char *trace_of(const struct test_record *test)
{
	if (test->details || !test->message)
		return test->details;
	return strchr(test->message, '\n') || text_width(test->message) > CAUSE_COLUMNS
		       ? test->message
		       : NULL;
}

static void add_group(struct sheet *sheet, size_t index, size_t most_tests, bool traced)
{
	const struct failure_group *group = &sheet->findings->groups.items[index];
	const char *reason = wording_reason(*group->tests), *trace = trace_of(*group->tests);

	buf_puts(sheet->out, "#### ");
	if (group->count > 1) {
		wording_add_amount(sheet->out, (int64_t)group->count, "test");
		buf_puts(sheet->out, ": ");
	}
	markdown_add_code(sheet->out, reason, CAUSE_COLUMNS);
	buf_puts(sheet->out, reason ? "\n\n" : "No message\n\n");
	add_group_tests(sheet, group, most_tests);
	if (trace && traced) {
		sheet_open_fold(sheet, group->count > 1 ? "Trace of the first" : "Trace");
		markdown_add_block(sheet->out, trace, TRACE_BYTES);
		sheet_close_fold(sheet);
	}
}

/* The most tests that each of the first groups may list, for all to share the section's rows. */
static size_t tests_per_group(const struct sheet *sheet, size_t groups)
{
	for (size_t most = sheet->rows; most > 1; most = most * 3 / 4) {
		size_t rows = 0;

		for (size_t i = 0; i < groups; i++)
			rows += MIN(sheet->findings->groups.items[i].count, most);
		if (rows <= sheet->rows)
			return most;
	}
	return 1;
}

void sheet_add_failures(struct sheet *sheet)
{
	const struct findings *findings = sheet->findings;
	size_t count = findings->groups.count, shown = sheet_shown(sheet, count);
	size_t unlisted = findings->tests[STANDING_NEW].count, untraced = 0;
	size_t most_tests = tests_per_group(sheet, shown);
	/* A trace costs as much as many rows. */
	size_t traces = MAX(sheet->rows / 5, MIN(sheet->rows / 2, OPEN_GROUPS));

	if (!count)
		return;
	sheet_add_heading(sheet, wording_standing(findings, STANDING_NEW), unlisted);
	for (size_t i = 0; i < shown; i++) {
		if (i == OPEN_GROUPS)
			sheet_open_rest(sheet, count - i, "cause");
		add_group(sheet, i, most_tests, i < traces);
		unlisted -= findings->groups.items[i].count;
		untraced += i >= traces && trace_of(*findings->groups.items[i].tests);
	}
	if (shown > OPEN_GROUPS)
		sheet_close_fold(sheet);
	sheet_end_rows(sheet, 0, untraced, "trace");
	sheet_end_rows(sheet, 0, unlisted, "failure");
}

static void add_strip(struct buf *out, const char *recent)
{
	static const char letters[] = "pkf";
	static const char *const squares[] = { "🟩", "🟨", "🟥" };
	size_t len = recent ? strlen(recent) : 0;

	/* One run is no history. */
	for (size_t i = len - MIN(len, STRIP_RUNS); len > 1 && i < len; i++) {
		const char *letter = strchr(letters, recent[i]);

		buf_puts(out, letter ? squares[letter - letters] : "⬜");
	}
}

static bool has_past(const struct test_record *test)
{
	return test->runs.value > 1 || test->since || (test->recent && strlen(test->recent) > 1);
}

static void add_test_cells(struct sheet *sheet, const void *items, size_t index)
{
	const struct test_record *test = ((const struct test_list *)items)->items[index];

	sheet_add_placed(sheet, test->id, test->file, test->line);
	sheet_add_reference(sheet, "why", test->link);
	if (wording_reason(test))
		buf_puts(sheet->out, "<br>");
	markdown_add_code(sheet->out, wording_reason(test), CELL_COLUMNS);
	sheet_end_cell(sheet);
	wording_add_outcome(sheet->out, test);
	add_configs(sheet, test->configs);
	sheet_end_cell(sheet);
}

static void add_test_cells_with_past(struct sheet *sheet, const void *items, size_t index)
{
	const struct test_record *test = ((const struct test_list *)items)->items[index];

	add_test_cells(sheet, items, index);
	add_strip(sheet->out, test->recent);
	if (sheet->out->len > sheet->cell_start)
		buf_puts(sheet->out, "<br>");
	if (test->since) {
		buf_puts(sheet->out, "failing since ");
		sheet_add_commit(sheet, test->since);
	} else {
		wording_add_past(sheet->out, test);
	}
	sheet_end_cell(sheet);
}

static void add_test_table(struct sheet *sheet, const struct test_list *tests)
{
	struct sheet_table table = {
		.head = "| Test | This run |\n|:--|:--|\n",
		.noun = "test",
		.count = tests->count,
		.open_rows = SHEET_OPEN_ROWS,
		.add_cells = add_test_cells,
		.items = tests,
	};

	for (size_t i = 0; i < sheet_shown(sheet, tests->count); i++) {
		if (has_past(tests->items[i])) {
			table.head = "| Test | This run | Recent runs |\n|:--|:--|:--|\n";
			table.add_cells = add_test_cells_with_past;
		}
	}
	sheet_add_table(sheet, &table);
}

void sheet_add_other_tests(struct sheet *sheet)
{
	for (enum standing each = STANDING_KNOWN_FLAKE; each <= STANDING_QUARANTINED; each++) {
		const struct test_list *tests = &sheet->findings->tests[each];

		if (!tests->count)
			continue;
		sheet_add_heading(sheet, wording_standing(sheet->findings, each), tests->count);
		add_test_table(sheet, tests);
	}
}

static void add_reenabled_test(struct sheet *sheet, const struct rerun_record *rerun)
{
	struct buf name = BUF_INIT;

	wording_add_disabled_name(&name, rerun);
	markdown_add_code(sheet->out, name.data, SHEET_NAME_COLUMNS);
	buf_puts(sheet->out, " passed ");
	wording_add_amount(sheet->out, rerun->num_green, "time");
	buf_puts(sheet->out, " and never failed");
	buf_release(&name);
}

static void add_release(struct sheet *sheet, const struct release_record *release)
{
	markdown_add_code(sheet->out, release->entry, SHEET_NAME_COLUMNS);
	buf_puts(sheet->out, " can leave quarantine after ");
	wording_add_amount(sheet->out, release->green_runs, "green run");
	sheet_add_reference(sheet, "why it is there", release->link);
}

void sheet_add_reenabled(struct sheet *sheet)
{
	const struct findings *findings = sheet->findings;
	size_t count = findings->reenabled.count + findings->releases.count;
	size_t shown = sheet_shown(sheet, count);

	if (!count && !findings->still_disabled)
		return;
	sheet_add_heading(sheet, "Ready to re-enable", count);
	for (size_t i = 0; i < shown; i++) {
		buf_puts(sheet->out, "- ");
		if (i < findings->reenabled.count)
			add_reenabled_test(sheet, findings->reenabled.items[i]);
		else
			add_release(sheet, findings->releases.items[i - findings->reenabled.count]);
		buf_putc(sheet->out, '\n');
	}
	sheet_end_rows(sheet, shown, count, "test");
	if (findings->still_disabled) {
		buf_puts(sheet->out, "Still flaky: ");
		wording_add_amount(sheet->out, findings->still_disabled, "disabled test");
		buf_puts(sheet->out, ".\n\n");
	}
}

/* Only removed tests are named: a test that is gone is easy to miss, and a new one is not. */
void sheet_add_changes(struct sheet *sheet)
{
	const struct findings *findings = sheet->findings;
	size_t count = findings->removed.count, shown = sheet_shown(sheet, count);

	if (findings->added) {
		wording_add_amount(sheet->out, findings->added, "test");
		buf_puts(sheet->out, " added since the base branch.\n\n");
	}
	if (!count)
		return;
	sheet_open_counted_fold(sheet, count, "test", " removed since the base branch");
	for (size_t i = 0; i < shown; i++) {
		buf_puts(sheet->out, "- ");
		markdown_add_code(sheet->out, findings->removed.items[i]->id, SHEET_NAME_COLUMNS);
		buf_putc(sheet->out, '\n');
	}
	sheet_end_rows(sheet, shown, count, "test");
	sheet_close_fold(sheet);
}
