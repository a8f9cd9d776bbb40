/* The folder that --out names: its reports, and the note on what they are of. */
#ifndef COVERAGE_EXPORT_H
#define COVERAGE_EXPORT_H

#include "coverage/gather.h"

/* In the order of the bits of cov_export_options.formats. */
#define COV_EXPORT_FORMATS "json|lcov|cobertura"

#define COV_JSON_NAME "coverage.json"

struct cov_export_options {
	const char *folder;
	unsigned formats;  /* JSON is written whether or not its bit is set. */
	const char *sha;   /* NULL to take it from the input, the workflow or git. */
	struct texts meta; /* Each is KEY=VALUE. */
};

/*
 * Replaces the export in the folder, and raises what goes wrong. Tells whether the folder now holds
 * this run's report. After a failure to write, it holds the earlier export as it was.
 */
bool cov_export(const struct cov_export_options *options, const struct cov_gathered *gathered,
		struct stage *stage);

#endif
