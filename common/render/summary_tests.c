/* The summary's sections on tests. */
#include <inttypes.h>

#include "render/markdown.h"
#include "render/summary_parts.h"
#include "render/wording.h"
#include "verdict/signature.h"

#define OPEN_GROUPS 10
#define OPEN_GROUP_TESTS 5
#define CONFIGS_NAMED 3
#define CONFIG_COLUMNS 60
#define REASON_COLUMNS 120
#define ROWS_PER_FOLD 50
#define STRIP_RUNS 10

/* Where there is only one configuration, naming it says nothing. */
static bool worth_naming(const struct summary *summary, struct texts configs)
{
	return configs.count && summary->findings->totals.configs.count != 1;
}

static void add_configs(struct summary *summary, struct texts configs)
{
	if (!worth_naming(summary, configs))
		return;
	if (configs.count >= CONFIGS_NAMED &&
	    totals_are_all_in(&summary->findings->totals, configs))
		buf_printf(summary->out, " in all %zu configurations", configs.count);
	else
		markdown_add_names(summary->out, " in ", configs, CONFIGS_NAMED, CONFIG_COLUMNS);
}

static void add_outcome(struct summary *summary, const struct test_record *test)
{
	summary_add_placed(summary, test->id, test->file, test->line);
	if (!summary->url.len && test->file) {
		char *place = test->line ? xasprintf("%s:%" PRId64, test->file, test->line)
					 : xstrdup(test->file);

		buf_puts(summary->out, " at ");
		markdown_add_code(summary->out, place, SUMMARY_NAME_COLUMNS);
		free(place);
	}
	/* Without a word after it, a link whose name holds "]:" could be read as a definition. */
	buf_putc(summary->out, ' ');
	wording_add_outcome(summary->out, test);
}

static void add_failure_item(struct summary *summary, const struct test_record *given,
			     bool with_configs)
{
	const struct test_record *test = summary_shown_test(summary, given);

	add_outcome(summary, test);
	if (with_configs)
		add_configs(summary, test->configs);
	summary_add_contacts(summary, test);
	summary_add_circumstances(summary, test);
}

static void add_failure(struct summary *summary, const void *items, size_t index)
{
	add_failure_item(summary, ((const struct failure_group *)items)->tests[index], false);
}

