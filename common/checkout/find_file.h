/*
 * Finds the file of the checkout that a report means. Each function sets file and returns true,
 * or empties it and returns false if there is none or it is not clear which.
 */
#ifndef CHECKOUT_FIND_FILE_H
#define CHECKOUT_FIND_FILE_H

#include "checkout/source_tree.h"
#include "stream/records_reports.h"

/* By a normalized path: another machine's, or relative to some folder of the checkout. */
bool find_file_by_path(struct source_tree *checkout, const char *path, struct buf *file);

/* By the qualified name of a module or class that holds test. */
bool find_file_by_class(struct source_tree *checkout, const char *classname,
			const struct case_record *test, struct buf *file);

/* By a bare file name in the output of a Go test, whose class is its package. */
bool find_file_in_go_package(struct source_tree *checkout, const char *name,
			     const struct case_record *test, struct buf *file);

#endif
