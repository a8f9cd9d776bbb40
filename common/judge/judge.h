/* Judges a run: takes its records, then writes the tests, the summary and the gates. */
#ifndef JUDGE_JUDGE_H
#define JUDGE_JUDGE_H

#include "history/flake_stats.h"
#include "judge/run_totals.h"

struct judge_options {
	struct verdict_rules rules;
	unsigned fail_on; /* An enum run_totals_gate. */
	unsigned ids;	  /* An enum reruns_list, to print in place of the report. */
	bool allow_empty;
	const char *expected_path, *quarantine_path, *issues_path;
	struct flake_stats_options past;
};

/* Reads the streams at paths and writes the outcome to stage. */
void judge_run(struct stage *stage, struct texts paths, const struct judge_options *options);

#endif