static void add_failure_with_configs(struct summary *summary, const void *items, size_t index)
{
	add_failure_item(summary, ((const struct failure_group *)items)->tests[index], true);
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

static void add_group_tests(struct summary *summary, const struct failure_group *group, size_t most)
{
	struct summary_rows rows = { "test", group->count, OPEN_GROUP_TESTS,
				     add_failure_with_configs, group };
	size_t section_rows = summary->rows;

	if (group->count > 1 && worth_naming(summary, group->tests[0]->configs) &&
	    have_same_configs(group)) {
		buf_puts(summary->out, "Seen");
		add_configs(summary, group->tests[0]->configs);
		buf_puts(summary->out, ":\n\n");
		rows.add = add_failure;
	}
	summary->rows = most;
	summary_add_list(summary, &rows);
	summary->rows = section_rows;
}

static void add_group(struct summary *summary, size_t index, size_t most_tests, bool traced)
{
	const struct failure_group *group = &summary->findings->groups.items[index];
	const char *reason = signature_headline(summary_shown_test(summary, *group->tests));

	buf_puts(summary->out, "#### ");
	if (group->count > 1) {
		wording_add_amount(summary->out, (int64_t)group->count, "test");
		buf_puts(summary->out, ": ");
	}
	markdown_add_code(summary->out, reason, SUMMARY_CAUSE_COLUMNS);
	buf_puts(summary->out, reason ? "\n\n" : "No message\n\n");
	add_group_tests(summary, group, most_tests);
	if (!traced)
		return;
	summary_add_command(summary, *group->tests);
	summary_add_evidence(summary, summary_shown_test(summary, *group->tests), group->count > 1);
}

/* The most tests that each of the first groups may list, for all to share the section's rows. */
static size_t tests_per_group(const struct summary *summary, size_t groups)
{
	for (size_t most = summary->rows; most > 1; most = most * 3 / 4) {
		size_t rows = 0;

		for (size_t i = 0; i < groups; i++)
			rows += MIN(summary->findings->groups.items[i].count, most);
		if (rows <= summary->rows)
			return most;
	}
	return 1;
}

void summary_add_failures(struct summary *summary)
{
	const struct findings *findings = summary->findings;
	size_t count = findings->groups.count, shown = summary_shown(summary, count);
	size_t unlisted = findings->tests[STANDING_NEW].count;
	size_t untraced = (size_t)findings->traces_dropped;
	size_t most_tests = tests_per_group(summary, shown);
	/* A trace costs as much as many rows. */
	size_t traces = MAX(summary->rows / 5, MIN(summary->rows / 2, OPEN_GROUPS));

	if (!count)
		return;
	summary_add_heading(summary, wording_standing(findings, STANDING_NEW), unlisted);
	summary_add_caveats(summary, FIGURE_NEW);
	for (size_t i = 0; i < shown; i++) {
		if (i == OPEN_GROUPS)
			summary_open_rest(summary, count - i, "cause");
		add_group(summary, i, most_tests, i < traces);
		unlisted -= findings->groups.items[i].count;
		untraced += i >= traces && summary_trace_of(*findings->groups.items[i].tests);
	}
	if (shown > OPEN_GROUPS)
		summary_close_fold(summary);
	summary_end_rows(summary, 0, untraced, "trace");
	summary_end_rows(summary, 0, unlisted, "failure");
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

static void add_past(struct summary *summary, const struct test_record *test)
{
	size_t before = summary->out->len, start;

	buf_puts(summary->out, "<br>");
	start = summary->out->len;
	/* One run is no history. */
	if (test->recent && strlen(test->recent) > 1)
		add_strip(summary->out, test->recent);
	if (test->since) {
		buf_puts(summary->out, "failing since ");
		markdown_add_commit(summary->out, &summary->findings->origin, test->since);
	} else {
		wording_add_past(summary->out, test);
	}
	if (summary->out->len == start)
		buf_truncate(summary->out, before);
}

/* An item of a list, not a row: real ids are so long that they squeeze a table's other columns. */
static void add_test(struct summary *summary, const void *items, size_t index)
{
	const struct test_record *test =
		summary_shown_test(summary, ((const struct test_list *)items)->items[index]);

	add_outcome(summary, test);
	add_configs(summary, test->configs);
	summary_add_contacts(summary, test);
	if (signature_headline(test))
		buf_puts(summary->out, "<br>");
	markdown_add_code(summary->out, signature_headline(test), REASON_COLUMNS);
	summary_add_circumstances(summary, test);
	add_past(summary, test);
	/* New failures have the first claim on the room. */
	if (index < summary->rows / ROWS_PER_FOLD)
		summary_add_evidence_to_item(summary, test);
}

void summary_add_other_tests(struct summary *summary)
{
	for (enum standing each = STANDING_KNOWN_FLAKE; each <= STANDING_QUARANTINED; each++) {
		const struct test_list *tests = &summary->findings->tests[each];

		if (!tests->count)
			continue;
		summary_add_heading(summary, wording_standing(summary->findings, each),
				    tests->count);
		summary_add_list(summary,
				 &(struct summary_rows){ "test", tests->count, SUMMARY_OPEN_ROWS,
							 add_test, tests });
	}
}

static void add_reenabled_test(struct summary *summary, const struct rerun_record *rerun)
{
	struct buf name = BUF_INIT;

	wording_add_disabled_name(&name, rerun);
	markdown_add_code(summary->out, name.data, SUMMARY_NAME_COLUMNS);
	buf_puts(summary->out, " passed ");
	wording_add_amount(summary->out, rerun->num_green, "time");
	buf_puts(summary->out, " and never failed");
	buf_release(&name);
}

static void add_release(struct summary *summary, const struct release_record *release)
{
	markdown_add_code(summary->out, release->entry, SUMMARY_NAME_COLUMNS);
	buf_puts(summary->out, " can leave quarantine after ");
	wording_add_amount(summary->out, release->green_runs, "green run");
	summary_add_reference(summary, "why it is there", release->link);
}

static void add_ready(struct summary *summary, const void *items, size_t index)
{
	const struct findings *findings = items;

	if (index < findings->reenabled.count)
		add_reenabled_test(summary, findings->reenabled.items[index]);
	else
		add_release(summary, findings->releases.items[index - findings->reenabled.count]);
}

void summary_add_reenabled(struct summary *summary)
{
	const struct findings *findings = summary->findings;
	size_t count = findings->reenabled.count + findings->releases.count;

	if (count)
		summary_add_heading(summary, "Ready to re-enable", count);
	else if (findings->still_disabled)
		buf_puts(summary->out, "### Disabled tests\n\n");
	summary_add_list(summary, &(struct summary_rows){ "test", count, SUMMARY_OPEN_ROWS,
							  add_ready, findings });
	if (findings->still_disabled) {
		buf_puts(summary->out, "Still flaky: ");
		wording_add_amount(summary->out, findings->still_disabled, "disabled test");
		buf_puts(summary->out, ".\n\n");
	}
}

static void add_removed_test(struct summary *summary, const void *items, size_t index)
{
	markdown_add_code(summary->out, ((const struct change_record *const *)items)[index]->id,
			  SUMMARY_NAME_COLUMNS);
}

/* Added tests are only counted: a test that is gone is easy to miss, and a new one is not. */
void summary_add_removed(struct summary *summary)
{
	size_t count = summary->findings->removed.count;

	if (!count)
		return;
	summary_open_counted_fold(summary, count, "test", " removed since the base branch");
	summary_add_list(summary, &(struct summary_rows){ "test", count, SUMMARY_NEVER_FOLDED,
							  add_removed_test,
							  summary->findings->removed.items });
	summary_close_fold(summary);
}
