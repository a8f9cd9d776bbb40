/* Writes executions as the <testsuite> elements of a JUnit file that reads back the same. */
#ifndef REPORT_JUNIT_WRITER_H
#define REPORT_JUNIT_WRITER_H

#include "base/table.h"
#include "report/report.h"

struct junit_totals {
	int64_t tests, failures, errors, skipped, micros;
};

void junit_totals_add(struct junit_totals *sum, const struct junit_totals *more);

/* Adds the attributes of a header. */
void junit_totals_write(struct buf *out, const struct junit_totals *totals);

/* All zeros is ready. */
struct junit_writer {
	/* Whole suite elements and their totals. The owner takes them away whenever it likes. */
	struct buf done;
	struct junit_totals done_totals;

	/* A report with no configuration gets no mark, and so takes one from where it is found. */
	bool config_is_open;

	bool begun, wrote_element;
	struct buf properties; /* Of the batch. */
	struct buf suite;      /* The name of the open element. */
	struct buf body;
	struct junit_totals totals;
	struct table tries; /* Packed, by identity, until the execution that followed them. */
	size_t tries_bytes;
	struct buf key;
};

void junit_writer_release(struct junit_writer *writer);

/* Ends the batch before, and starts one of report with that name and those suite properties. */
void junit_writer_begin(struct junit_writer *writer, const struct report_record *report,
			const char *batch, struct property_rows properties);

/* Gives the batch just begun the folder of its cases, which may be NULL. */
void junit_writer_mark_folder(struct junit_writer *writer, const char *folder);

void junit_writer_add(struct junit_writer *writer, const struct execution *execution);

void junit_writer_add_output(struct junit_writer *writer, const char *suite, const char *out,
			     const char *err);

/* Ends the batch; one with no execution leaves an empty suite. */
void junit_writer_end(struct junit_writer *writer);

/* Adds one <property> line at a suite's indentation. */
void junit_add_suite_property(struct buf *out, const char *name, const char *value);

#endif
