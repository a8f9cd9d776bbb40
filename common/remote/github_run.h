/*
 * A workflow run on GitHub: its artifacts, its jobs and the runs before it. Functions that take a
 * stage raise their own problems there, and tell whether all went well.
 */
#ifndef REMOTE_GITHUB_RUN_H
#define REMOTE_GITHUB_RUN_H

#include "remote/artifact_list.h"
#include "remote/github.h"
#include "stream/stage.h"

/* GitHub itself allows 50 re-runs. */
#define GITHUB_MAX_ATTEMPTS 1000
#define GITHUB_READ_ACTIONS "actions: read"

struct github_run {
	struct origin origin; /* Its attempt is the one that was asked for, else the latest. */
	int64_t workflow_id;
	int64_t latest_attempt;
	/* In seconds since 1970; 0 if unknown. */
	int64_t created, latest_start;
	bool unfinished;
};

/*
 * Fills the repo, run_id and any attempt of origin from the address of a run's page, and gives
 * whether it is one. Strings live in memory.
 */
bool github_parse_run_url(const char *url, struct origin *origin, struct arena *memory);

/* Fills run from what the API says of a run of repo. Strings live in memory. */
void github_run_from_json(struct github_run *run, const json_t *json, const char *repo,
			  struct arena *memory);

/* Asks for the run that run->origin names, and fills in the rest. */
bool github_run_read(struct github *github, struct github_run *run, struct arena *memory,
		     struct stage *stage);

/* Fills all but the origin from what the API says of an artifact. Strings live in memory. */
void github_item_from_json(struct item *item, const json_t *json, struct arena *memory);

/* Adds the run's wanted artifacts to list, each with its attempt. */
bool github_run_list_artifacts(struct github *github, const struct github_run *run,
			       struct artifact_list *list, struct stage *stage);

enum listed { LISTED_WHOLE, LISTED_PART, LISTED_RUNAWAY };

/* github_list() for "artifacts" or "jobs", which is listing's member. */
enum listed github_run_list(struct github *github, const struct github_run *run, const char *query,
			    const struct github_listing *listing, struct stage *stage);

/* Adds "run ID of OWNER/NAME". */
void github_add_run_name(struct buf *out, const struct origin *origin);

#endif
