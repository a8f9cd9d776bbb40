/* The reports that arrived, checked against those that should have. */
#ifndef SHARDS_EXPECTED_REPORTS_H
#define SHARDS_EXPECTED_REPORTS_H

#include "stream/records_reports.h"
#include "stream/stage.h"

struct report_demands {
	bool partial;	      /* Shards may be missing. */
	struct texts configs; /* Each is "GLOB=N". */
	int64_t reports;
};

/* Is text of the form "GLOB=N"? */
bool report_demand_is_valid(const char *text);

struct expected_reports;

struct expected_reports *expected_reports_new(void);
void expected_reports_free(struct expected_reports *expected);

void expected_reports_add(struct expected_reports *expected, const struct report_record *report);

/* Raises a problem for whatever is missing. */
void expected_reports_check(const struct expected_reports *expected,
			    const struct report_demands *demands, struct stage *stage);

#endif
