/* Coverage that is recognized and not read, so that its absence from the figure can be told. */
#ifndef COVERAGE_FORMATS_UNREAD_H
#define COVERAGE_FORMATS_UNREAD_H

#include "coverage/set.h"
#include "parse/file_head.h"

struct cov_unread {
	const char *title, *remedy;
	/*
	 * Such a file is often left beside the report that was made from it. It is no loss if one
	 * of these languages, between spaces, is measured; "" stands for any.
	 */
	const char *languages;
	/* All that are given must hold. */
	const char *name, *root, *keys[2], *text;
	bool names_sources; /* Its start quotes the paths of source files. */
};

/* NULL for any other file. */
const struct cov_unread *cov_unread_detect(const struct file_head *head);

/* The first source file that such a file's head names, or NULL. Free it. */
char *cov_unread_first_source(const struct cov_unread *format, const struct file_head *head);

/* Is what it holds missing from result? source is its first source file, or NULL. */
bool cov_unread_is_loss(const struct cov_unread *format, const char *source,
			const struct cov_result *result, const struct cov_paths *paths);

#endif
