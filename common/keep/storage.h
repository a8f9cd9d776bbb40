/* Where the copies of one history stand: the repository's artifacts, or a bucket. */
#ifndef KEEP_STORAGE_H
#define KEEP_STORAGE_H

#include "remote/download.h"

/* Older copies are not looked at. */
#define STORAGE_MAX_COPIES 300

struct storage_options {
	const char *key, *base_branch;
	const char *s3_url; /* NULL for artifacts. */
	struct retry_options retry;
};

struct stored_copy {
	const char *id;
	struct item item; /* Its origin has the run that made it. */
};

struct storage {
	const struct storage_options *options;
	const char *repo, *name;
	struct github *github;
	struct s3 *s3;
	VECTOR(struct stored_copy) copies; /* Newest first. */
	bool refused; /* The last failure was for want of a token or permission. */
	struct arena memory;
};

/* Makes no request. */
void storage_init(struct storage *storage, const struct storage_options *options, const char *repo);
void storage_release(struct storage *storage);

/* Finds the copies. Among artifacts, some may yet turn out not to be trusted. */
int storage_list(struct storage *storage, struct error *err);

/*
 * Downloads a copy into dir, and gives 1 and a path that the caller frees. Gives 0 for one that has
 * expired, or that the repository's own base branch did not make.
 */
int storage_get(struct storage *storage, const struct stored_copy *copy, const char *dir,
		char **path, struct error *err);

/* For a bucket: stores the file as a copy that this step's run made. */
int storage_put(struct storage *storage, const char *path, struct error *err);

#endif
