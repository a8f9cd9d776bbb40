/* What one line of TAP says, and what the YAML under a test point adds. */
#ifndef REPORT_FORMATS_TAP_LINE_H
#define REPORT_FORMATS_TAP_LINE_H

#include "report/case_builder.h"

enum tap_kind { TAP_OTHER, TAP_VERSION, TAP_PLAN, TAP_POINT, TAP_BAIL_OUT, TAP_COMMENT };

struct tap_line {
	enum tap_kind kind;
	size_t indent;	  /* In columns. */
	const char *text; /* After the indentation. */
	const char *rest; /* After the keyword and the number. */
	bool ok;
	struct maybe_int number; /* A point's, or the count that a plan promises. */
};

/* text ends at a NUL or a newline. */
struct tap_line tap_line_parse(const char *text);

/* Gives builder the name, status, reason and time of a test point. */
void tap_line_describe(const struct tap_line *line, struct case_builder *builder);

/* Reads a YAML block without parsing it: only keys at its left edge count. Start zeroed. */
struct tap_yaml {
	size_t indent;
	enum case_builder_text sink; /* For the lines under the last key. */
	/* What Node's runner adds. */
	bool is_suite, is_process, sums_up, killed;
	const char *location;
};

void tap_yaml_take(struct tap_yaml *yaml, const struct tap_line *line,
		   struct case_builder *builder);

#endif
