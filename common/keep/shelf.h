/* Where the copies of one history stand: the repository's artifacts, or a bucket. */
#ifndef KEEP_SHELF_H
#define KEEP_SHELF_H

#include "remote/download.h"

/* Older copies are not looked at. */
#define SHELF_MAX_COPIES 300

struct shelf_options {
	const char *key, *base_branch;
	const char *s3_url; /* NULL for artifacts. */
	struct retry_options retry;
};

struct shelved {
	const char *id;
	struct item item; /* Its origin has the run that made it. */
};

struct shelf {
	const struct shelf_options *options;
	const char *repo, *name;
	struct github *github;
	struct s3 *s3;
	VECTOR(struct shelved) copies; /* Newest first. */
	bool refused;		       /* The last failure was for want of a token or permission. */
	struct arena memory;
};

/* Makes no request. */
void shelf_init(struct shelf *shelf, const struct shelf_options *options, const char *repo);
void shelf_release(struct shelf *shelf);

/* Finds the copies. Among artifacts, some may yet turn out not to be trusted. */
int shelf_list(struct shelf *shelf, struct error *err);

/*
 * Downloads a copy into dir, and gives 1 and a path that the caller frees. Gives 0 for one that has
 * expired, or that the repository's own base branch did not make.
 */
int shelf_get(struct shelf *shelf, const struct shelved *copy, const char *dir, char **path,
	      struct error *err);

/* For a bucket: stores the file as a copy that this step's run made. */
int shelf_put(struct shelf *shelf, const char *path, struct error *err);

#endif
