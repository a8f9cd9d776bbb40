#include "judge/judge.h"

#include "checkout/codeowners.h"
#include "judge/quarantine.h"
#include "judge/reruns.h"
#include "judge/retry_hints.h"
#include "judge/subtests.h"
#include "judge/test_records.h"
#include "render/terminal.h"
#include "stream/records_files.h"
#include "testid/identity.h"
#include "verdict/failed_jobs.h"
#include "verdict/missing_evidence.h"
#include "verdict/signature.h"

struct judge {
	struct stage *stage;
	const struct judge_options *options;
	struct tally tally;
	struct job_ties ties;
	struct failed_jobs failed_jobs;
	struct run_notes *notes;
	struct reruns reruns;
	bool has_present; /* A job, file or report is of the run being judged. */

	/* Each is NULL unless it is called for. */
	struct quarantine *quarantine;
	struct flake_stats *past;
	struct findings *findings;
	struct codeowners *owners;

	struct run_totals totals;
	struct retry_hints hints;

	/* Of the test in hand. */
	struct test_scratch scratch;
	struct sightings sightings;
	struct judgement judgement;
	struct test_record worst_subtest;
	struct buf signature;
	VECTOR(const char *) configs;
};

static void emit(struct judge *judge, const struct record_type *type, const void *record)
{
	stage_emit(judge->stage, type, record);
	if (judge->findings)
		findings_add(judge->findings, type, record);
}

static enum stage_use take_case(const void *record, void *context)
{
	const struct case_record *execution = record;
	struct judge *judge = context;

	tally_add(&judge->tally, execution);
	if (case_status_is_bad(execution->status) && !execution->past)
		reruns_add_failure(&judge->reruns, execution);
	return STAGE_CONSUME;
}

static enum stage_use take_unrun(const void *record, void *context)
{
	reruns_add_unrun(&((struct judge *)context)->reruns, record);
	return STAGE_PASS;
}

static enum stage_use take_attachment(const void *record, void *context)
{
	const struct attachment_record *attachment = record;
	struct judge *judge = context;
	struct buf id = BUF_INIT;

	if (!attachment->path || attachment->origin.past)
		return STAGE_PASS;
	identity_add(&id, &(struct case_record){ .name = attachment->name,
						 .classname = attachment->classname,
						 .file = attachment->file });
	try_log_add_unlisted_file(judge->tally.tries, buf_text(&id), attachment);
	buf_release(&id);
	return STAGE_PASS;
}

static enum stage_use take_found_file(const void *record, void *context)
{
	try_log_add_found_file(((struct judge *)context)->tally.tries, record);
	return STAGE_CONSUME;
}

static enum stage_use take_report(const void *record, void *context)
{
	const struct report_record *report = record;
	struct judge *judge = context;

	judge->has_present |= !report->origin.past;
	run_notes_add_report(judge->notes, report);
	job_ties_add_report(&judge->ties, report);
	reruns_add_report(&judge->reruns, report);
	if (judge->findings)
		findings_add(judge->findings, &report_type, report);
	return STAGE_PASS;
}

static enum stage_use take_coverage(const void *record, void *context)
{
	run_notes_add_coverage(((struct judge *)context)->notes, record);
	return STAGE_PASS;
}

static enum stage_use take_job(const void *record, void *context)
{
	struct judge *judge = context;

	judge->has_present |= !((const struct job_record *)record)->origin.past;
	job_ties_add_job(&judge->ties, record, true);
	return STAGE_PASS;
}

static enum stage_use take_earlier_job(const void *record, void *context)
{
	struct judge *judge = context;

	job_ties_add_job(&judge->ties, record, false);
	return STAGE_PASS;
}

static enum stage_use take_file(const void *record, void *context)
{
	struct judge *judge = context;

	judge->has_present |= !((const struct file_record *)record)->origin.past;
	return STAGE_PASS;
}

static enum stage_use take_artifact(const void *record, void *context)
{
	struct judge *judge = context;

	judge->has_present |= !((const struct artifact_record *)record)->origin.past;
	return STAGE_PASS;
}

static void watch_problem(const struct problem_record *problem, bool own, void *context)
{
	struct judge *judge = context;

	if (!own) {
		failed_jobs_note(&judge->failed_jobs, problem);
		run_notes_add_problem(judge->notes, problem);
	}
	if (missing_evidence_is_kind(problem))
		run_notes_doubt(judge->notes);
	if (judge->findings)
		findings_add_problem(problem, own, judge->findings);
}

static void tie_reports_to_jobs(struct judge *judge)
{
	if (judge->failed_jobs.left.count)
		failed_jobs_tie_failures(&judge->ties, &judge->tally, judge->options->rules);
	job_ties_settle(&judge->ties);
	if (failed_jobs_drop_explained(&judge->failed_jobs, &judge->ties))
		run_notes_doubt(judge->notes);
}

