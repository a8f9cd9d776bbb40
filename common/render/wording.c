#include "render/wording.h"

#include <inttypes.h>
#include <math.h>

#define DOT " · "

void wording_add_amount(struct buf *out, int64_t count, const char *noun)
{
	number_add_grouped(out, count);
	buf_printf(out, " %s%s", noun, text_plural(count));
}

void wording_add_names(struct buf *out, const char *lead, struct texts names, size_t most)
{
	for (size_t i = 0; i < MIN(names.count, most); i++)
		buf_printf(out, "%s%s", i ? ", " : lead, names.items[i]);
	if (names.count > most)
		buf_printf(out, " and %zu more", names.count - most);
}

void wording_add_left_out(struct buf *out, size_t count, const char *noun)
{
	if (!count)
		return;
	buf_puts(out, "Left out for lack of space: ");
	number_add_grouped(out, (int64_t)count);
	buf_printf(out, " more %s%s.", noun, text_plural((long long)count));
}

void wording_add_percent(struct buf *out, double percent)
{
	if (percent > 0 && percent < 100)
		percent = MIN(MAX(percent, 0.1), 99.9);
	buf_printf(out, "%.1f%%", percent);
}

enum mood wording_mood(const struct findings *findings)
{
	const struct summary_record *summary = &findings->summary;

	if (summary->result == RESULT_FAIL && !findings->nothing_new)
		return MOOD_BAD;
	if (!summary->complete)
		return MOOD_DOUBTFUL;
	if (findings->gates.count)
		return MOOD_BAD;
	if (findings->excused)
		return MOOD_DOUBTFUL;
	if (!findings->summaries)
		return findings->coverage ? MOOD_GOOD : MOOD_DOUBTFUL;
	return summary->tests > summary->skipped ? MOOD_GOOD : MOOD_DOUBTFUL;
}

bool wording_is_trouble(const struct findings *findings)
{
	return !findings->summary.complete || wording_mood(findings) == MOOD_BAD;
}

/* Branch protection lets a neutral check through, so an incomplete run has to be a failure. */
const char *wording_conclusion(const struct findings *findings)
{
	if (wording_is_trouble(findings))
		return "failure";
	return wording_mood(findings) == MOOD_GOOD ? "success" : "neutral";
}

static void add_failure_headline(struct buf *out, const struct summary_record *summary)
{
	if (!summary->red) {
		buf_puts(out, "Tests");
	} else if (summary->tests > summary->red) {
		number_add_grouped(out, summary->red);
		buf_puts(out, " of ");
		wording_add_amount(out, summary->tests, "test");
	} else {
		wording_add_amount(out, summary->red, "test");
	}
	buf_puts(out, summary->complete ? " failed" : " failed, and evidence is missing");
}

/* Adds separator, the count and its label, unless the count is 0. */
static void add_part(struct buf *out, const char *separator, int64_t count, const char *label)
{
	if (!count)
		return;
	buf_puts(out, separator);
	number_add_grouped(out, count);
	buf_printf(out, " %s", label);
}

static void add_pass_headline(struct buf *out, const struct summary_record *summary)
{
	if (summary->tests <= summary->skipped) {
		buf_puts(out, summary->tests ? "Every test was skipped" : "No test ran");
		return;
	}
	wording_add_amount(out, summary->passed, "test");
	buf_puts(out, " passed");
	add_part(out, ", ", summary->flaky, "flaky");
	add_part(out, ", ", summary->quarantined, "quarantined");
}

static void add_nothing_new_headline(struct buf *out, const struct summary_record *summary)
{
	buf_puts(out, "Nothing new failed (");
	wording_add_amount(out, summary->red, "test");
	buf_printf(out, " %s still red)", summary->red == 1 ? "is" : "are");
}

static void add_coverage_headline(struct buf *out, const struct coverage_summary_record *coverage)
{
	if (!coverage) {
		buf_puts(out, "No coverage was measured");
	} else if (coverage->percent.known) {
		buf_puts(out, "Coverage is ");
		wording_add_percent(out, coverage->percent.value);
	} else {
		wording_add_amount(out, coverage->covered, "line");
		buf_puts(out, " ran");
	}
}

