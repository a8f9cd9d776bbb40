/* Reads reports side by side, and writes their records in the order in which they came. */
#ifndef REPORT_MERGE_H
#define REPORT_MERGE_H

#include <regex.h>

#include "shards/expected_reports.h"
#include "unpack/input.h"

struct merge_options {
	const char *xml;  /* The merged JUnit file to write, or NULL. */
	const char *root; /* The checkout. */
	const char *config;
	const regex_t *config_from;
	struct origin origin; /* For files that do not know theirs. */
	struct report_demands demands;
	bool drops_output; /* What tests printed is left out of the records and the XML. */
	int64_t jobs;
	/* Is shown each report, one at a time; may be NULL. */
	void (*show)(const struct report_record *report, void *context);
	void *show_context;
};

struct merge;

/* options must outlive the merge, which watches the stage's problems. */
struct merge *merge_new(struct stage *stage, const struct merge_options *options);

/* These three suit struct inputs_sink, with the merge as their context. */
enum stage_use merge_take_file(struct input *input, void *context);
extern const struct stage_handler merge_handlers[];
void merge_settle(void *context);

/* Checks that nothing is missing, writes the merged file, and frees the merge. */
void merge_finish(struct merge *merge);

#endif
