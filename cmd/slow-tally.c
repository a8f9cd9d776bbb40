/* slow-tally: names the slowest tests and those that got slower, and keeps their times. */
#include <inttypes.h>
#include <unistd.h>

#include "base/term.h"
#include "cli/grid.h"
#include "timing/slow_tally.h"

#define DEFAULT_TOP 10
#define MAX_TOP 1000000
#define MAX_RATIO 1000000

struct settings {
	struct stage_options stage;
	struct slow_options slow;
	unsigned fail_on;
	struct texts markers, inputs;
};

static void check_settings(struct settings *settings)
{
	struct slow_options *slow = &settings->slow;
	struct error err;

	slow->gated = settings->fail_on != 0;
	if (slow->gated && !slow->baseline)
		cli_fail("--fail-on slower needs --baseline FILE");
	if ((slow->ids || slow->root || slow->clean_durations) && !slow->save_durations)
		cli_fail("--ids, --root and --clean-durations need --save-durations FILE");
	for (size_t i = 0; i < settings->markers.count; i++)
		if (slow_rules_add_marker(&slow->rules, settings->markers.items[i], &err) < 0)
			cli_fail("--marker: %s", err.message);
}

static void parse_settings(struct settings *settings, int argc, char **argv)
{
	struct slow_options *slow = &settings->slow;
	struct slow_rules *rules = &slow->rules;
	const struct cli_option options[] = {
		CLI_INT("top", &slow->top, "N", 0, MAX_TOP,
			"name the N slowest tests (default: 10)"),
		CLI_TEXT("baseline", &slow->baseline, "FILE", "compare with these times"),
		CLI_CHOICES("fail-on", &settings->fail_on, "slower", "exit 1 on a regression"),
		CLI_FLAG("allow-empty", &slow->allow_empty, "accept a run that has no test"),
		STAGE_OPTIONS(&settings->stage),
		CLI_HEADING("Files to write"),
		CLI_TEXT("save-baseline", &slow->save_baseline, "FILE", "the updated baseline"),
		CLI_TEXT("benchmark", &slow->benchmark, "FILE",
			 "totals for github-action-benchmark"),
		CLI_TEXT("save-durations", &slow->save_durations, "FILE",
			 "times by node id, for split-tests and pytest-split"),
		CLI_TEXT("ids", &slow->ids, "FILE", "the node ids that pytest collected"),
		CLI_TEXT("root", &slow->root, "DIR", "pytest's rootdir (default: the checkout)"),
		CLI_FLAG("clean-durations", &slow->clean_durations,
			 "drop the times of tests that a complete run lacks"),
		CLI_FLAG("allow-unmatched", &slow->allow_unmatched,
			 "a test that has no node id is no problem"),
		CLI_HEADING("Thresholds"),
		CLI_REAL("ratio", &rules->ratio, "RATIO", 1, MAX_RATIO,
			 "a slower test takes at least this multiple (default: 1.2)"),
		CLI_REAL("increase", &rules->increase, "SECONDS", 0, DURATION_MAX_SECONDS,
			 "and grew by more than this (default: 15)"),
		CLI_LIST("marker", &settings->markers, "NAME=SECONDS",
			 "--increase for tests so marked (default: integration_test=30)"),
		CLI_REAL("total-ratio", &rules->total_ratio, "RATIO", 1, MAX_RATIO,
			 "a slower configuration exceeds this multiple (default: 1.2)"),
		CLI_REAL("total-increase", &rules->total_increase, "SECONDS", 0,
			 DURATION_MAX_SECONDS, "and grew by more than this (default: 300)"),
		CLI_HEADING("Exemptions"),
		CLI_LIST("exempt-config", &rules->exempt_configs, "GLOB",
			 "compare nothing of these configurations (besides *cpu*)"),
		CLI_LIST("exempt-total", &rules->exempt_totals, "GLOB",
			 "give these no total (besides *decoupled*)"),
		CLI_LIST("exempt-test", &rules->exempt_tests, "GLOB", "these tests trip no gate"),
		CLI_LIST("exempt-new", &rules->exempt_new, "MARKER",
			 "leave such new tests out of totals (besides scheduled_only)"),
		CLI_FLAG("no-default-exemptions", &rules->no_default_exemptions,
			 "exempt only what these options name"),
		CLI_END,
	};
	const struct cli cli = {
		.name = "slow-tally",
		.usage = "[options] [FILE]...",
		.summary =
			"Name the slowest tests and those that got slower, and keep their times.",
		.notes = "It passes on all records, so it stands between merge-junit and "
			 "flaky-tally.\n",
		.options = options,
	};
	struct texts operands = cli_parse(&cli, argc, argv);

	check_settings(settings);
	settings->inputs = cli_operands_or_stdin(&cli, operands);
}

