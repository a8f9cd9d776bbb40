/* The difference between a commit and one that descends from it. */
#ifndef REMOTE_GITHUB_COMPARE_H
#define REMOTE_GITHUB_COMPARE_H

#include "base/table.h"
#include "remote/github.h"

/*
 * Adds it to diff as a unified diff, without the lines of removed and new files. Those whose
 * lines GitHub does not give go into the set left_out instead, and whole is false if it does not
 * name them all. repo is OWNER/NAME, and the commits are hashes.
 */
int github_compare(struct github *github, const char *repo, const char *ancestor,
		   const char *commit, struct buf *diff, struct table *left_out, bool *whole,
		   struct error *err);

/* The same with the lines of new files too. It fails unless GitHub gives every line. */
int github_compare_whole(struct github *github, const char *repo, const char *ancestor,
			 const char *commit, struct buf *diff, struct error *err);

#endif
