/*
 * What a JUnit suite may say of its own cases, through the properties of report/junit_marks.h.
 * A file that merge-junit --xml wrote holds many reports this way.
 */
#ifndef REPORT_SUITE_MARKS_H
#define REPORT_SUITE_MARKS_H

#include "report/report.h"

/* What is unknown here is taken from the file's name and origin. */
struct suite_marks {
	bool marked; /* Some mark is set. */
	const char *config, *plan, *runner, *ran_at, *token;
	const char *test_runner, *test_folder, *test_target;
	int64_t shard, shards;
	struct origin origin;

	int64_t batch; /* Its number within the report. */
	const char *folder, *shard_folder, *shard_set;
	const char *package; /* From the suite's attribute. */
	struct property_rows properties;
};

/* Takes note of a property if it is a mark of a suite's scope. value must outlive scope. */
bool suite_marks_take_mark(struct suite_marks *scope, const char *name, const char *value);

/* The executions that follow lie in scope. The report copies what it keeps. */
void report_enter(struct report *report, const struct suite_marks *scope);

/* Notes a test that the report lists as never run. */
void report_add_unrun(struct report *report, const char *id);

/* Warns of that, once for a report. */
void report_note_lost_coverage(struct report *report, const char *how);

/* Output that a suite captured outside its cases; for --xml alone. */
void report_add_suite_output(struct report *report, const char *suite, const char *out,
			     const char *err);

#endif
