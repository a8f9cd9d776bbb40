/* Judges a run: takes its records, then writes the tests, the summary and the gates. */
#ifndef JUDGE_JUDGE_H
#define JUDGE_JUDGE_H

#include "history/flake_stats.h"

/* In the order of JUDGE_GATE_WORDS. */
enum judge_gate { GATE_RED = 1 << 0, GATE_FLAKY = 1 << 1, GATE_NEW = 1 << 2 };
#define JUDGE_GATE_WORDS "red|flaky|new"

struct judge_options {
	struct verdict_rules rules;
	unsigned fail_on;
	unsigned ids; /* An enum reruns_list, to print in place of the report. */
	bool allow_empty;
	const char *expected_path, *quarantine_path, *issues_path;
	struct flake_stats_options past;
};

/* Reads the streams at paths and writes the outcome to stage. */
void judge_run(struct stage *stage, struct texts paths, const struct judge_options *options);

#endif
