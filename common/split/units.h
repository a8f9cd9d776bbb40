/* The tests of a list, weighed and gathered into the units that a split keeps whole. */
#ifndef SPLIT_UNITS_H
#define SPLIT_UNITS_H

#include "base/table.h"

/* In the order of SPLIT_BY_WORDS. */
enum split_by { SPLIT_BY_TEST = 1, SPLIT_BY_CLASS, SPLIT_BY_FILE };
#define SPLIT_BY_WORDS "test|class|file"

/* Recorded times by node id, with the xdist groups that their keys name. */
struct split_times {
	struct table by_id;
	struct arena memory;
};

void split_times_init(struct split_times *times);
void split_times_release(struct split_times *times);

/* The take() of a struct duration_sink whose context is a struct split_times. */
void split_times_add(const char *id, double seconds, void *context);

struct split_test {
	const char *id;
	size_t unit;
	bool estimated; /* It has no recorded time. */
	bool is_new;
	double risk;
};

struct split_units {
	enum split_by by;
	struct split_test *tests; /* In the order of the list. */
	size_t test_count, estimated_count;
	/* The units' times, each above 0, longest first. They do not depend on the list's order. */
	int64_t *micros;
	size_t count;
};

/* ids must outlive units. */
void split_units_init(struct split_units *units, const struct table *ids,
		      const struct split_times *times, enum split_by by);

/* Puts the tests in the order of their units' highest risks. Ties keep the order that they had. */
void split_units_order_by_risk(struct split_units *units);

void split_units_release(struct split_units *units);

#endif
