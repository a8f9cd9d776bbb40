/* Puts the findings in reading order and settles the result. */
#include "render/findings.h"

#include "verdict/signature.h"

#define ITEM(type, pointer) (*(const struct type *const *)(pointer))

/* Without a signature or a message, nothing suggests that a failure shares its cause. */
static const char *cause_key(const struct test_record *test)
{
	/* Modules that would not load for one reason differ in their frames, and have no other
	 * cause. */
	const char *cause = test->synthetic && test->details ? signature_headline(test) : NULL;

	if (cause && cause != test->message)
		return cause;
	return text_or(test->signature, text_or(test->message, test->id));
}

/* How well a test can stand for its cause. */
static int evidence(const struct test_record *test)
{
	return 2 * (test->details != NULL) + (test->file != NULL);
}

static int by_cause(const void *left, const void *right)
{
	const struct test_record *a = ITEM(test_record, left), *b = ITEM(test_record, right);
	int order = strcmp(cause_key(a), cause_key(b));

	if (!order)
		order = COMPARE(evidence(b), evidence(a));
	return order ? order : strcmp(a->id, b->id);
}

static int by_flake_rate(const void *left, const void *right)
{
	const struct test_record *a = ITEM(test_record, left), *b = ITEM(test_record, right);
	int order = COMPARE(b->flake_rate.value, a->flake_rate.value);

	return order ? order : strcmp(a->id, b->id);
}

/* A crash or a module that would not load may hide other tests, so it comes before any size. */
static bool hides_tests(const struct failure_group *group)
{
	return group->tests[0]->synthetic || group->tests[0]->verdict == VERDICT_CRASHED;
}

static int by_urgency(const void *left, const void *right)
{
	const struct failure_group *a = left, *b = right;
	int order = COMPARE(hides_tests(b), hides_tests(a));

	if (!order)
		order = COMPARE(b->count, a->count);
	if (!order)
		order = strcmp(a->tests[0]->id, b->tests[0]->id);
	return order ? order : COMPARE(a->tests, b->tests);
}

static int by_time_lost(const void *left, const void *right)
{
	const struct slow_record *a = ITEM(slow_record, left), *b = ITEM(slow_record, right);
	int order =
		COMPARE(b->seconds.value - b->baseline.value, a->seconds.value - a->baseline.value);

	if (!order)
		order = text_compare(a->id, b->id);
	return order ? order : text_compare(a->config, b->config);
}

static int by_path(const void *left, const void *right)
{
	return strcmp(ITEM(coverage_record, left)->path, ITEM(coverage_record, right)->path);
}

static int by_untested_lines(const void *left, const void *right)
{
	const struct coverage_record *a = ITEM(coverage_record, left);
	const struct coverage_record *b = ITEM(coverage_record, right);
	int order = COMPARE((double)b->diff_lines.value - (double)b->diff_covered.value,
			    (double)a->diff_lines.value - (double)a->diff_covered.value);

	return order ? order : by_path(left, right);
}

static int by_lost_lines(const void *left, const void *right)
{
	int order = COMPARE(ITEM(coverage_record, right)->lost_lines,
			    ITEM(coverage_record, left)->lost_lines);

	return order ? order : by_path(left, right);
}

static int by_coverage_change(const void *left, const void *right)
{
	int order = COMPARE(coverage_change(ITEM(coverage_record, left)),
			    coverage_change(ITEM(coverage_record, right)));

	return order ? order : by_path(left, right);
}

static void group_failures(struct findings *findings)
{
	struct test_list *failures = &findings->tests[STANDING_NEW];
	struct failure_group *group = NULL;

	VECTOR_SORT(*failures, by_cause);
	for (size_t i = 0; i < failures->count; i++) {
		if (!group ||
		    !text_equals(cause_key(*group->tests), cause_key(failures->items[i]))) {
			group = VECTOR_PUSH(findings->groups);
			group->tests = &failures->items[i];
		}
		group->count++;
	}
	VECTOR_SORT(findings->groups, by_urgency);
}

static void settle_result(struct findings *findings)
{
	struct summary_record *summary = &findings->summary;
	size_t red = 0;

	for (size_t i = STANDING_NEW; i <= STANDING_BROKEN_ON_BASE; i++)
		red += findings->tests[i].count;
	summary->red = MAX(summary->red, (int64_t)red);
	summary->complete = !findings->errors.count && !findings->told_incomplete &&
			    (findings->summaries || findings->coverage_only);
	if (summary->red || summary->result == RESULT_FAIL)
		summary->result = RESULT_FAIL;
	else
		summary->result = summary->complete ? RESULT_PASS : RESULT_INCOMPLETE;
}

