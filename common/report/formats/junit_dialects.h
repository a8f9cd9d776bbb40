/* What a JUnit suite or case means, where its producer says that only by habits of its own. */
#ifndef REPORT_FORMATS_JUNIT_DIALECTS_H
#define REPORT_FORMATS_JUNIT_DIALECTS_H

#include "base/table.h"
#include "parse/xml.h"
#include "report/case_builder.h"

/* What a case takes from the suite around it. */
struct junit_context {
	const char *suite, *file;
	bool is_pytest;
	bool maybe_pytest; /* Renamed, but with the attributes that pytest gives a suite. */
	bool is_playwright;
	bool maybe_node; /* The root has no attribute. */
	bool has_clock;	 /* The root has a date that is not the epoch's. */
	const char *project;
	const char
		*suite_path; /* In a report of node:test, the names of all the suites around it. */
	bool counts_flakes;  /* Its header does, as Flank's, and not among the failures. */
};

/* Note which producer a <testsuites> or a <testsuite> shows. own keeps the strings. */
void junit_dialect_take_root(struct junit_context *context, const struct xml_element *root);
void junit_dialect_take_suite(struct junit_context *context, const struct xml_element *suite,
			      struct case_builder *own);

/* Are a suite's properties those of the JVM, which are long and may hold secrets? */
bool junit_dialect_dumps_jvm(struct property_rows properties);

/* Is the file of this suite also that of the suites after it? */
bool junit_dialect_names_file_of_siblings(const struct junit_context *context);

/* Corrects the class and the line of a case, given whether its attributes had a line. */
void junit_dialect_correct_names(struct case_record *record, const struct junit_context *context,
				 bool has_line);

/* Is this the <testcase> of a test that never started, though nothing calls it skipped? */
bool junit_dialect_never_started(const struct xml_element *element,
				 const struct junit_context *context);

/* Does this <skipped> say that the failure beside it is allowed? */
bool junit_dialect_allows_failure(const struct xml_element *skipped);

/* Is this <error> only a remark on a test that passed? */
bool junit_dialect_is_remark(const struct xml_element *error);

/*
 * Corrects a bad case: marks one that stands for a hook, a load error or an unhandled error, and
 * one that crashed or failed only through its subtests. groups are those of the suite's earlier
 * cases.
 */
void junit_dialect_correct(struct case_record *record, const struct table *groups);

/* Adds the groups that a case's name shows it to be in. */
void junit_dialect_note_groups(const struct case_record *record, struct table *groups);

/* Tells report if a case that did not pass shows that the run did not finish. */
void junit_dialect_check_finished(const struct case_record *record, bool is_playwright,
				  struct report *report);

/* The failures that a comment under the root counts, as node:test writes its totals. */
int64_t junit_dialect_claimed_in_comment(const char *comment);

#endif
