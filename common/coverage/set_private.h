/* What set.c shares with unplaced.c and place.c. */
#ifndef COVERAGE_SET_PRIVATE_H
#define COVERAGE_SET_PRIVATE_H

#include <pthread.h>

#include "base/table.h"
#include "coverage/set.h"

struct cov_slot {
	struct cov_file file;
	enum cov_choice choice;
	bool ambiguous;
	bool shared;		/* Reports that seem to be of different projects have its path. */
	bool left_out;		/* A report has it under a path that --exclude names. */
	VECTOR(size_t) folders; /* Of the reports that gave its whole path. */
};

/* The files that one report, or the like reports of several shards, name by relative paths. */
struct cov_unplaced {
	const char *name;    /* The report's job. */
	const char *module;  /* As in struct cov_report; may be NULL. */
	const char *package; /* The folder of a workspace's package that it lies in, or NULL. */
	const char *format;
	size_t folder;
	bool is_export;
	struct table files; /* From path to struct cov_slot. */
};

struct cov_set {
	const struct cov_paths *paths;
	struct cov_set *whole;
	pthread_mutex_t lock;
	struct table sources, installed; /* From path to struct cov_slot. */
	struct table unplaced;		 /* Of struct cov_unplaced. */
	struct table folders;		 /* Of reports; they are known by their numbers here. */
	struct table languages;
	struct arena memory;
	VECTOR(struct cov_entry) entries;
	VECTOR(const char *) ambiguous, shared;
};

/* Adds from to into, and releases it. */
void cov_slot_move(struct cov_slot *into, struct cov_slot *from);

/* The slot in which a report's file waits for cov_place_all(). */
struct cov_slot *cov_place_later(struct cov_set *set, const struct cov_report *report,
				 const char *path);

/* Notes that a report gave the whole path of slot's file, which may tell its siblings theirs. */
void cov_place_note_known(struct cov_set *set, const struct cov_report *report,
			  struct cov_slot *slot);

bool cov_slot_was_named_in(const struct cov_slot *slot, size_t folder);

/* Moves every waiting file to the sources. */
void cov_place_all(struct cov_set *set);

#endif