void wording_add_headline(struct buf *out, const struct findings *findings)
{
	if (findings->summary.result == RESULT_FAIL && !findings->nothing_new) {
		add_failure_headline(out, &findings->summary);
		return;
	}
	if (findings->summary.result == RESULT_INCOMPLETE) {
		buf_puts(out, "Incomplete: evidence is missing");
		return;
	}
	if (findings->nothing_new)
		add_nothing_new_headline(out, &findings->summary);
	else if (findings->summaries)
		add_pass_headline(out, &findings->summary);
	else
		add_coverage_headline(out, findings->coverage);
	if (findings->gates.count)
		buf_puts(out, findings->gates.count > 1 ? ", but gates tripped"
							: ", but a gate tripped");
	else if (findings->excused || !findings->summary.complete)
		buf_puts(out, ", but evidence is missing");
}

static bool are_in_one_config(const struct test_list *tests)
{
	for (size_t i = 0; i < tests->count; i++) {
		struct texts configs = tests->items[i]->configs;

		if (configs.count != 1 ||
		    !text_equals(configs.items[0], tests->items[0]->configs.items[0]))
			return false;
	}
	return true;
}

static void add_advice_on_new(struct buf *out, const struct findings *findings)
{
	int64_t count = (int64_t)findings->tests[STANDING_NEW].count;
	int64_t causes = (int64_t)findings->groups.count;
	size_t configs = findings->totals.configs.count;

	if (!count)
		return;
	buf_puts(out, "Fix the ");
	if (count > 1) {
		number_add_grouped(out, count);
		buf_putc(out, ' ');
	}
	buf_printf(out, "%sfailure%s", findings->summary.past_runs ? "new " : "",
		   text_plural(count));
	if (causes < count) {
		buf_puts(out, ", which seem to have ");
		wording_add_amount(out, causes, "cause");
	}
	if (configs > 1 && are_in_one_config(&findings->tests[STANDING_NEW]))
		buf_printf(out, ". %s in only one of the %zu configurations",
			   count > 1 ? "They show" : "It shows", configs);
	buf_puts(out, ".\n");
}

/* Adds "1 failure " or "2 failures " and the ending that agrees with it. */
static void add_remark(struct buf *out, size_t count, const char *of_one, const char *of_many)
{
	if (!count)
		return;
	wording_add_amount(out, (int64_t)count, "failure");
	buf_printf(out, " %s.\n", count == 1 ? of_one : of_many);
}

void wording_add_advice(struct buf *out, const struct findings *findings)
{
	const struct summary_record *summary = &findings->summary;

	add_advice_on_new(out, findings);
	if (summary->result == RESULT_INCOMPLETE)
		buf_puts(out, "No failure was seen, but this is not a pass. ");
	if (!summary->complete)
		buf_puts(out, "Find out why evidence is missing, then run those jobs again.\n");
	else if (findings->excused)
		buf_puts(out, "See the warnings for what is missing; best effort let it pass.\n");
	add_remark(out, findings->tests[STANDING_KNOWN_FLAKE].count,
		   "is a known flake, so running it again may pass",
		   "are known flakes, so running them again may pass");
	add_remark(out, findings->tests[STANDING_BROKEN_ON_BASE].count,
		   "is already on the base branch and needs a fix there",
		   "are already on the base branch and need a fix there");
	/* These two say why the headline's number is not that of the counts. */
	add_remark(out, findings->red_flaky, "also passed a try, so it is counted as flaky",
		   "also passed a try, so they are counted as flaky");
	if (summary->result == RESULT_FAIL)
		add_remark(out, (size_t)summary->quarantined, "is quarantined and does not count",
			   "are quarantined and do not count");
	if ((summary->result == RESULT_PASS || findings->nothing_new) && findings->gates.count)
		buf_printf(out, "Meet the gate%s below for the step to pass.\n",
			   text_plural((long long)findings->gates.count));
	if (summary->result == RESULT_PASS && findings->summaries &&
	    summary->tests <= summary->skipped)
		buf_puts(out, "Check which tests were selected, and why none of them ran.\n");
}

