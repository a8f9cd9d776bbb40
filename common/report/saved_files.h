/*
 * Finds the attachments of bad executions among the files that a merge was given. A report names
 * them by their paths on another machine, and nothing is ever looked for on this one's disk.
 */
#ifndef REPORT_SAVED_FILES_H
#define REPORT_SAVED_FILES_H

#include "stream/records_reports.h"
#include "stream/stage.h"
#include "unpack/input.h"

/* Files and attachments past this many of each are not found. */
#define SAVED_FILES_MAX 100000
/* Nor is a file that so many later ones share their name and their folder's name with. */
#define SAVED_FILES_MAX_NAMESAKES 1024

struct wanted_file {
	const char *name;
	const struct report_record *report;
};

/* All zeros is empty. One thread may note files while another wants them; they share no member. */
struct saved_files {
	struct table by_name;
	size_t count;
	struct arena noted_memory;

	VECTOR(struct wanted_file) wanted;
	struct table wanted_keys;
	struct arena wanted_memory;
	struct buf key;
};

void saved_files_release(struct saved_files *files);

/* Notes a file that is not a report. */
void saved_files_note(struct saved_files *files, const struct input *input);

/* Notes that a bad execution in this report names a file. */
void saved_files_want(struct saved_files *files, const struct report_record *report,
		      const char *name);

/* Writes a found-file record for each wanted file that is clearly one of those noted. */
void saved_files_write(struct saved_files *files, struct stage *stage);

#endif
