#include "render/terminal.h"

#include <inttypes.h>
#include <unistd.h>

#include "base/term.h"
#include "base/utf8.h"
#include "cli/grid.h"
#include "render/terminal_parts.h"
#include "render/wording.h"
#include "verdict/signature.h"

#define SECTION_ROWS 20
#define GROUP_ROWS 5
#define CONFIGS_SHOWN 4
#define OWNERS_NAMED 4

void screen_put_line(struct screen *screen, const char *indent, const char *colour)
{
	buf_printf(screen->out, "%s%s", indent, colour);
	text_add_inert(screen->out, buf_text(&screen->line));
	buf_printf(screen->out, "%s\n", *colour ? screen->colours->reset : "");
	buf_clear(&screen->line);
}

/* Gives the number of rows to show. */
static size_t start_section(struct screen *screen, const char *title, size_t count)
{
	if (count) {
		buf_printf(&screen->line, "%s (%zu)", title, count);
		screen_put_line(screen, "", screen->colours->bold);
	}
	return MIN(count, SECTION_ROWS);
}

static void put_rest(struct screen *screen, const char *indent, size_t count)
{
	if (!count)
		return;
	buf_printf(&screen->line, "and %zu more", count);
	screen_put_line(screen, indent, screen->colours->dim);
}

static void end_rows(struct screen *screen, size_t count)
{
	put_rest(screen, "  ", count - MIN(count, SECTION_ROWS));
}

static void end_section(struct screen *screen, size_t count)
{
	end_rows(screen, count);
	buf_puts(screen->out, count ? "\n" : "");
}

static void put_problem_group(struct screen *screen, const struct problem_group *group)
{
	struct buf *line = &screen->line;

	if (group->count == 1) {
		buf_puts(line, text_or(group->first->message, group->first->kind));
		screen_put_line(screen, "  ", screen->colours->yellow);
		return;
	}
	wording_add_names(line, "", problem_group_subjects(group), PROBLEM_SUBJECTS_NAMED);
	buf_puts(line, ": ");
	for (size_t i = 0; i < MIN(group->remarks.count, PROBLEM_REMARKS_SHOWN); i++) {
		problem_group_add_remark(line, group, i);
		screen_put_line(screen, i ? "    " : "  ", screen->colours->yellow);
	}
	put_rest(screen, "    ",
		 group->remarks.count - MIN(group->remarks.count, PROBLEM_REMARKS_SHOWN));
}

static void put_problem_groups(struct screen *screen, const struct problem_groups *groups)
{
	for (size_t i = 0; i < MIN(groups->count, SECTION_ROWS); i++)
		put_problem_group(screen, &groups->items[i]);
	end_rows(screen, groups->count);
}

static void put_caveats(struct screen *screen, enum figure figure)
{
	put_problem_groups(screen, &screen->findings->warning_groups[figure]);
}

static void put_errors(struct screen *screen)
{
	if (!start_section(screen, "Missing evidence", screen->findings->error_groups.count))
		return;
	put_problem_groups(screen, &screen->findings->error_groups);
	buf_putc(screen->out, '\n');
}

/* The counts are in the last line, so their warnings are the last of these. */
static void put_warnings(struct screen *screen)
{
	const struct problem_groups *groups = screen->findings->warning_groups;

	if (!start_section(screen, "Warnings",
			   groups[FIGURE_NONE].count + groups[FIGURE_COUNTS].count))
		return;
	put_caveats(screen, FIGURE_NONE);
	put_caveats(screen, FIGURE_COUNTS);
	buf_putc(screen->out, '\n');
}

static void put_gates(struct screen *screen)
{
	const struct findings *findings = screen->findings;
	size_t shown = start_section(screen, "Gates that tripped", findings->gates.count);

	for (size_t i = 0; i < shown; i++) {
		buf_puts(&screen->line, findings->gates.items[i]->message);
		screen_put_line(screen, "  ", screen->colours->red);
	}
	end_section(screen, findings->gates.count);
}

/* Ends a column, unless it is empty. */
static void add_gap(struct buf *line)
{
	text_trim(line);
	buf_puts(line, "  ");
}

/* "a::b  crashed  tests/a.py:12  linux, mac  flaky in 3 of 40 runs" */
static void put_test(struct screen *screen, const char *indent, const struct test_record *test)
{
	struct buf *line = &screen->line;

	buf_printf(line, "%s  ", test->id);
	if (test->verdict != VERDICT_FAILED)
		wording_add_outcome(line, test);
	add_gap(line);
	buf_puts(line, test->file);
	if (test->file && test->line)
		buf_printf(line, ":%" PRId64, test->line);
	add_gap(line);
	wording_add_names(line, "", test->configs, CONFIGS_SHOWN);
	add_gap(line);
	if (test->since)
		buf_printf(line, "since %.*s  ",
			   (int)utf8_floor(test->since, strnlen(test->since, SHORT_SHA_LEN)),
			   test->since);
	wording_add_past(line, test);
	add_gap(line);
	wording_add_names(line, "", test->owners, OWNERS_NAMED);
	add_gap(line);
	buf_puts(line, test->link);
	add_gap(line);
	if (!text_equals(test->issue, test->link))
		buf_puts(line, test->issue);
	text_trim(line);
	screen_put_line(screen, indent, "");
}

