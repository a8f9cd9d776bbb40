/* The roll of the reports that arrived, checked against those that should have. */
#ifndef SHARDS_EXPECTED_REPORTS_H
#define SHARDS_EXPECTED_REPORTS_H

#include "stream/records_reports.h"
#include "stream/stage.h"

struct roll_demands {
	bool partial;	      /* Shards may be missing. */
	struct texts configs; /* Each is "GLOB=N". */
	int64_t reports;
};

/* Is text of the form "GLOB=N"? */
bool roll_demand_is_valid(const char *text);

struct roll;

struct roll *roll_new(void);
void roll_free(struct roll *roll);

void roll_add(struct roll *roll, const struct report_record *report);

/* Raises a problem for whatever is missing. */
void roll_check(const struct roll *roll, const struct roll_demands *demands, struct stage *stage);

#endif
