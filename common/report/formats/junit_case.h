/* Reads one <testcase> of a JUnit report, in any dialect. */
#ifndef REPORT_FORMATS_JUNIT_CASE_H
#define REPORT_FORMATS_JUNIT_CASE_H

#include "report/formats/junit_dialects.h"

/* All zeros is ready. */
struct junit_case {
	struct case_builder builder;
	struct buf attributes;		/* Those of the <testcase>, which hold its names. */
	struct case_builder failed_try; /* The one that is open, as <flakyFailure> or the like. */
	bool in_try, has_tries;
	bool nameless;
	bool passed_at_last; /* Its failures are those of earlier tries. */
	bool may_fail;
	bool explains_claim;  /* It has an element that a header counts as a failure or an error. */
	struct table groups;  /* See junit_dialects.h. A new suite releases it. */
	const char *property; /* The name of an open <property> whose value is its text. */
	struct buf property_text;
};

void junit_case_release(struct junit_case *reading);

void junit_case_begin(struct junit_case *reading, const struct xml_element *element,
		      const struct junit_context *context);

/* Begins a synthetic case instead, with the <error> or <failure> that stands outside any. */
void junit_case_begin_stray(struct junit_case *reading, const struct xml_element *element,
			    const struct junit_context *context);

/* For what is inside the case; level is 1 for a child. */
void junit_case_open(struct junit_case *reading, const struct xml_element *element, size_t level);
void junit_case_text(struct junit_case *reading, const char *data, size_t len);

/* Gives the failed try that this element ends, or NULL. */
const struct execution *junit_case_close(struct junit_case *reading, size_t level);

/* Gives the case's execution, valid until the next case begins, or NULL if it is none. */
const struct execution *junit_case_end(struct junit_case *reading, bool keep_output);

/* After that, tells report if the case shows that the run did not finish. */
void junit_case_check_finished(const struct junit_case *reading,
			       const struct junit_context *context, struct report *report);

#endif
