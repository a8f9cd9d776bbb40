/* The reading of one file, on any thread: a format's executions become records and JUnit XML. */
#ifndef REPORT_REPORT_PRIVATE_H
#define REPORT_REPORT_PRIVATE_H

#include "checkout/failure_location.h"
#include "report/copies.h"
#include "report/crash/folder_index.h"
#include "report/format.h"
#include "report/junit_writer.h"
#include "report/saved_files.h"
#include "stream/records_stream.h"

/* What all readings share. */
struct reading_settings {
	const char *root; /* The checkout, normalized. */
	struct failure_locator *locator;
	struct folder_index *evidence; /* NULL until there is some. */
	bool wants_records, wants_xml;
	bool drops_output;
	bool config_is_open; /* See struct junit_writer. */
};

/* What a reading has made and its owner has not yet taken. */
struct reading_output {
	struct buf records;
	struct junit_writer xml;
	/* The report records that are in records too, and the problems that are not. */
	VECTOR(const struct report_record *) reports;
	VECTOR(const struct problem_record *) problems;
	VECTOR(const char *) reasons; /* For each error so far, why the report is incomplete. */
	VECTOR(struct wanted_file) attachments; /* Of its bad executions. */
	bool any_failed;			/* Some execution was bad and not retried. */
};

/* Is given a cleaned execution, with the number and the properties of its batch. */
typedef void reading_divert_fn(struct execution *execution, int64_t batch,
			       struct property_rows properties, void *context);

struct reading_request {
	const struct reading_settings *settings;
	const char *name;    /* What messages call the file. */
	const char *archive; /* The path that records give, if the file is not on disk. */
	/* What is known before reading: all but the counts. Suite marks may override it. */
	const struct report_record *known;
	bool config_is_fixed;
	bool is_second; /* The file has been read before, and only the evidence is to see it. */
	reading_divert_fn
		*divert; /* May be NULL; else executions go there, and not to the output. */
	/* At most one is set: where its executions are noted, or what it may be a copy of. */
	struct original *original;
	struct originals *originals;
	/* Called when output has grown large, to take its records and XML away. */
	void (*make_room)(struct reading_output *output, void *context);
	void *context;
};

/* request must outlive the report. */
struct report *report_new(const struct reading_request *request);
void report_free(struct report *report);

/* Writes a record for each attachment of a test whose case is elsewhere, or nowhere. */
void report_add_attachments(struct report *report, const struct case_record *test);

/* What has been made so far. It lives as long as report. */
struct reading_output *report_output(struct report *report);

/* Ends the report. damage is why its reader failed, or NULL. The output lives as long as report. */
struct reading_output *report_finish(struct report *report, const char *damage);

#endif
