#include "timing/slow_tally.h"

#include "base/diag.h"
#include "base/env.h"
#include "base/fs.h"
#include "testid/id_list.h"
#include "timing/benchmark.h"
#include "timing/duration_export.h"

struct slow_tally {
	struct stage *stage;
	const struct slow_options *options;
	struct flavors flavors;
	struct ranking slowest;
	struct buf id;
	bool any_case;

	struct baseline baseline;
	struct comparison comparison;
	bool baseline_refused, baseline_had_times;

	struct id_list listed;
	char *checkout;
	struct duration_export durations; /* Its ids are NULL unless it is to be saved. */
};

static void fail_write(struct slow_tally *tally, const char *path, const struct error *err)
{
	stage_error(tally->stage, "write-failed", path, "%s", err->message);
}

/* A baseline that is only saved is updated in place, so that what did not run is kept. */
static void read_baseline(struct slow_tally *tally)
{
	const struct slow_options *options = tally->options;
	const char *path = text_or(options->baseline, options->save_baseline);
	struct duration_sink sink = { baseline_add_recorded, &tally->baseline, 0 };
	struct error err;
	enum duration_outcome read;

	if (!options->baseline && !fs_is_file(path))
		return;
	read = duration_file_read(path, &sink, &err);
	if (read != DURATIONS_READ)
		baseline_release(&tally->baseline);
	tally->baseline_had_times = options->baseline && tally->baseline.entries.count;
	tally->baseline_refused = read == DURATIONS_DAMAGED && options->gated;
	if (tally->baseline_refused)
		stage_error(tally->stage, "bad-baseline", path,
			    "%s; restore it, or remove it to start afresh", err.message);
	else if (read != DURATIONS_READ)
		stage_warn(tally->stage, read == DURATIONS_ABSENT ? "no-baseline" : "bad-baseline",
			   path, "%s; the baseline counts as empty", err.message);
	else if (sink.skipped)
		stage_warn(tally->stage, "bad-baseline", path,
			   "%s: left out %zu value%s that cannot be a number of seconds", path,
			   sink.skipped, text_plural((long long)sink.skipped));
}

static void start_durations(struct slow_tally *tally)
{
	const struct slow_options *options = tally->options;
	struct error err;

	if (options->ids && id_list_read(&tally->listed, options->ids, &err) < 0)
		stage_error(tally->stage, "unreadable-input", options->ids, "%s", err.message);
	tally->checkout = options->root ? xstrdup(options->root) : env_checkout();
	duration_export_init(&tally->durations, node_ids_new(&tally->listed.ids, tally->checkout));
}

static void watch_problem(const struct problem_record *problem, bool own, void *context)
{
	struct slow_tally *tally = context;

	(void)own;
	if (!problem->origin.past && !problem->origin.superseded)
		flavors_add_problem(&tally->flavors, problem);
}

static bool keeps_baseline(const struct slow_tally *tally)
{
	return tally->options->baseline || tally->options->save_baseline;
}

struct slow_tally *slow_tally_new(struct stage *stage, const struct slow_options *options)
{
	struct slow_tally *tally = xcalloc(1, sizeof(*tally));

	tally->stage = stage;
	tally->options = options;
	tally->slowest.limit = (size_t)options->top;
	tally->comparison.rules = &options->rules;
	baseline_init(&tally->baseline);
	if (keeps_baseline(tally))
		read_baseline(tally);
	if (options->save_durations)
		start_durations(tally);
	stage_watch(stage, watch_problem, tally);
	return tally;
}

void slow_tally_free(struct slow_tally *tally)
{
	if (!tally)
		return;
	stage_watch(tally->stage, NULL, NULL);
	flavors_release(&tally->flavors);
	ranking_release(&tally->slowest);
	buf_release(&tally->id);
	baseline_release(&tally->baseline);
	comparison_release(&tally->comparison);
	node_ids_free(tally->durations.ids);
	duration_export_release(&tally->durations);
	id_list_release(&tally->listed);
	free(tally->checkout);
	free(tally);
}

static enum stage_use take_case(const void *record, void *context)
{
	const struct case_record *execution = record;
	struct slow_tally *tally = context;
	bool passed = execution->status == CASE_PASSED;
	const struct flavor *flavor;

	if (execution->past || execution->superseded)
		return STAGE_PASS;
	tally->any_case = true;
	flavor = flavors_add_case(&tally->flavors, execution);
	if (execution->synthetic)
		return STAGE_PASS;
	if (passed && execution->seconds.known &&
	    ranking_wants(&tally->slowest, execution->seconds.value)) {
		struct slow_record entry = slow_record_of(execution, &tally->id);

		ranking_offer(&tally->slowest, &entry);
	}
	if (keeps_baseline(tally) && execution->status != CASE_SKIPPED) {
		struct baseline_entry *entry =
			baseline_add_case(&tally->baseline, flavor, execution);

		if (passed && tally->options->baseline)
			comparison_add_pass(&tally->comparison, flavor, execution, entry);
	}
	if (tally->durations.ids)
		duration_export_add_case(&tally->durations, execution);
	return STAGE_PASS;
}

static enum stage_use take_report(const void *record, void *context)
{
	const struct report_record *report = record;
	struct slow_tally *tally = context;