static bool has_tests(const struct tally *tally)
{
	for (size_t test = 0; test < tally->tests.count; test++)
		if (tally_executions(tally, test))
			return true;
	return false;
}

/* The input is there to fill a history: it has no run to judge, and no option asks about one. */
static bool is_backfill(const struct judge *judge)
{
	const struct judge_options *options = judge->options;

	return options->past.history.record && judge->tally.has_past && !judge->has_present &&
	       !options->fail_on && !options->allow_empty && !options->expected_path &&
	       !has_tests(&judge->tally);
}

static void check_evidence(struct judge *judge, const uint32_t *order)
{
	if (!judge->options->allow_empty && !has_tests(&judge->tally) && !is_backfill(judge))
		missing_evidence_raise_no_tests(judge->stage);
	tie_reports_to_jobs(judge);
	if (judge->options->expected_path)
		missing_evidence_check_expected(
			&judge->tally, judge->options->expected_path,
			judge->reruns.wanted & RERUNS_UNRUN ? &judge->reruns.ids : NULL,
			judge->stage);
	missing_evidence_check_overlap(&judge->tally, order, judge->stage);
}

/* Fills judge->sightings and judge->judgement too. */
static void find_fate(size_t test, struct test_record *record, void *context)
{
	struct judge *judge = context;

	executions_list(judge->tally.executions, judge->tally.tests.items[test].trail,
			&judge->sightings);
	verdict_judge(&judge->judgement, &judge->sightings, judge->options->rules);
	record->verdict = judge->judgement.verdict;
	record->quarantined =
		judge->quarantine &&
		quarantine_covers(judge->quarantine, test, &judge->judgement, &record->link);
	record->red = judge->judgement.red && !record->quarantined;
	if (record->red && judge->past)
		flake_stats_find_cause(judge->past, test, record);
	else if (record->red)
		record->cause = CAUSE_NEW;
}

static struct texts find_owners(struct judge *judge, const struct test_record *record)
{
	if (!judge->owners) {
		judge->owners = codeowners_open();
		if (codeowners_flaw(judge->owners))
			stage_warn(judge->stage, "bad-codeowners", NULL, "%s; no test has owners",
				   codeowners_flaw(judge->owners));
	}
	return codeowners_of_test(judge->owners, record);
}

static void describe_failure(struct judge *judge, size_t test, struct test_record *record)
{
	const struct judgement *judgement = &judge->judgement;
	const char *path;
	struct error err = ERROR_INIT;

	find_fate(test, record, judge);
	if (judge->findings && record->passed)
		retry_hints_add(&judge->hints, &judge->sightings, judgement, judge->options->rules,
				record->classname);
	if (!judge->tally.tests.items[test].failed_itself)
		subtests_share_fate(record, &judge->worst_subtest);
	judge->totals.counts.quarantined += judgement->red && record->quarantined;
	judge->configs.count = 0;
	for (size_t i = 0; i < judgement->faults.count; i++)
		if (*judgement->faults.items[i].config)
			*VECTOR_PUSH(judge->configs) = judgement->faults.items[i].config;
	record->configs = (struct texts){ judge->configs.items, judge->configs.count };
	for (size_t i = 0; (path = try_log_unlisted_path(judge->tally.tries, record->id, i)); i++)
		failure_texts_attach(judge->tally.failures, test, path);
	if (failure_texts_describe(judge->tally.failures, test, record, &err) < 0 ||
	    try_log_describe(judge->tally.tries, test, judge->tally.executions, record, &err) < 0)
		stage_warn(judge->stage, "unreadable-input", NULL, "%s: %s", record->id,
			   err.message);
	signature_make(&judge->signature, record);
	record->signature = buf_text_or_null(&judge->signature);
	record->owners = find_owners(judge, record);
	reruns_describe(&judge->reruns, judgement, record);
}

static void write_test(const uint32_t *order, size_t at, void *context)
{
	struct judge *judge = context;
	const struct tally_test *counted = &judge->tally.tests.items[order[at]];
	struct test_record record =
		test_records_describe(&judge->tally, order[at], &judge->scratch);

	if (counted->failed) {
		if (!counted->failed_itself)
			judge->worst_subtest =
				subtests_worst(&judge->tally, order, at, find_fate, judge);
		describe_failure(judge, order[at], &record);
		run_totals_add(&judge->totals, counted, &record);
	}
	if (judge->past)
		flake_stats_describe(judge->past, order[at], &record);
	emit(judge, &test_type, &record);
}

static void write_tests(struct judge *judge, const uint32_t *order)
{
	run_totals_add_sound(&judge->totals, &judge->tally);
	test_records_write(&(struct test_writing){ judge->stage, &judge->tally, judge->past, order,
						   write_test, judge });
}

static void write_change(const struct change_record *change, void *judge)
{
	emit(judge, &change_type, change);
}

static void write_recent_run(const struct recent_run_record *run, void *judge)
{
	emit(judge, &recent_run_type, run);
}

static void write_release(const struct release_record *release, void *judge)
{
	emit(judge, &release_type, release);
}

