/* The summary's sections on tests. */
#include <inttypes.h>

#include "render/markdown.h"
#include "render/summary_parts.h"
#include "render/wording.h"

#define OPEN_GROUPS 10
#define OPEN_GROUP_TESTS 5
#define CONFIGS_NAMED 3
#define CONFIG_COLUMNS 60
#define CAUSE_COLUMNS 160
#define REASON_COLUMNS 120
#define TRACE_BYTES 4096
#define STRIP_RUNS 10

/* Where there is only one configuration, naming it says nothing. */
static bool worth_naming(const struct sheet *sheet, struct texts configs)
{
	return configs.count && sheet->findings->totals.configs.count != 1;
}

static void add_configs(struct sheet *sheet, struct texts configs)
{
	if (!worth_naming(sheet, configs))
		return;
	if (configs.count >= CONFIGS_NAMED &&
	    totals_are_all_in(&sheet->findings->totals, configs)) {
		buf_printf(sheet->out, " in all %zu configurations", configs.count);
		return;
	}
	for (size_t i = 0; i < MIN(configs.count, CONFIGS_NAMED); i++) {
		buf_puts(sheet->out, i ? ", " : " in ");
		markdown_add_code(sheet->out, configs.items[i], CONFIG_COLUMNS);
	}
	if (configs.count > CONFIGS_NAMED)
		buf_printf(sheet->out, " and %zu more", configs.count - CONFIGS_NAMED);
}

static void add_outcome(struct sheet *sheet, const struct test_record *test)
{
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
}

static void add_failure(struct sheet *sheet, const void *items, size_t index)
{
	add_outcome(sheet, ((const struct failure_group *)items)->tests[index]);
}

static void add_failure_with_configs(struct sheet *sheet, const void *items, size_t index)
{
	add_failure(sheet, items, index);
	add_configs(sheet, ((const struct failure_group *)items)->tests[index]->configs);
}

static bool have_same_configs(const struct failure_group *group)
{
	struct texts first = group->tests[0]->configs;

	for (size_t i = 1; i < group->count; i++) {
		struct texts other = group->tests[i]->configs;

		if (other.count != first.count)
			return false;
		for (size_t j = 0; j < first.count; j++)
			if (!text_equals(first.items[j], other.items[j]))
				return false;
	}
	return true;
}

static void add_group_tests(struct sheet *sheet, const struct failure_group *group, size_t most)
{
	struct sheet_rows rows = { "test", group->count, OPEN_GROUP_TESTS, add_failure_with_configs,
				   group };
	size_t section_rows = sheet->rows;

	if (group->count > 1 && worth_naming(sheet, group->tests[0]->configs) &&
	    have_same_configs(group)) {
		buf_puts(sheet->out, "Seen");
		add_configs(sheet, group->tests[0]->configs);
		buf_puts(sheet->out, ":\n\n");
		rows.add = add_failure;
	}
	sheet->rows = most;
	sheet_add_list(sheet, &rows);
	sheet->rows = section_rows;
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
	size_t unlisted = findings->tests[STANDING_NEW].count;
	size_t untraced = (size_t)findings->traces_dropped;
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
	size_t len = strlen(recent);

	for (size_t i = len - MIN(len, STRIP_RUNS); i < len; i++) {
		const char *letter = strchr(letters, recent[i]);

		buf_puts(out, letter ? squares[letter - letters] : "⬜");
	}
	buf_putc(out, ' ');
}

static void add_past(struct sheet *sheet, const struct test_record *test)
{
	size_t before = sheet->out->len, start;

	buf_puts(sheet->out, "<br>");
	start = sheet->out->len;
	/* One run is no history. */
	if (test->recent && strlen(test->recent) > 1)
		add_strip(sheet->out, test->recent);
	if (test->since) {
		buf_puts(sheet->out, "failing since ");
		sheet_add_commit(sheet, test->since);
	} else {
		wording_add_past(sheet->out, test);
	}
	if (sheet->out->len == start)
		buf_truncate(sheet->out, before);
}

/* An item of a list, not a row: real ids are so long that they squeeze a table's other columns. */
static void add_test(struct sheet *sheet, const void *items, size_t index)
{
	const struct test_record *test = ((const struct test_list *)items)->items[index];

	add_outcome(sheet, test);
	add_configs(sheet, test->configs);
	sheet_add_reference(sheet, "why", test->link);
	if (wording_reason(test))
		buf_puts(sheet->out, "<br>");
	markdown_add_code(sheet->out, wording_reason(test), REASON_COLUMNS);
	add_past(sheet, test);
}

void sheet_add_other_tests(struct sheet *sheet)
{
	for (enum standing each = STANDING_KNOWN_FLAKE; each <= STANDING_QUARANTINED; each++) {
		const struct test_list *tests = &sheet->findings->tests[each];

		if (!tests->count)
			continue;
		sheet_add_heading(sheet, wording_standing(sheet->findings, each), tests->count);
		sheet_add_list(sheet, &(struct sheet_rows){ "test", tests->count, SHEET_OPEN_ROWS,
							    add_test, tests });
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

static void add_ready(struct sheet *sheet, const void *items, size_t index)
{
	const struct findings *findings = items;

	if (index < findings->reenabled.count)
		add_reenabled_test(sheet, findings->reenabled.items[index]);
	else
		add_release(sheet, findings->releases.items[index - findings->reenabled.count]);
}

void sheet_add_reenabled(struct sheet *sheet)
{
	const struct findings *findings = sheet->findings;
	size_t count = findings->reenabled.count + findings->releases.count;

	if (count)
		sheet_add_heading(sheet, "Ready to re-enable", count);
	else if (findings->still_disabled)
		buf_puts(sheet->out, "### Disabled tests\n\n");
	sheet_add_list(sheet,
		       &(struct sheet_rows){ "test", count, SHEET_OPEN_ROWS, add_ready, findings });
	if (findings->still_disabled) {
		buf_puts(sheet->out, "Still flaky: ");
		wording_add_amount(sheet->out, findings->still_disabled, "disabled test");
		buf_puts(sheet->out, ".\n\n");
	}
}

static void add_removed_test(struct sheet *sheet, const void *items, size_t index)
{
	markdown_add_code(sheet->out, ((const struct change_record *const *)items)[index]->id,
			  SHEET_NAME_COLUMNS);
}

/* Added tests are only counted: a test that is gone is easy to miss, and a new one is not. */
void sheet_add_removed(struct sheet *sheet)
{
	size_t count = sheet->findings->removed.count;

	if (!count)
		return;
	sheet_open_counted_fold(sheet, count, "test", " removed since the base branch");
	sheet_add_list(sheet,
		       &(struct sheet_rows){ "test", count, SHEET_NEVER_FOLDED, add_removed_test,
					     sheet->findings->removed.items });
	sheet_close_fold(sheet);
}
