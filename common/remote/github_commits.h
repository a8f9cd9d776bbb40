/*
 * A repository's commits, and how two of them differ. repo is OWNER/NAME. Without a token, no
 * request is made.
 */
#ifndef REMOTE_GITHUB_COMMITS_H
#define REMOTE_GITHUB_COMMITS_H

#include "base/table.h"
#include "remote/github.h"

/*
 * The API's array of a commit or a branch's tip and then its ancestors: count of them, at most 100,
 * and none later than the time until, which may be NULL. NULL on failure; else call json_decref().
 */
json_t *github_commits(struct github *github, const char *repo, const char *from, const char *until,
		       int count, struct error *err);

/* Replaces hash with the commit at which two commits, given by their hashes, parted. */
int github_merge_base(struct github *github, const char *repo, const char *one, const char *other,
		      struct buf *hash, struct error *err);

/*
 * Replaces diff with the unified diff between two hashes, less the lines of removed and new files.
 * Files whose lines GitHub does not give go into the set left_out instead, and whole is false if it
 * does not name them all.
 */
int github_compare(struct github *github, const char *repo, const char *ancestor,
		   const char *commit, struct buf *diff, struct table *left_out, bool *whole,
		   struct error *err);

/* The same with the lines of new files too. It fails unless GitHub gives every line. */
int github_compare_whole(struct github *github, const char *repo, const char *ancestor,
			 const char *commit, struct buf *diff, struct error *err);

#endif
