/* Reads the coverage among a tool's input files side by side, and raises what is wrong with it. */
#ifndef COVERAGE_GATHER_H
#define COVERAGE_GATHER_H

#include "coverage/configs.h"
#include "coverage/export_meta.h"
#include "stream/records_files.h"
#include "stream/stage.h"
#include "unpack/input.h"

struct cov_gather_options {
	const char *python; /* The interpreter that analyses coverage.py's data files, or NULL. */
	const char *out;    /* An earlier export in this folder is read only if it is named. */
	struct texts gaps;  /* What the user says is not measured. */
	int64_t jobs;
	bool partial; /* Do not look for missing shards. */
	bool by_config;
};

/* Ends the name of an input that made way for an export. Such a file is read only if it is named.
 */
#define COV_KEPT_SUFFIX ".input"

/* A file of coverage. Its strings live as long as the gathering. */
struct cov_shard {
	const char *name; /* For people. */
	const char *path;
	const char *format; /* NULL if nothing could be read from it. */
	bool troubled;
};

struct cov_gathered {
	struct cov_result result;
	const struct cov_shard *shards; /* By name. */
	size_t shard_count;
	const char *sha; /* The commit that the files' records name, or NULL. */
	const struct cov_export_meta *meta;
	const struct cov_config *configs; /* With by_config; by name. */
	size_t config_count;
	struct texts gaps; /* Those of the options, then those of the exports that were read. */
};

struct cov_gather;

/* Borrows all three, and watches the stage until it is finished. */
struct cov_gather *cov_gather_new(struct stage *stage, const struct cov_paths *paths,
				  const struct cov_gather_options *options);
void cov_gather_free(struct cov_gather *gather);

/* For struct file_reader: is it unread coverage, or does it lie beside coverage? */
bool cov_goes_with_coverage(const struct file_head *head);

/* For struct inputs_sink, with the gathering as its context. It writes nothing to the stage. */
enum stage_use cov_gather_take(struct input *input, void *context);

/* Call it once. What it gives lives as long as the gathering. */
struct cov_gathered cov_gather_finish(struct cov_gather *gather);

#endif