void wording_add_counts(struct buf *out, const struct findings *findings)
{
	const struct summary_record *summary = &findings->summary;

	if (!summary->tests)
		return;
	number_add_grouped(out, summary->passed);
	buf_puts(out, " passed");
	add_part(out, DOT, summary->failed, "failed");
	add_part(out, DOT, summary->errored, "errored");
	add_part(out, DOT, summary->crashed, "crashed");
	add_part(out, DOT, summary->flaky, "flaky");
	add_part(out, DOT, summary->skipped, "skipped");
	add_part(out, DOT, summary->quarantined,
		 summary->quarantined == 1 ? "failure quarantined" : "failures quarantined");
	add_part(out, DOT, (int64_t)findings->added.count, "added");
	if (summary->seconds.value > 0) {
		buf_puts(out, DOT);
		number_add_duration(out, summary->seconds.value);
		buf_puts(out, " of test time");
	}
}

void wording_add_result(struct buf *out, const struct summary_record *summary)
{
	const struct {
		int64_t count;
		const char *word;
	} parts[] = {
		{ summary->crashed, "crashed" }, { summary->failed, "failed" },
		{ summary->errored, "errored" }, { summary->flaky, "flaky" },
		{ summary->passed, "passed" },	 { summary->skipped, "skipped" },
	};
	size_t start;

	if (summary->result == RESULT_FAIL)
		buf_puts(out, summary->complete ? "FAIL  " : "FAIL, INCOMPLETE  ");
	else
		buf_puts(out, summary->result == RESULT_PASS ? "PASS  " : "INCOMPLETE  ");
	wording_add_amount(out, summary->tests, "test");
	if (summary->seconds.known) {
		buf_puts(out, " in ");
		number_add_duration(out, summary->seconds.value);
	}
	start = out->len;
	for (size_t i = 0; i < ARRAY_LEN(parts); i++)
		add_part(out, out->len > start ? ", " : ": ", parts[i].count, parts[i].word);
	if (summary->quarantined)
		buf_printf(out, " (%" PRId64 " quarantined)", summary->quarantined);
}

/* Adds " · 70.0% of 40 branches", if there are any. */
static void add_share(struct buf *out, const char *lead, int64_t part, int64_t whole,
		      const char *one, const char *many)
{
	if (whole <= 0)
		return;
	buf_puts(out, lead);
	wording_add_percent(out, 100.0 * (double)part / (double)whole);
	add_part(out, " of ", whole, whole == 1 ? one : many);
}

static void add_coverage_change(struct buf *out, double change)
{
	if (fabs(change) < LEAST_COVERAGE_CHANGE)
		buf_puts(out, " (no change)");
	else
		buf_printf(out, " (%s %.1f points)", change > 0 ? "up" : "down", fabs(change));
}

void wording_add_coverage(struct buf *out, const struct coverage_summary_record *coverage)
{
	bool lower_bound = coverage->branches_exact.known && !coverage->branches_exact.value;

	if (coverage->percent.known) {
		wording_add_percent(out, coverage->percent.value);
		buf_puts(out, " of ");
		wording_add_amount(out, coverage->lines.value, "line");
		if (coverage->not_compared)
			buf_puts(out, " (not compared with the base)");
		else if (coverage->base_percent.known)
			add_coverage_change(out,
					    coverage->percent.value - coverage->base_percent.value);
	} else {
		wording_add_amount(out, coverage->covered, "line");
		buf_puts(out, " ran in ");
		wording_add_amount(out, coverage->files, "file");
	}
	add_share(out, DOT, coverage->statements_covered.value, coverage->statements.value,
		  "statement", "statements");
	add_share(out, lower_bound ? DOT "at least " : DOT, coverage->branches_covered.value,
		  coverage->branches.value, "branch", "branches");
	add_share(out, DOT, coverage->diff_covered.value, coverage->diff_lines.value,
		  "changed line", "changed lines");
}

