/* Judges merged coverage: says what it lacks, and holds it to the least that was asked for. */
#ifndef COVERAGE_ANSWERS_GATES_H
#define COVERAGE_ANSWERS_GATES_H

#include "coverage/gather.h"
#include "stream/records_coverage.h"
#include "stream/stage.h"

enum cov_gate_kind { COV_GATE_TOTAL, COV_GATE_DIFF, COV_GATE_DROP, COV_GATE_KINDS };

/* Before the glob of a gate that is for configurations, and not for components. */
#define COV_CONFIG_SCOPE "config:"

struct cov_gates {
	/* Each is NUMBER or GLOB=NUMBER. Of those that speak of one figure, the last counts. */
	struct texts asked[COV_GATE_KINDS];
	bool on_unmeasured; /* No changed source file may be unknown to every report. */
	bool allow_empty;   /* Without a gate, no data at all is no problem. */
};

/* Fails for a gate that is no such text, or that speaks of none of the components (NAME=GLOB). */
int cov_gates_check(const struct cov_gates *gates, struct texts components, struct error *err);

bool cov_gates_any(const struct cov_gates *gates);
bool cov_gates_need_diff(const struct cov_gates *gates);
bool cov_gates_need_configs(const struct cov_gates *gates);

/* Raises no-coverage and no-percentage. A gate that has no figure to judge is an error. */
void cov_judge(const struct cov_gates *gates, const struct cov_gathered *gathered,
	       const struct coverage_summary_record *summary, struct stage *stage);

#endif
