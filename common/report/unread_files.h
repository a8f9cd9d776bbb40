/* Names what a merge passed over: reports in formats with no reader, and fruitless artifacts. */
#ifndef REPORT_UNREAD_FILES_H
#define REPORT_UNREAD_FILES_H

#include "stream/stage.h"
#include "unpack/input.h"

/* Warnings of one kind beyond this many are only counted. */
#define UNREAD_FILES_MAX_NAMED 20

/* All zeros is empty. */
struct unread_files {
	struct table places; /* Artifacts, and the folders of loose files. */
	struct arena memory;
};

void unread_files_release(struct unread_files *unread);

/* Notes any file. If its trouble is that it is no report, a known format is added to the cause. */
void unread_files_note(struct unread_files *unread, struct input *input);

/* Notes instead a file that was of use, though it is neither a report nor coverage. */
void unread_files_note_used(struct unread_files *unread, const struct file_record *file);

void unread_files_raise(struct unread_files *unread, struct stage *stage);

#endif