static void write_tie(const struct tie_record *tie, void *judge)
{
	try_log_add_tie(((struct judge *)judge)->tally.tries, tie);
	emit(judge, &tie_type, tie);
}

static void print_findings(struct judge *judge)
{
	struct buf *hints = &judge->findings->hints, text = BUF_INIT;

	retry_hints_write(&judge->hints, hints);
	findings_finish(judge->findings, &(struct origin){ 0 });
	terminal_render(judge->findings, &text);
	stage_print(judge->stage, &text);
	buf_release(&text);
}

static void print_ids(struct judge *judge)
{
	struct buf text = BUF_INIT;

	reruns_write(&judge->reruns, &text);
	stage_print(judge->stage, &text);
	buf_release(&text);
}

static void write_summary(struct judge *judge)
{
	struct summary_record summary =
		run_totals_summary(&judge->totals, !stage_errors(judge->stage));

	summary.past_runs = judge->past ? flake_stats_run_count(judge->past) : 0;
	summary.base_branch = summary.past_runs ? judge->options->past.base_branch : NULL;
	emit(judge, &summary_type, &summary);
	if (judge->findings)
		print_findings(judge);
	if (judge->reruns.wanted)
		print_ids(judge);
}

static void write_outcome(struct judge *judge, const uint32_t *order)
{
	job_ties_each(&judge->ties, write_tie, judge);
	if (judge->past)
		flake_stats_each_recent_run(judge->past, write_recent_run, judge);
	write_tests(judge, order);
	/* One failed test ordinarily cancels the rest of its matrix, so the warnings are enough. */
	if (!run_totals_red_trips_gate(&judge->totals))
		failed_jobs_raise(&judge->failed_jobs, judge->stage);
	if (judge->past)
		flake_stats_each_change(judge->past, write_change, judge);
	if (judge->quarantine)
		quarantine_review(judge->quarantine, order, judge->past, write_release, judge);
	write_summary(judge);
	run_totals_check_gates(&judge->totals, judge->stage);
}

static void judge_release(struct judge *judge)
{
	stage_watch(judge->stage, NULL, NULL);
	quarantine_free(judge->quarantine);
	codeowners_free(judge->owners);
	flake_stats_free(judge->past);
	run_notes_free(judge->notes);
	retry_hints_release(&judge->hints);
	tally_release(&judge->tally);
	reruns_release(&judge->reruns);
	job_ties_release(&judge->ties);
	failed_jobs_release(&judge->failed_jobs);
	if (judge->findings)
		findings_release(judge->findings);
	free(judge->sightings.items);
	free(judge->judgement.faults.items);
	test_scratch_release(&judge->scratch);
	buf_release(&judge->signature);
	free(judge->configs.items);
}

static void read_input(struct judge *judge, struct texts paths)
{
	static const struct stage_handler handlers[] = {
		{ &case_type, take_case },
		{ &report_type, take_report },
		{ &unrun_type, take_unrun },
		{ &attachment_type, take_attachment },
		{ &found_file_type, take_found_file },
		{ &coverage_summary_type, take_coverage },
		{ &job_type, take_job },
		{ &earlier_job_type, take_earlier_job },
		{ &file_type, take_file },
		{ &artifact_type, take_artifact },
		{ NULL, NULL },
	};
	struct stage_reader reader = { .handlers = handlers, .context = judge };

	for (size_t i = 0; i < paths.count; i++)
		stage_read(judge->stage, paths.items[i], &reader);
}

void judge_run(struct stage *stage, struct texts paths, const struct judge_options *options)
{
	struct judge judge = { .stage = stage, .options = options, .notes = run_notes_new() };
	struct findings findings = { 0 };
	uint32_t *order;

	tally_init(&judge.tally);
	judge.totals.fail_on = options->fail_on;
	judge.reruns.wanted = options->ids;
	if (stage_is_text(stage) && !options->ids)
		judge.findings = &findings;
	stage_watch(stage, watch_problem, &judge);
	read_input(&judge, paths);

	/* This comes before the history adds its own names to the test index. */
	order = test_index_sorted(judge.tally.index);
	if (options->quarantine_path || options->issues_path)
		judge.quarantine = quarantine_new(options->quarantine_path, options->issues_path,
						  &judge.tally, stage);
	check_evidence(&judge, order);
	if (stage_errors(stage) || !has_tests(&judge.tally))
		run_notes_doubt(judge.notes);
	if (options->past.history.path || judge.tally.has_past)
		judge.past = flake_stats_new(&options->past, &judge.tally, judge.notes,
					     options->rules, stage);

	if (is_backfill(&judge) && !stage_errors(stage))
		stage_warn(stage, "nothing-judged", NULL,
			   "the input holds only earlier runs; they are recorded in %s, and there "
			   "is no verdict",
			   options->past.history.path);
	else
		write_outcome(&judge, order);
	free(order);
	judge_release(&judge);
}
