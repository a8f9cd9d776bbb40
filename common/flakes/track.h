/* track-flakes' run. */
#ifndef FLAKES_TRACK_H
#define FLAKES_TRACK_H

#include "flakes/upkeep.h"

/* So many tests that went wrong wait for their issue's address. */
#define TRACK_MAX_HELD_TESTS 2000

struct track_options {
	struct upkeep_options upkeep;
	struct retry_options retry;
	const char *repo, *account; /* Each may be NULL. */
};

/* Passes on the streams at paths, and keeps the issues if their run is one to act on. */
void track_run(struct stage *stage, struct texts paths, const struct track_options *options);

/* Prints the open issues of options->repo as a quarantine file. */
void track_list(struct stage *stage, const struct track_options *options);

#endif
