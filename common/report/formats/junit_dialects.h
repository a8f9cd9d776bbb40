/* What a JUnit case means, where its producer says that only by a name or a message of its own. */
#ifndef REPORT_FORMATS_JUNIT_DIALECTS_H
#define REPORT_FORMATS_JUNIT_DIALECTS_H

#include "base/table.h"
#include "parse/xml.h"
#include "report/report.h"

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

/* Tells report if the case shows that the run did not finish. */
void junit_dialect_check_finished(const struct case_record *record, bool is_playwright,
				  struct report *report);

/* The failures that a comment under the root counts, as node:test writes its totals. */
int64_t junit_dialect_claimed_in_comment(const char *comment);

/* What shows that a suite stopped early, though its cases read as passed. All zeros is ready. */
struct junit_signs {
	bool is_vitest; /* A suite takes this from the one around it. */
	bool is_untimed, is_bats;
	int64_t untimed_passes;
	char line[80]; /* The start of the line of text that is being read. */
	size_t line_len;
	int64_t executed, expected;
};

void junit_signs_take_header(struct junit_signs *signs, const struct xml_element *element);
void junit_signs_take_text(struct junit_signs *signs, const char *data, size_t len);
void junit_signs_take_case(struct junit_signs *signs, const struct case_record *record);

/* At the suite's end, tells report if it did not finish. */
void junit_signs_check(const struct junit_signs *signs, const char *suite, struct report *report);

#endif
