/* A repository's commits. repo is OWNER/NAME. Without a token, no request is made. */
#ifndef REMOTE_GITHUB_COMMITS_H
#define REMOTE_GITHUB_COMMITS_H

#include "remote/github.h"

/*
 * The API's array of a commit or a branch's tip and then its ancestors: count of them, at most 100,
 * and none later than the time until, which may be NULL. NULL on failure; else call json_decref().
 */
json_t *github_commits(struct github *github, const char *repo, const char *from, const char *until,
		       int count, struct error *err);

/* Adds the hash of the commit at which two commits, given by their hashes, parted. */
int github_merge_base(struct github *github, const char *repo, const char *one, const char *other,
		      struct buf *hash, struct error *err);

#endif
