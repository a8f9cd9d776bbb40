/* What the workflow's pull request is based on, and what it changes. */
#ifndef CHANGE_PULL_REQUEST_H
#define CHANGE_PULL_REQUEST_H

#include "coverage/answers/diff.h"
#include "remote/github.h"
#include "stream/origin.h"

/* All are hashes. */
struct pull_request {
	const char *base;   /* The base branch's commit that the tests ran with. */
	const char *tested; /* The merge or, where that was not tested or is unknown, the head. */
	const char
		*parted; /* Where tested left the base branch: base, unless the merge is unknown. */
};

static inline bool pull_request_is_run(const struct origin *run)
{
	return text_starts_with(run->event, "pull_request");
}

/* Asks the checkout, else GitHub. named is the tested commit, or NULL. Strings live in memory. */
int pull_request_find(struct pull_request *pull, struct github *github, const struct origin *run,
		      const char *named, struct arena *memory, struct error *err);

/*
 * Reads the whole diff: from the checkout, else from the API, else, past the API's limits, from
 * commits that git fetches. After a failure the diff is empty.
 */
int pull_request_diff(const struct pull_request *pull, struct github *github, const char *repo,
		      struct cov_diff *diff, struct error *err);

/*
 * Where the merge is unknown, finds the first file of the diff that the base branch has changed
 * too, and whose lines are thus numbered otherwise in the reports. path stays NULL if there is
 * none.
 */
int pull_request_find_shifted(const struct pull_request *pull, struct github *github,
			      const char *repo, const struct cov_diff *diff, const char **path,
			      struct error *err);

#endif
