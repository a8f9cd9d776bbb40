/* What shows that a JUnit suite stopped early, though its cases read as passed. */
#ifndef REPORT_FORMATS_JUNIT_SIGNS_H
#define REPORT_FORMATS_JUNIT_SIGNS_H

#include "parse/xml.h"
#include "report/report.h"

/* All zeros is ready. */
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