static void put_group(struct screen *screen, const struct failure_group *group)
{
	size_t shown = MIN(group->count, GROUP_ROWS);

	text_add_fitted(&screen->line, text_or(signature_headline(*group->tests), "No message"),
			SCREEN_LINE_COLUMNS);
	screen_put_line(screen, "  ", screen->colours->red);
	for (size_t i = 0; i < shown; i++) {
		put_test(screen, "    ", group->tests[i]);
		screen_put_circumstances(screen, "      ", group->tests[i]);
		if (!i)
			screen_put_evidence(screen, "      ", group->tests[i]);
	}
	put_rest(screen, "    ", group->count - shown);
}

static void put_failures(struct screen *screen)
{
	const struct findings *findings = screen->findings;
	size_t unlisted = findings->tests[STANDING_NEW].count;

	if (!start_section(screen, wording_standing(findings, STANDING_NEW), unlisted))
		return;
	put_caveats(screen, FIGURE_NEW);
	for (size_t i = 0; i < MIN(findings->groups.count, SECTION_ROWS); i++) {
		put_group(screen, &findings->groups.items[i]);
		unlisted -= findings->groups.items[i].count;
	}
	put_rest(screen, "  ", unlisted);
	buf_putc(screen->out, '\n');
}

static void put_tests(struct screen *screen, enum standing standing)
{
	const struct test_list *tests = &screen->findings->tests[standing];
	size_t shown =
		start_section(screen, wording_standing(screen->findings, standing), tests->count);

	for (size_t i = 0; i < shown; i++) {
		const char *headline = signature_headline(tests->items[i]);

		put_test(screen, "  ", tests->items[i]);
		text_add_fitted(&screen->line, text_or(headline, ""), SCREEN_LINE_COLUMNS);
		if (headline)
			screen_put_line(screen, "    ", screen->colours->dim);
		screen_put_circumstances(screen, "    ", tests->items[i]);
		if (i < GROUP_ROWS)
			screen_put_evidence(screen, "    ", tests->items[i]);
	}
	end_section(screen, tests->count);
}

static void put_changes(struct screen *screen, const char *title, const struct change_list *list)
{
	size_t shown = start_section(screen, title, list->count);

	for (size_t i = 0; i < shown; i++) {
		buf_puts(&screen->line, list->items[i]->id);
		screen_put_line(screen, "  ", "");
	}
	end_section(screen, list->count);
}

static void put_reenabled(struct screen *screen)
{
	const struct findings *findings = screen->findings;
	size_t reruns = findings->reenabled.count, count = reruns + findings->releases.count;
	size_t shown = start_section(screen, "Ready to re-enable", count);

	for (size_t i = 0; i < shown; i++) {
		if (i < reruns)
			wording_add_disabled_name(&screen->line, findings->reenabled.items[i]);
		else
			buf_puts(&screen->line, findings->releases.items[i - reruns]->entry);
		screen_put_line(screen, "  ", "");
	}
	end_section(screen, count);
}

static void put_slower(struct screen *screen)
{
	size_t count = screen->findings->slower.count, things;
	const char *title = wording_slower(screen->findings, &things);

	start_section(screen, title, things);
	put_caveats(screen, FIGURE_SLOWER);
	for (size_t i = 0; i < MIN(count, SECTION_ROWS); i++) {
		const struct slow_record *slow = screen->findings->slower.items[i];

		buf_printf(&screen->line, "%s  ", text_or(slow->id, "All tests"));
		if (slow->config)
			buf_printf(&screen->line, "%s  ", slow->config);
		wording_add_slowdown(&screen->line, slow);
		screen_put_line(screen, "  ", "");
	}
	end_section(screen, count);
}

static void put_coverage_parts(struct screen *screen, struct coverage_part_rows parts)
{
	for (size_t i = 0; i < MIN(parts.count, SECTION_ROWS); i++) {
		buf_printf(&screen->line, "%s  ", text_or(parts.items[i].name, "."));
		wording_add_coverage_part(&screen->line, &parts.items[i]);
		screen_put_line(screen, "  ", "");
	}
	end_rows(screen, parts.count);
}

static void put_file(struct screen *screen, const char *path, const char *remark, const char *lines)
{
	buf_printf(&screen->line, "%s  %s", path, remark);
	text_add_fitted(&screen->line, lines, SCREEN_LINE_COLUMNS);
	screen_put_line(screen, "  ", "");
}

