/* Coverage that is recognized and not read, so that its absence from the figure can be told. */
#ifndef COVERAGE_FORMATS_UNREAD_H
#define COVERAGE_FORMATS_UNREAD_H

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
};

/* NULL for any other file. */
const struct cov_unread *cov_unread_detect(const struct file_head *head);

#endif