static void put_duration(struct grid *grid, const char *sign, double seconds)
{
	struct buf text = BUF_INIT;

	buf_puts(&text, sign);
	number_add_duration(&text, seconds);
	grid_text(grid, text.data);
	buf_release(&text);
}

static void add_grid(struct buf *out, struct grid *grid)
{
	size_t start = out->len;

	grid_render(grid, out);
	if (out->len > start)
		buf_putc(out, '\n');
	grid_free(grid);
}

static void add_slowest(struct buf *out, const struct slow_results *results)
{
	struct grid *grid = grid_new(">Time|Slowest test|Configuration");

	for (size_t i = 0; i < results->slowest_count; i++) {
		put_duration(grid, "", results->slowest[i].seconds.value);
		grid_text(grid, results->slowest[i].id);
		grid_text(grid, results->slowest[i].config);
	}
	add_grid(out, grid);
}

static void add_slower(struct buf *out, const struct slow_results *results)
{
	const struct palette *palette = term_palette(STDOUT_FILENO);
	struct grid *grid = grid_new(">Time|>Was|>Ratio|Slower|Configuration");

	for (size_t i = 0; i < results->slower_count; i++) {
		const struct slow_record *slower = &results->slower[i];

		put_duration(grid, "", slower->seconds.value);
		put_duration(grid, "", slower->baseline.value);
		grid_printf(grid, "%.2f", slower->ratio.value);
		grid_colour(grid, slower->exempt ? palette->yellow : palette->red);
		grid_printf(grid, "%s%s", text_or(slower->id, "all tests"),
			    slower->exempt ? " (exempt)" : "");
		grid_text(grid, slower->config);
	}
	add_grid(out, grid);
}

static void put_causes(struct grid *grid, struct slow_cause_rows causes, const char *config)
{
	for (size_t i = 0; i < causes.count; i++) {
		put_duration(grid, "+", causes.items[i].increase.value);
		if (causes.items[i].baseline.known)
			put_duration(grid, "", causes.items[i].baseline.value);
		else
			grid_text(grid, "new");
		grid_text(grid, causes.items[i].name);
		grid_text(grid, config);
	}
}

static void add_causes(struct buf *out, const struct slow_results *results)
{
	struct grid *grid = grid_new(">Adds|>Was|Test|Configuration");

	for (size_t i = 0; i < results->slower_count; i++) {
		put_causes(grid, results->slower[i].added, results->slower[i].config);
		put_causes(grid, results->slower[i].increased, results->slower[i].config);
	}
	add_grid(out, grid);
}

static void write_results(struct stage *stage, const struct slow_results *results, bool compared)
{
	struct buf text = BUF_INIT;

	for (size_t i = 0; i < results->slowest_count; i++)
		stage_emit(stage, &slow_type, &results->slowest[i]);
	for (size_t i = 0; i < results->slower_count; i++)
		stage_emit(stage, &slow_type, &results->slower[i]);
	if (!stage_is_text(stage))
		return;
	add_slowest(&text, results);
	add_slower(&text, results);
	add_causes(&text, results);
	if (compared)
		buf_printf(&text,
			   "%zu regression%s in %" PRId64 " time%s held against the baseline.\n",
			   results->slower_count, text_plural((long long)results->slower_count),
			   results->compared, text_plural(results->compared));
	else if (text.len)
		buf_truncate(&text, text.len - 1);
	stage_print(stage, &text);
	buf_release(&text);
}

static void check_gate(struct stage *stage, const struct slow_results *results)
{
	const struct slow_record *worst = NULL;
	size_t count = 0;

	for (size_t i = 0; i < results->slower_count; i++)
		if (!results->slower[i].exempt && !count++)
			worst = &results->slower[i];
	if (worst)
		stage_gate(stage, "slower", "%zu regression%s; %s took %g s, up from %g s", count,
			   text_plural((long long)count), text_or(worst->id, worst->config),
			   worst->seconds.value, worst->baseline.value);
}

int main(int argc, char **argv)
{
	struct settings settings = { .slow.top = DEFAULT_TOP };
	struct slow_results results;
	struct slow_tally *tally;
	struct stage *stage;

	slow_rules_init(&settings.slow.rules);
	parse_settings(&settings, argc, argv);
	stage = stage_new(&settings.stage);
	tally = slow_tally_new(stage, &settings.slow);
	for (size_t i = 0; i < settings.inputs.count; i++)
		slow_tally_read(tally, settings.inputs.items[i]);
	results = slow_tally_finish(tally);
	write_results(stage, &results, settings.slow.baseline != NULL);
	if (settings.slow.gated)
		check_gate(stage, &results);
	slow_tally_free(tally);
	slow_rules_release(&settings.slow.rules);
	return stage_finish(stage);
}
