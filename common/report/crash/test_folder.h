/* The folder that some suites keep for each test, with its NAME and whatever it left behind. */
#ifndef REPORT_CRASH_TEST_FOLDER_H
#define REPORT_CRASH_TEST_FOLDER_H

#include "report/case_builder.h"
#include "stream/records_files.h"

#define TEST_FOLDER_MAX_NAME_BYTES ((size_t)64 * 1024)
#define TEST_FOLDER_MAX_ERROR_BYTES ((size_t)64 * 1024 * 1024)
#define TEST_FOLDER_MAX_DEPTH 16

/*
 * Given a file in a test's folder, describes one that would lie beside that folder. A test's name
 * may hold what looks like a shard or an attempt, and must not count as one.
 */
struct file_record test_folder_neighbour(const struct file_record *file, struct arena *memory);

/* In each of these, folder is "" or ends in a slash. */

/* Replaces name with the first line of NAME. False, with name empty, if that is no test's id. */
bool test_folder_read_name(const char *folder, struct buf *name);

/* Does it hold an error.txt? */
bool test_folder_has_error(const char *folder);

/* Fill the builder's message, details and output from error.txt, or from its text. */
void test_folder_read_error(const char *folder, struct case_builder *builder);
int test_folder_parse_error(struct source *source, struct case_builder *builder, struct error *err);

/* Attaches every file but NAME and CRASH_MARKER, error.txt first. Links are not followed. */
void test_folder_attach(const char *folder, struct case_builder *builder);

#endif
