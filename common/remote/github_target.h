/* The commit and the pull request that a report belongs on. */
#ifndef REMOTE_GITHUB_TARGET_H
#define REMOTE_GITHUB_TARGET_H

#include "remote/github.h"
#include "stream/origin.h"

struct github_target {
	struct origin run;     /* Its repo is OWNER/NAME, and so safe in a path. */
	const char *head_repo; /* Where the commit came from; NULL if unknown. */
	int64_t pull_request;  /* 0 unless the event names it. */
};

/*
 * Chooses between the run that the records describe and the workflow's. Where the event is about a
 * commit that a stranger may have made, the event decides, so that no report can steer a write
 * token elsewhere. Strings are borrowed or live in memory. Fails if no repository is known.
 */
int github_target_choose(struct github_target *target, const struct origin *reported,
			 struct arena *memory, struct error *err);

/*
 * Unless it is known, sets pull_request to the open one whose head is the target's commit. It stays
 * 0 if there is none, as after a push to the base branch or once a newer commit has taken over.
 */
int github_target_find_pull_request(struct github *github, struct github_target *target,
				    struct github_reply *reply, struct error *err);

#endif