	if (!report->origin.past && !report->origin.superseded)
		flavors_add_report(&tally->flavors, report);
	return STAGE_PASS;
}

void slow_tally_read(struct slow_tally *tally, const char *path)
{
	static const struct stage_handler handlers[] = {
		{ &case_type, take_case },
		{ &report_type, take_report },
		{ NULL, NULL },
	};

	stage_read(tally->stage, path,
		   &(struct stage_reader){ .handlers = handlers, .context = tally });
}

static void warn_of_gaps(struct slow_tally *tally)
{
	const struct flavor **list = flavors_sorted(&tally->flavors);

	for (const struct flavor **each = list; *each; each++) {
		const struct flavor *flavor = *each;
		bool complete = flavor_is_complete(&tally->flavors, flavor);
		struct problem_record problem = {
			.level = LEVEL_WARNING,
			.kind = complete ? "empty-results" : "partial-results",
			.config = flavor->config,
		};

		if (!complete || !flavor->unskipped)
			stage_problemf(
				tally->stage, &problem,
				"%s: %s, so it has no total and the baseline loses none of its "
				"tests",
				text_or(flavor->config, "the run"),
				complete ? "no test ran" : "some results are missing");
	}
	free(list);
}

static void check_input(struct slow_tally *tally, bool troubled)
{
	const struct slow_options *options = tally->options;
	struct problem_record problem = { .level = options->gated ? LEVEL_ERROR : LEVEL_WARNING,
					  .kind = "no-tests" };

	if (!tally->any_case && !troubled && !options->allow_empty)
		stage_problemf(tally->stage, &problem,
			       "the input has no case records; slow-tally reads them from "
			       "merge-junit, before flaky-tally consumes them");
	if (tally->any_case && tally->baseline_had_times && !tally->comparison.compared)
		stage_warn(tally->stage, "nothing-compared", options->baseline,
			   "%s: no test was compared with it; the configurations are named "
			   "otherwise, or exempt as those with \"cpu\" are without "
			   "--no-default-exemptions",
			   options->baseline);
	if (keeps_baseline(tally) || options->benchmark)
		warn_of_gaps(tally);
}

static void save_benchmark(struct slow_tally *tally, const char *path)
{
	struct buf text = BUF_INIT;
	struct error err;

	benchmark_add(&text, &tally->flavors, &tally->options->rules);
	if (!text.len)
		stage_warn(tally->stage, "no-benchmark", path,
			   "%s is not written: every configuration is exempt, incomplete or empty",
			   path);
	else if (outfile_save(path, text.data, text.len, &err) < 0)
		fail_write(tally, path, &err);
	buf_release(&text);
}

static void report_match_rate(struct slow_tally *tally, const char *path)
{
	const struct duration_export *durations = &tally->durations;
	size_t matched = durations->matched, tests = matched + durations->unmatched.count;
	struct problem_record problem = { .level = matched ? LEVEL_WARNING : LEVEL_ERROR,
					  .kind = "unmatched-tests",
					  .path = path };
	size_t permille = matched * 1000 / tests;
	char *rate = xasprintf("%s: matched %zu of %zu tests to node ids (%zu.%zu%%)", path,
			       matched, tests, permille / 10, permille % 10);

	if (matched == tests || tally->options->allow_unmatched)
		diag_print(NULL, "%s", rate);
	else
		stage_problemf(
			tally->stage, &problem,
			"%s, but not %s; pass the collected ids as --ids, or pytest's rootdir "
			"as --root",
			rate, table_key(&durations->unmatched, 0));
	free(rate);
}

static void save_durations(struct slow_tally *tally, const char *path, bool clean)
{
	struct duration_sink sink = { duration_export_add_earlier, &tally->durations, 0 };
	struct error err;

	if (tally->durations.matched || tally->durations.unmatched.count)
		report_match_rate(tally, path);
	if (!tally->durations.matched)
		return;
	if (!clean && fs_is_file(path) && duration_file_read(path, &sink, &err) != DURATIONS_READ)
		stage_warn(tally->stage, "bad-durations", path, "%s; it is replaced", err.message);
	if (duration_export_save(&tally->durations, path, &err) < 0)
		fail_write(tally, path, &err);
}

struct slow_results slow_tally_finish(struct slow_tally *tally)
{
	const struct slow_options *options = tally->options;
	bool complete = flavors_are_complete(&tally->flavors);
	struct slow_results results = { .compared = tally->comparison.compared };
	struct error err;

	/* What goes wrong from here on says nothing of the evidence. */
	stage_watch(tally->stage, NULL, NULL);
	check_input(tally, !complete);
	if (options->baseline)
		comparison_finish(&tally->comparison, &tally->baseline, &tally->flavors);
	if (options->save_baseline && !tally->baseline_refused &&
	    baseline_save(&tally->baseline, &tally->flavors, options->save_baseline, &err) < 0)
		fail_write(tally, options->save_baseline, &err);
	if (options->benchmark)
		save_benchmark(tally, options->benchmark);
	if (options->save_durations)
		save_durations(tally, options->save_durations,
			       options->clean_durations && complete);
	results.slowest = ranking_sorted(&tally->slowest, &results.slowest_count);
	results.slower = tally->comparison.findings.items;
	results.slower_count = tally->comparison.findings.count;
	return results;
}