static void put_uncovered_files(struct screen *screen)
{
	const struct findings *findings = screen->findings;
	struct texts unmeasured = findings->coverage->unmeasured;

	for (size_t i = 0; i < MIN(findings->untested.count, SECTION_ROWS); i++)
		put_file(screen, findings->untested.items[i]->path,
			 "changed but not run: ", findings->untested.items[i]->diff_missing);
	end_rows(screen, findings->untested.count);
	for (size_t i = 0; i < MIN(unmeasured.count, SECTION_ROWS); i++)
		put_file(screen, unmeasured.items[i], "changed but not measured", "");
	end_rows(screen, unmeasured.count);
	for (size_t i = 0; i < MIN(findings->lost.count, SECTION_ROWS); i++)
		put_file(screen, findings->lost.items[i]->path,
			 "untouched but no longer run: ", findings->lost.items[i]->lost);
	end_rows(screen, findings->lost.count);
}

static void put_coverage(struct screen *screen)
{
	const struct findings *findings = screen->findings;

	if (!findings->coverage)
		return;
	buf_puts(&screen->line, "Coverage");
	screen_put_line(screen, "", screen->colours->bold);
	wording_add_coverage(&screen->line, findings->coverage);
	screen_put_line(screen, "  ", "");
	if (findings->coverage->not_compared) {
		buf_printf(&screen->line, "Not compared: %s", findings->coverage->not_compared);
		screen_put_line(screen, "  ", "");
	}
	put_caveats(screen, FIGURE_COVERAGE);
	put_coverage_parts(screen, findings->coverage->components);
	put_coverage_parts(screen, findings->coverage->configs);
	put_uncovered_files(screen);
	buf_putc(screen->out, '\n');
}

static void move_to_cell(struct grid *grid, struct buf *text)
{
	grid_text(grid, buf_text(text));
	buf_clear(text);
}

static void put_totals(struct screen *screen)
{
	const struct totals *totals = &screen->findings->totals;
	struct buf *cell = &screen->line;
	struct grid *grid;

	if (!totals_worth_showing(totals))
		return;
	grid = grid_new(totals->sharded ? "Configuration|>Passed|>Failed|>Skipped|>Time|Shards"
					: "Configuration|>Passed|>Failed|>Skipped|>Time");
	for (size_t i = 0; i < MIN(totals->configs.count, SECTION_ROWS); i++) {
		const struct config_total *config = &totals->configs.items[i];

		grid_text(grid, config->name);
		grid_printf(grid, "%" PRId64, config->passed);
		grid_printf(grid, "%" PRId64, config->failed);
		grid_printf(grid, "%" PRId64, config->skipped);
		number_add_duration(cell, number_from_micros(config->micros));
		move_to_cell(grid, cell);
		if (!totals->sharded)
			continue;
		wording_add_shards(cell, config);
		buf_puts(cell, config_slowest_shard(config) ? "; " : "");
		wording_add_balance(cell, config);
		move_to_cell(grid, cell);
	}
	grid_render(grid, screen->out);
	grid_free(grid);
	end_section(screen, totals->configs.count);
}

static void put_verdict(struct screen *screen)
{
	const struct palette *colours = screen->colours;
	const char *const by_mood[] = {
		[MOOD_GOOD] = colours->green,
		[MOOD_DOUBTFUL] = colours->yellow,
		[MOOD_BAD] = colours->red,
	};
	const struct findings *findings = screen->findings;
	enum mood mood = wording_mood(findings);

	if (findings->page_url) {
		buf_printf(&screen->line, "Full report: %s", findings->page_url);
		screen_put_line(screen, "", "");
	}
	if (findings->title)
		buf_printf(&screen->line, "%s: ", findings->title);
	if (findings->title || mood != MOOD_GOOD || findings->nothing_new || !findings->summaries) {
		wording_add_headline(&screen->line, findings);
		screen_put_line(screen, colours->bold, by_mood[mood]);
	}
	wording_add_advice(screen->out, findings);
	buf_puts(screen->out, findings->hints.data);
	if (findings->summaries) {
		wording_add_result(&screen->line, &findings->summary);
		screen_put_line(screen, "", by_mood[mood]);
	}
}

void terminal_render(const struct findings *findings, struct buf *out)
{
	struct screen screen = { findings, term_palette(STDOUT_FILENO), out, BUF_INIT };

	put_errors(&screen);
	put_gates(&screen);
	put_failures(&screen);
	for (enum standing each = STANDING_KNOWN_FLAKE; each <= STANDING_QUARANTINED; each++)
		put_tests(&screen, each);
	put_reenabled(&screen);
	put_changes(&screen, "Added since the base branch", &findings->added);
	put_changes(&screen, "Removed since the base branch", &findings->removed);
	put_slower(&screen);
	put_coverage(&screen);
	put_totals(&screen);
	put_warnings(&screen);
	put_verdict(&screen);
	buf_release(&screen.line);
}