void wording_add_coverage_part(struct buf *out, const struct coverage_part_row *part)
{
	wording_add_coverage(out, &(struct coverage_summary_record){
					  .files = part->files,
					  .lines = part->lines,
					  .covered = part->covered,
					  .percent = part->percent,
					  .base_percent = part->base_percent,
					  .diff_lines = part->diff_lines,
					  .diff_covered = part->diff_covered,
				  });
}

const char *wording_standing(const struct findings *findings, enum standing standing)
{
	static const char *const titles[STANDING_COUNT] = {
		[STANDING_NEW] = "New failures",
		[STANDING_KNOWN_FLAKE] = "Known flakes that failed",
		[STANDING_BROKEN_ON_BASE] = "Already failing on the base branch",
		[STANDING_FLAKY] = "Flaky tests",
		[STANDING_QUARANTINED] = "Quarantined tests",
		[STANDING_FLAKY_BEFORE] = "Flaky in earlier runs",
	};

	return standing == STANDING_NEW && !findings_have_past(findings) ? "Failures"
									 : titles[standing];
}

/* The verdict is that of the worst configuration, and would be untrue of the others. */
static void add_statuses(struct buf *out, const struct test_record *test)
{
	const char *verdict = verdict_names[test->verdict];
	bool seen[CASE_CRASHED + 1] = { false };

	buf_puts(out, verdict);
	for (size_t i = 0; test->verdict > VERDICT_FLAKY && i < test->tries.count; i++)
		seen[test->tries.items[i].status] |= !test->tries.items[i].retried;
	for (enum case_status status = CASE_CRASHED; case_status_is_bad(status); status--)
		if (seen[status] && !text_equals(case_status_names[status], verdict))
			buf_printf(out, " or %s", case_status_names[status]);
}

void wording_add_outcome(struct buf *out, const struct test_record *test)
{
	int64_t tries = number_sum(test->passed, test->failed);

	if (test->verdict == VERDICT_FLAKY && test->failed > 0 && tries > 1)
		buf_printf(out, "failed %" PRId64 " of %" PRId64 " tries", test->failed, tries);
	else
		add_statuses(out, test);
}

void wording_add_past(struct buf *out, const struct test_record *test)
{
	if (test->flaky_runs.value <= 0 || test->runs.value <= 1)
		return;
	buf_puts(out, "flaky in ");
	number_add_grouped(out, test->flaky_runs.value);
	add_part(out, " of ", test->runs.value, "runs");
}

const char *wording_slower(const struct findings *findings, size_t *count)
{
	*count = findings->slower_tests ? findings->slower_tests : findings->slower.count;
	return findings->slower_tests ? "Slower tests" : "Slower configurations";
}

void wording_add_slowdown(struct buf *out, const struct slow_record *slow)
{
	number_add_duration(out, MAX(slow->baseline.value, 0));
	buf_puts(out, " → ");
	number_add_duration(out, MAX(slow->seconds.value, 0));
	if (slow->ratio.known)
		buf_printf(out, " (%.1f×)", slow->ratio.value);
}

void wording_add_shards(struct buf *out, const struct config_total *config)
{
	int64_t count = (int64_t)config->shards.count;

	if (!count)
		return;
	if (config->shards.expected > count)
		buf_printf(out, "%" PRId64 " of ", count);
	wording_add_amount(out, MAX(count, config->shards.expected), "shard");
}

void wording_add_balance(struct buf *out, const struct config_total *config)
{
	const struct shard_total *slowest = config_slowest_shard(config);

	if (!slowest)
		return;
	buf_printf(out, "shard %" PRId64 " took ", slowest->index);
	number_add_duration(out, number_from_micros(slowest->micros));
	buf_printf(out, ", %.1f× the mean",
		   (double)slowest->micros / config_mean_shard_micros(config));
}

void wording_add_disabled_name(struct buf *out, const struct rerun_record *rerun)
{
	buf_puts(out, text_or(rerun->name, "(no name)"));
	if (rerun->classname)
		buf_printf(out, " (%s)", rerun->classname);
	if (rerun->filename)
		buf_printf(out, " from %s", rerun->filename);
}
