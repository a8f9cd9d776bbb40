/*
 * What a stream says about a run, gathered and put in the order in which people want to read it.
 * The summary, the annotations, the outputs, the terminal's text and the page all come from here.
 */
#ifndef RENDER_FINDINGS_H
#define RENDER_FINDINGS_H

#include "base/table.h"
#include "render/head_lines.h"
#include "render/problem_groups.h"
#include "render/totals.h"
#include "stream/records_coverage.h"
#include "stream/records_durations.h"
#include "stream/records_verdicts.h"
#include "stream/stage.h"

/* A smaller change would be shown as 0.0. */
#define LEAST_COVERAGE_CHANGE 0.05

/* What a test means for the reader, most pressing first. The first three are red. */
enum standing {
	STANDING_NEW,
	STANDING_KNOWN_FLAKE,
	STANDING_BROKEN_ON_BASE,
	STANDING_FLAKY,
	STANDING_QUARANTINED,
	STANDING_FLAKY_BEFORE, /* Fine in this run; kept only with keep_all. */
	STANDING_COUNT,
};

struct test_list {
	const struct test_record **items;
	size_t count, room;
};

/* New failures that seem to have one cause. The first of them shows it best. */
struct failure_group {
	const struct test_record *const *tests;
	size_t count;
};

/* The little that is kept of a test that passed or was skipped. */
struct quiet_test {
	const char *id, *file, *message;
	int64_t line;
	struct maybe_real seconds; /* Of one execution. */
	uint32_t kind;		   /* Its entry in quiet_kinds. */
};

struct change_list {
	const struct change_record **items;
	size_t count, room;
};

struct problem_list {
	const struct problem_record **items;
	size_t count, room;
};

/* Set the options and leave the rest zero; read with findings_reader(); then call
 * findings_finish(). */
struct findings {
	const char *title;    /* Tells this report from a run's others; may be NULL. */
	const char *page_url; /* Where the page was uploaded; may be NULL. */
	bool coverage_only;   /* No summary record is needed. */
	bool keep_all;	  /* Keep every test and source file, not only those that need a look. */
	struct buf hints; /* Trusted lines of advice for the terminal. */

	struct origin origin;
	struct head_lines head; /* The caller's to fill and release, after findings_finish(). */
	struct summary_record summary; /* The sum of all that were read, and the final result. */
	int64_t summaries;
	bool told_incomplete; /* One of them was not complete. */
	struct problem_list errors, warnings;
	struct problem_groups error_groups;
	struct problem_groups warning_groups[FIGURES]; /* Only by figures that are shown. */
	bool any_red_counts; /* A summary with red tests did not ask to fail on new ones alone. */
	bool nothing_new;    /* Tests are red, but none of them fails the step. */
	bool excused;	     /* Some warning would be an error but for --best-effort. */
	VECTOR(const struct gate_record *) gates;

	struct test_list tests[STANDING_COUNT];
	size_t red_flaky;		     /* Red tests that also passed. */
	VECTOR(struct failure_group) groups; /* Crashes first, then the largest. */
	VECTOR(struct quiet_test) quiet;
	struct table quiet_kinds; /* What many share, in JSON: verdict, ran_in and skips. */
	VECTOR(const struct recent_run_record *) recent_runs; /* With keep_all. */
	int64_t traces_dropped;

	VECTOR(const struct rerun_record *) reenabled;
	int64_t still_disabled;
	VECTOR(const struct release_record *) releases;
	struct change_list added, removed;
	VECTOR(const struct slow_record *) slower; /* The most time lost first. */
	size_t slower_tests;			   /* The distinct ones among them. */

	const struct coverage_summary_record *coverage;	 /* NULL if there is none. */
	VECTOR(const struct coverage_record *) files;	 /* With keep_all; by path. */
	VECTOR(const struct coverage_record *) untested; /* With changed lines that never ran. */
	VECTOR(const struct coverage_record *) lost;  /* With untouched lines that run no more. */
	VECTOR(const struct coverage_record *) moved; /* Since the base; the worst fall first. */

	struct totals totals;
	struct totals earlier_totals; /* Of the reports that a later attempt replaced. */

	struct arena memory;
	struct table traced_signatures;
	size_t trace_bytes, try_bytes;
	struct buf kind;
};

/* Fills findings and passes every record on. */
struct stage_reader findings_reader(struct findings *findings);

/* Takes a record that the tool itself made. */
void findings_add(struct findings *findings, const struct record_type *type, const void *record);

/* For stage_watch(); context is the findings. */
void findings_add_problem(const struct problem_record *problem, bool own, void *context);

/* Sorts, groups and settles the result. What the records leave unknown of the run is fallback's. */
void findings_finish(struct findings *findings, const struct origin *fallback);

/* Without a past, nothing shows that a failure is new. */
bool findings_have_past(const struct findings *findings);

void findings_release(struct findings *findings);

/* A file's percentage of covered lines, and that less the base's. Each is 0 if it is unknown. */
double coverage_percent(const struct coverage_record *file);
double coverage_change(const struct coverage_record *file);

#endif
