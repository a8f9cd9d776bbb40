/*
 * One copy of all that is remembered: a folder, and the single file in which it travels. The file
 * is the line COPY_OPENING and then a gzipped tar. With that line no tool takes it for an archive,
 * and so none counts the coverage in it as the present run's.
 */
#ifndef KEEP_COPY_H
#define KEEP_COPY_H

#include "coverage/export.h"
#include "coverage/export_meta.h"
#include "parse/json_load.h"

#define COPY_KIND "testpipe history "
#define COPY_OPENING COPY_KIND "1\n"
#define COPY_MAX_BYTES ((int64_t)2 * 1024 * 1024 * 1024)
#define COPY_COVERAGE_FOLDER "coverage"

enum copy_part {
	COPY_PART_INDEX,
	COPY_PART_RESULTS,
	COPY_PART_DURATIONS,
	COPY_PART_BASELINE,
	COPY_PART_COVERAGE,
	COPY_PART_COVERAGE_NOTE,
	COPY_PART_COUNT
};

struct copy {
	char *folder;
	char *paths[COPY_PART_COUNT]; /* Where each part is, if the copy has it. */
	/* The index: */
	int64_t times_run, coverage_run; /* The runs that these parts are of. */
	int64_t lasting;		 /* When a copy was last made to be kept long. */
	json_t *holds;	    /* Its keys are the copies that need not be read beside this one. */
	json_t *commits;    /* From each commit whose coverage was kept to its "run" and "time". */
	json_t *commit;	    /* The one whose coverage this copy has, or NULL. */
	bool refused;	    /* The workflow may not read artifacts, so none is to be made. */
	bool skipped_cache; /* The cache's copy was not read, and so must stay its newest. */
};

/* Touches no file. */
void copy_init(struct copy *copy, const char *folder);
void copy_release(struct copy *copy);

int copy_read_index(struct copy *copy, struct error *err);
int copy_write_index(struct copy *copy, struct error *err);

/* Does the file start as a copy of this or of another version does? */
bool copy_is_packed(const char *path);

int copy_pack(const struct copy *copy, const char *path, struct error *err);

/* Into an empty copy. Reads the index too. */
int copy_unpack(struct copy *copy, const char *path, struct error *err);

/* Moves the export over, with its run and commit. */
int copy_move_coverage(struct copy *to, const struct copy *from, struct error *err);

/* Adds the runs of from's results, and takes its times and coverage if they are of a later run. */
int copy_join(struct copy *into, const struct copy *from, struct error *err);

#endif
