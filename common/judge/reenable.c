#include "judge/reenable.h"

#include <inttypes.h>

#include "base/table.h"
#include "parse/json_load.h"
#include "shards/artifact_names.h"
#include "stream/records_verdicts.h"
#include "testid/identity.h"
#include "verdict/failed_jobs.h"
#include "verdict/missing_evidence.h"

#define RERUN_JOB_MARK "rerun_disabled_tests"
#define MAIN_MODULE "__main__."

struct rerun_report {
	const char *name;
	int64_t job_id;
	bool from_rerun_job;
	size_t long_tests, short_tests;
};

struct rerun_test {
	struct tries tries;
	bool counted;
};

struct share_key {
	uint32_t report, test;
};

struct reenabling {
	struct stage *stage;
	const struct reenable_options *options;
	struct table reports;	 /* By token. */
	struct table tests;	 /* By file, class and name, each ending in a NUL. */
	struct table shares;	 /* From a report and a test to its tries there. */
	struct table rerun_jobs; /* Their ids. */
	struct job_ties ties;
	struct failed_jobs failed_jobs;
	int64_t run_id, attempt;
	bool any_case, doubtful;
	struct buf key;
	struct arena memory;
};

static bool is_count(const json_t *count)
{
	return !count || (json_is_integer(count) && json_integer_value(count) >= 0);
}

bool reenable_read_skip(const char *message, struct tries *tries)
{
	json_t *counts;

	*tries = (struct tries){ 0 };
	if (!text_contains(message, "num_red"))
		return false;
	counts = json_loads(message, 0, NULL);
	if (is_count(json_object_get(counts, "num_green")) &&
	    is_count(json_object_get(counts, "num_red")))
		*tries = (struct tries){ json_get_int(counts, "num_green"),
					 json_get_int(counts, "num_red") };
	json_decref(counts);
	return true;
}

static void add_tries(struct tries *sum, struct tries more)
{
	sum->green = number_sum(sum->green, more.green);
	sum->red = number_sum(sum->red, more.red);
}

static size_t enter_report(struct reenabling *state, const char *token, size_t len,
			   const char *config)
{
	bool added;
	size_t entry = table_add(&state->reports, token, len, &added);
	struct rerun_report *report = table_value(&state->reports, entry);

	report->from_rerun_job |= text_contains(config, RERUN_JOB_MARK);
	if (added)
		report->name = "a report";
	return entry;
}

static size_t enter_test(struct reenabling *state, const struct case_record *execution)
{
	const char *parts[] = { execution->inferred ? execution->reported_file : execution->file,
				identity_class(execution), execution->name };

	buf_clear(&state->key);
	for (size_t i = 0; i < ARRAY_LEN(parts); i++) {
		buf_puts(&state->key, parts[i]);
		buf_putc(&state->key, '\0');
	}
	return table_add(&state->tests, state->key.data, state->key.len, NULL);
}

static enum stage_use take_case(const void *record, void *context)
{
	const struct case_record *execution = record;
	struct reenabling *state = context;
	const char *batch = text_or(execution->batch, "");
	struct tries tries = { execution->status == CASE_PASSED,
			       case_status_is_bad(execution->status) };
	struct share_key key;

	if (execution->past || execution->superseded)
		return STAGE_CONSUME;
	state->run_id = MAX(state->run_id, execution->run_id);
	state->attempt = MAX(state->attempt, execution->attempt);
	state->any_case = true;
	if (execution->status == CASE_SKIPPED && !reenable_read_skip(execution->message, &tries))
		return STAGE_CONSUME;
	if (case_status_is_bad(execution->status) && !execution->retried)
		job_ties_add_failure(&state->ties, execution);
	if (execution->synthetic)
		return STAGE_CONSUME;
	key.report = (uint32_t)enter_report(state, batch, case_token_len(batch), execution->config);
	key.test = (uint32_t)enter_test(state, execution);
	add_tries(table_put_bytes(&state->shares, &key, sizeof(key)), tries);
	return STAGE_CONSUME;
}