/* These say only what the list of failures says. Tells whether there were any. */
static bool drop_obvious_gates(struct findings *findings)
{
	size_t count = findings->gates.count;

	findings->gates.count = 0;
	for (size_t i = 0; i < count; i++) {
		const struct gate_record *gate = findings->gates.items[i];

		if (!text_equals(gate->name, "red") && !text_equals(gate->name, "new"))
			findings->gates.items[findings->gates.count++] = gate;
	}
	return findings->gates.count < count;
}

static void count_slower_tests(struct findings *findings)
{
	struct table ids = { 0 };

	for (size_t i = 0; i < findings->slower.count; i++)
		if (findings->slower.items[i]->kind == SLOW_SLOWER_TEST)
			table_insert(&ids, text_or(findings->slower.items[i]->id, ""));
	findings->slower_tests = ids.count;
	table_release(&ids);
}

/* Adds the pages of the jobs whose failure the report accounts for: by an error, or a new failure.
 */
static void add_jobs_told_of(struct table *urls, const struct findings *findings)
{
	const struct test_list *tests = &findings->tests[STANDING_NEW];

	for (size_t i = 0; i < findings->errors.count; i++)
		table_insert(urls, text_or(findings->errors.items[i]->url, ""));
	for (size_t i = 0; i < tests->count; i++) {
		for (size_t at = 0; at < tests->items[i]->tries.count; at++) {
			const struct try_row *try = &tests->items[i]->tries.items[at];

			if (case_status_is_bad(try->status))
				table_insert(urls, text_or(try->url, ""));
		}
	}
}

/* The warning comes before any report is read, and would send the reader after ones that arrived.
 */
static void drop_obvious_job_warnings(struct findings *findings)
{
	struct table urls = { 0 };
	size_t kept = 0;

	add_jobs_told_of(&urls, findings);
	for (size_t i = 0; i < findings->warnings.count; i++) {
		const struct problem_record *warning = findings->warnings.items[i];

		if (!text_equals(warning->kind, "job-failed") || !text_or(warning->url, NULL) ||
		    !table_has(&urls, warning->url))
			findings->warnings.items[kept++] = warning;
	}
	findings->warnings.count = kept;
	table_release(&urls);
}

static void group_problems(struct findings *findings)
{
	const bool shown[FIGURES] = {
		[FIGURE_COUNTS] = true,
		[FIGURE_NEW] = findings->tests[STANDING_NEW].count > 0,
		[FIGURE_SLOWER] = findings->slower.count > 0,
		[FIGURE_COVERAGE] = findings->coverage != NULL,
	};
	struct problem_list lists[FIGURES] = { 0 };

	problem_groups_make(&findings->error_groups, findings->errors.items, findings->errors.count,
			    &findings->memory);
	for (size_t i = 0; i < findings->warnings.count; i++) {
		enum figure figure = problem_figure(findings->warnings.items[i]);

		if (figure == FIGURE_COUNTS && !findings->summaries)
			figure = FIGURE_COVERAGE;
		*VECTOR_PUSH(lists[shown[figure] ? figure : FIGURE_NONE]) =
			findings->warnings.items[i];
	}
	for (size_t i = 0; i < FIGURES; i++) {
		problem_groups_make(&findings->warning_groups[i], lists[i].items, lists[i].count,
				    &findings->memory);
		free(lists[i].items);
	}
}

void findings_finish(struct findings *findings, const struct origin *fallback)
{
	origin_complete(&findings->origin, fallback);
	findings->origin.repo = text_or(findings->origin.repo, fallback->repo);
	settle_result(findings);
	if (findings->summary.red && !drop_obvious_gates(findings))
		findings->nothing_new = findings->summaries && !findings->any_red_counts &&
					!findings->tests[STANDING_NEW].count;
	drop_obvious_job_warnings(findings);
	group_problems(findings);
	count_slower_tests(findings);
	group_failures(findings);
	for (size_t i = STANDING_NEW + 1; i < STANDING_COUNT; i++)
		VECTOR_SORT(findings->tests[i], by_flake_rate);
	VECTOR_SORT(findings->slower, by_time_lost);
	VECTOR_SORT(findings->files, by_path);
	VECTOR_SORT(findings->lost, by_lost_lines);
	VECTOR_SORT(findings->untested, by_untested_lines);
	VECTOR_SORT(findings->moved, by_coverage_change);
	totals_finish(&findings->totals);
}
