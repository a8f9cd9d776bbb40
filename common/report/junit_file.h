/*
 * The merged JUnit file of --xml. Its totals stand first and are known last, so a large file leaves
 * room for them. A pipe cannot be gone back in, and there the suites wait in a nameless file.
 */
#ifndef REPORT_JUNIT_FILE_H
#define REPORT_JUNIT_FILE_H

#include "report/junit_writer.h"

struct junit_file;

/* path may be "-". Trouble is kept for junit_file_commit(). */
struct junit_file *junit_file_new(const char *path);
void junit_file_free(struct junit_file *file);

/* Takes away what writer has done. */
void junit_file_take(struct junit_file *file, struct junit_writer *writer);

/* Marks the file, so that it reads back as incomplete. */
void junit_file_mark_incomplete(struct junit_file *file, const char *reason);

/* Names a test that the incomplete run collected and never ran. */
void junit_file_mark_not_run(struct junit_file *file, const char *node_id);

/* Marks the file, so that it reads back with that warning. */
void junit_file_mark_lost_coverage(struct junit_file *file, const char *how);

int junit_file_commit(struct junit_file *file, struct error *err);

#endif