static enum stage_use take_report(const void *item, void *context)
{
	const struct report_record *record = item;
	struct reenabling *state = context;
	const char *token = text_or(record->token, "");
	struct file_record file = { .path = text_or(record->path, "a report"),
				    .member = record->member,
				    .origin = record->origin };
	struct rerun_report *report = table_value(
		&state->reports, enter_report(state, token, strlen(token), record->config));

	job_ties_add_report(&state->ties, record);
	buf_clear(&state->key);
	artifact_name_add_display(&state->key, &file);
	report->name = arena_strdup(&state->memory, buf_text(&state->key));
	report->from_rerun_job |= text_contains(report->name, RERUN_JOB_MARK);
	if (record->origin.artifact)
		report->job_id = artifact_name_job_id(record->origin.artifact);
	return STAGE_PASS;
}

static enum stage_use take_job(const void *record, void *context)
{
	const struct job_record *job = record;
	struct reenabling *state = context;

	job_ties_add_job(&state->ties, job, true);
	if (job->job_id && text_contains(job->name, RERUN_JOB_MARK))
		table_add(&state->rerun_jobs, &job->job_id, sizeof(job->job_id), NULL);
	return STAGE_PASS;
}

static void watch_problem(const struct problem_record *problem, bool own, void *context)
{
	struct reenabling *state = context;

	state->doubtful |= missing_evidence_is_kind(problem);
	if (!own)
		failed_jobs_note(&state->failed_jobs, problem);
}

static struct share_key key_of_share(const struct reenabling *state, size_t share)
{
	struct share_key key;

	memcpy(&key, table_key(&state->shares, share), sizeof(key));
	return key;
}

/* An ordinary job's report has short tests only, and is left out in silence. */
static void choose_reports(struct reenabling *state)
{
	size_t *order = table_sorted(&state->reports);

	for (size_t i = 0; i < state->shares.count; i++) {
		const struct tries *tries = table_value(&state->shares, i);
		struct rerun_report *report =
			table_value(&state->reports, key_of_share(state, i).report);

		if (number_sum(tries->green, tries->red) < state->options->min_runs)
			report->short_tests++;
		else
			report->long_tests++;
	}
	for (size_t i = 0; i < state->reports.count; i++) {
		struct rerun_report *report = table_value(&state->reports, order[i]);

		report->from_rerun_job |=
			!report->short_tests || table_find(&state->rerun_jobs, &report->job_id,
							   sizeof(report->job_id)) != TABLE_ABSENT;
		if (!report->from_rerun_job && report->long_tests)
			stage_warn(state->stage, "report-left-out", report->name,
				   "%s is left out, as %zu of its %zu tests ran fewer than %" PRId64
				   " times; if a rerun job made it, lower --min-runs",
				   report->name, report->short_tests,
				   report->short_tests + report->long_tests,
				   state->options->min_runs);
	}
	free(order);
}

struct rerun_records {
	struct rerun_record *items;
	size_t count, room;
};

static int compare_reruns(const void *left, const void *right)
{
	const struct rerun_record *a = left, *b = right;
	int order = strcmp(a->filename, b->filename);

	order = order ? order : strcmp(a->classname, b->classname);
	return order ? order : strcmp(a->name, b->name);
}

static struct rerun_records sum_up(struct reenabling *state)
{
	bool complete = !state->doubtful && !stage_errors(state->stage);
	struct rerun_records reruns = { 0 };

