/*
 * Deals with the test folders that no case took. The reports that came before them are read again,
 * to see whether they have the test, which costs a run without such folders nothing.
 */
#ifndef REPORT_CRASH_UNCLAIMED_FOLDERS_H
#define REPORT_CRASH_UNCLAIMED_FOLDERS_H

#include "report/report_private.h"
#include "unpack/input.h"

/* All zeros is empty. */
struct unclaimed_folders {
	VECTOR(struct past_reading) readings;
	struct buf names;     /* Of their files, each with its NUL. */
	size_t early_bytes;   /* Those of the files that came before the last folder. */
	struct table configs; /* From what names say to what the first report there said. */
	struct arena memory;
};

void unclaimed_folders_release(struct unclaimed_folders *unclaimed);

/* Notes that the file at path was read, and that its first report had that configuration. */
void unclaimed_folders_note_reading(struct unclaimed_folders *unclaimed, const char *path,
				    const struct input_archive *archive,
				    const struct report_record *known, const char *config);

/* Notes that a folder has come. */
void unclaimed_folders_note_folder(struct unclaimed_folders *unclaimed);

/* Hands to take, perhaps in pieces, the records and XML of what is left. */
void unclaimed_folders_write(const struct unclaimed_folders *unclaimed,
			     const struct reading_settings *settings,
			     void (*take)(struct reading_output *output, void *context),
			     void *context);

#endif
