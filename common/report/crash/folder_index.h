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
#define EVIDENCE_MAX_NAMESAKES 1024

struct evidence;

struct evidence *evidence_new(void);
void evidence_free(struct evidence *evidence);

/*
 * Takes note of a NAME or a CRASH_MARKER at path, or returns false if it is not a test's. tree
 * describes the folder above the test's as it would a report there. No reading may be under way.
 */
bool evidence_add(struct evidence *evidence, const char *path, const struct report_record *tree);

/* Does the file at path lie in a test's folder? */
bool evidence_holds(const struct evidence *evidence, const char *path);

/* The use that one reading makes of the evidence. Set the first three and zero the rest. */
struct evidence_use {
	struct evidence *evidence;
	const struct report_record *report;
	bool is_late; /* The report's cases have been written already. */

	struct buf key;
	struct draft draft;
	struct table folders_read;
};

void evidence_use_release(struct evidence_use *use);

/* Adds to an execution what its folder says. That is valid until the next call. Any thread. */
void evidence_apply(struct evidence_use *use, struct execution *execution);

/* Is there a folder that no case has taken? */
bool evidence_has_leftovers(const struct evidence *evidence);

/* Folders that lie side by side are a tree. Trees are numbered from 0. */
size_t evidence_tree_count(const struct evidence *evidence);
const struct report_record *evidence_tree(const struct evidence *evidence, size_t tree);

/* What becomes of the folders of a tree that no case has taken. */
struct evidence_sink {
	bool superseded; /* Which of them it is given. */
	struct places *places;
	/* For a crash or a failure that no report shows. */
	void (*add_case)(const struct execution *execution, void *context);
	/* For the files of any other test. */
	void (*add_files)(const struct case_record *test, void *context);
	void *context;
};

void evidence_drain_tree(const struct evidence *evidence, size_t tree,
			 const struct evidence_sink *sink);

#endif
