/*
 * Crash evidence: the test folders met so far. A report's case takes its test's folder as it is
 * read, and the folders that none took become cases at the end.
 */
#ifndef REPORT_CRASH_FOLDER_INDEX_H
#define REPORT_CRASH_FOLDER_INDEX_H

#include "base/table.h"
#include "checkout/failure_location.h"
#include "report/case_builder.h"

/* So many folders of one name and run are compared with a case; the rest match none. */
#define FOLDER_INDEX_MAX_NAMESAKES 1024

struct folder_index;

struct folder_index *folder_index_new(void);
void folder_index_free(struct folder_index *evidence);

/*
 * Takes note of a NAME or a CRASH_MARKER at path, or returns false if it is not a test's. tree
 * describes the folder above the test's as it would a report there. No reading may be under way.
 */
bool folder_index_add(struct folder_index *evidence, const char *path,
		      const struct report_record *tree);

/* Does the file at path lie in a test's folder? */
bool folder_index_holds(const struct folder_index *evidence, const char *path);

/* The use that one reading makes of the evidence. Set the first three and zero the rest. */
struct folder_use {
	struct folder_index *evidence;
	const struct report_record *report;
	bool is_late; /* The report's cases have been written already. */

	struct buf key;
	struct case_builder builder;
	struct table folders_read;
};

void folder_use_release(struct folder_use *use);

/* Adds to an execution what its folder says. That is valid until the next call. Any thread. */
void folder_index_apply(struct folder_use *use, struct execution *execution);

/* Is there a folder that no case has taken? */
bool folder_index_has_unclaimed(const struct folder_index *evidence);

/* Folders that lie side by side are a tree. Trees are numbered from 0. */
size_t folder_index_tree_count(const struct folder_index *evidence);
const struct report_record *folder_index_tree(const struct folder_index *evidence, size_t tree);

/* What becomes of the folders of a tree that no case has taken. */
struct folder_sink {
	bool superseded; /* Which of them it is given. */
	struct failure_locator *locator;
	/* For a crash or a failure that no report shows. */
	void (*add_case)(const struct execution *execution, void *context);
	/* For the files of any other test. */
	void (*add_files)(const struct case_record *test, void *context);
	void *context;
};

void folder_index_drain_tree(const struct folder_index *evidence, size_t tree,
			     const struct folder_sink *sink);

#endif