	for (size_t i = 0; i < state->shares.count; i++) {
		struct share_key key = key_of_share(state, i);
		const struct rerun_report *report = table_value(&state->reports, key.report);
		struct rerun_test *test = table_value(&state->tests, key.test);

		test->counted |= report->from_rerun_job;
		if (report->from_rerun_job)
			add_tries(&test->tries,
				  *(const struct tries *)table_value(&state->shares, i));
	}
	for (size_t i = 0; i < state->tests.count; i++) {
		const struct rerun_test *test = table_value(&state->tests, i);
		const char *file = table_key(&state->tests, i), *class = file + strlen(file) + 1;

		if (test->counted)
			*VECTOR_PUSH(reruns) = (struct rerun_record){
				.workflow_id = state->run_id,
				.workflow_run_attempt = state->attempt,
				.name = class + strlen(class) + 1,
				.classname = class,
				.filename = file,
				.flaky = !complete || !test->tries.green || test->tries.red,
				.num_green = test->tries.green,
				.num_red = test->tries.red,
			};
	}
	VECTOR_SORT(reruns, compare_reruns);
	return reruns;
}

static void print_list(struct stage *stage, const struct rerun_records *reruns, bool flaky)
{
	struct buf text = BUF_INIT, line = BUF_INIT;
	size_t count = 0;

	for (size_t i = 0; i < reruns->count; i++)
		count += reruns->items[i].flaky == flaky;
	buf_printf(&text, "The following %zu %s:\n", count,
		   flaky ? "are still flaky" : "tests should be re-enabled");
	for (size_t i = 0; i < reruns->count; i++) {
		const struct rerun_record *rerun = &reruns->items[i];

		if (rerun->flaky != flaky)
			continue;
		buf_set(&line, rerun->name);
		if (*rerun->classname)
			buf_printf(&line, " (" MAIN_MODULE "%s)",
				   text_or(text_after(rerun->classname, MAIN_MODULE),
					   rerun->classname));
		if (*rerun->filename)
			buf_printf(&line, " from %s", rerun->filename);
		if (flaky)
			buf_printf(&line, ", failing %" PRId64 "/%" PRId64, rerun->num_red,
				   number_sum(rerun->num_red, rerun->num_green));
		buf_puts(&text, "  ");
		text_add_inert(&text, buf_text(&line));
		buf_putc(&text, '\n');
	}
	stage_print(stage, &text);
	buf_release(&text);
	buf_release(&line);
}

static void write_reruns(struct reenabling *state)
{
	struct rerun_records reruns = sum_up(state);

	if (reruns.count && (state->doubtful || stage_errors(state->stage)))
		stage_warn(state->stage, "nothing-re-enabled", NULL,
			   "the input is incomplete, so every test stays disabled");
	for (size_t i = 0; i < reruns.count; i++)
		stage_emit(state->stage, &rerun_type, &reruns.items[i]);
	print_list(state->stage, &reruns, false);
	print_list(state->stage, &reruns, true);
	free(reruns.items);
}

void reenable_run(struct stage *stage, struct texts paths, const struct reenable_options *options)
{
	static const struct stage_handler handlers[] = {
		{ &case_type, take_case },
		{ &report_type, take_report },
		{ &job_type, take_job },
		{ NULL, NULL },
	};
	struct reenabling state = {
		.stage = stage,
		.options = options,
		.reports = TABLE_INIT(struct rerun_report),
		.tests = TABLE_INIT(struct rerun_test),
		.shares = TABLE_INIT(struct tries),
	};
	struct stage_reader reader = { .handlers = handlers, .context = &state };

	stage_watch(stage, watch_problem, &state);
	for (size_t i = 0; i < paths.count; i++)
		stage_read(stage, paths.items[i], &reader);
	if (!state.any_case && !options->allow_empty)
		missing_evidence_raise_no_tests(stage);
	job_ties_settle(&state.ties);
	if (failed_jobs_drop_explained(&state.failed_jobs, &state.ties))
		failed_jobs_raise(&state.failed_jobs, stage);
	stage_watch(stage, NULL, NULL);
	choose_reports(&state);
	write_reruns(&state);

	table_release(&state.reports);
	table_release(&state.tests);
	table_release(&state.shares);
	table_release(&state.rerun_jobs);
	job_ties_release(&state.ties);
	failed_jobs_release(&state.failed_jobs);
	buf_release(&state.key);
	arena_release(&state.memory);
}
