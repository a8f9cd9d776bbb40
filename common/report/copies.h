/*
 * One run that is reported twice, as JUnit and in its runner's own format. The JUnit file stands,
 * so that tests keep their ids, and the other adds what that lacks: tries, errors and unrun tests.
 */
#ifndef REPORT_COPIES_H
#define REPORT_COPIES_H

#include "base/table.h"
#include "report/format.h"

/* The executions of a JUnit file that may have a copy. */
struct original {
	const struct report_format *format; /* That of its copy. */
	const struct report_record *report;
	const char *source; /* Its artifact or archive, or "". */
	struct table tests;
	bool has_error_outside;
	struct arena memory;
};

struct originals {
	struct original **items;
	size_t count, room;
};

struct original *original_new(const struct report_format *format,
			      const struct report_record *report, const char *source);
void original_free(struct original *original);

void original_add(struct original *original, const struct case_record *execution);

/* Are they of one artifact or archive or, if they are loose, of one folder? */
bool reports_are_near(const struct report_record *one, const char *its_source,
		      const struct report_record *other, const char *source);

/* Replaces out with those of all that a report may be a copy of: its folder's, else its source's.
 */
void originals_choose(struct originals *out, const struct originals *all,
		      const struct report_record *report, const char *source);

/*
 * Tells whether an original has this execution, each of which it has once. If it has only the
 * test, execution becomes one more of that test.
 */
bool originals_take(struct originals *originals, struct case_record *execution);

#endif
