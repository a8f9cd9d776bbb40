/* When a longer time is a regression. The defaults are MaxText's. */
#ifndef TIMING_RULES_H
#define TIMING_RULES_H

#include "base/error.h"
#include "timing/flavors.h"

struct marker_rule {
	char *marker;
	double increase;
};

/* The lists hold what users add to the defaults. */
struct slow_rules {
	struct maybe_real ratio, increase;
	struct maybe_real total_ratio, total_increase;
	VECTOR(struct marker_rule) markers;
	struct texts exempt_configs, exempt_totals, exempt_tests, exempt_new;
	bool no_default_exemptions;
};

void slow_rules_init(struct slow_rules *rules);
void slow_rules_release(struct slow_rules *rules);

/* Takes "MARKER=SECONDS": the increase that a test with that marker must pass. */
int slow_rules_add_marker(struct slow_rules *rules, const char *text, struct error *err);

bool slow_test_regressed(const struct slow_rules *rules, const struct case_record *execution,
			 double before);
bool slow_total_regressed(const struct slow_rules *rules, double now, double before);

/* Is nothing of the flavor compared? Patterns match its name, in either case. */
bool slow_exempts_config(const struct slow_rules *rules, const struct flavor *flavor);

/* Is its total neither compared nor published? */
bool slow_exempts_total(const struct slow_rules *rules, const struct flavor *flavor);

/* Does a regression of the test with this id trip no gate? */
bool slow_exempts_test(const struct slow_rules *rules, const struct case_record *execution,
		       const char *id);

/* Does the test stay out of its flavor's total while the baseline lacks it? */
bool slow_exempts_new(const struct slow_rules *rules, const struct case_record *execution);

#endif
