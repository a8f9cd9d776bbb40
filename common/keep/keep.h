/* All that keep-history does: brings what the base branch's runs remembered, and adds to it. */
#ifndef KEEP_KEEP_H
#define KEEP_KEEP_H

#include "keep/storage.h"
#include "stream/stage.h"

struct keep_options {
	struct storage_options storage;
	const char *folder;
	struct origin run; /* The one being judged. */
	bool for_base;	   /* The coverage is to be that of the commit that the run is based on. */
	/* The rest may be NULL. */
	const char *cache_file;
	const char *tested_commit;
	const char *durations, *baseline, *coverage; /* The run's own, to be saved. */
};

/* What cannot be read is a warning, and leaves the folder with nothing remembered. */
void keep_restore(const struct keep_options *options, struct stage *stage);

/* Reads the run's records, to learn whether it is complete. */
void keep_save(const struct keep_options *options, struct texts inputs, struct stage *stage);

#endif
