/* All that fetch-artifacts does: the run being judged, and then the runs before it. */
#ifndef REMOTE_FETCH_H
#define REMOTE_FETCH_H

#include "remote/download_queue.h"

struct fetch_options {
	struct origin run; /* What is known of it. GitHub needs its run_id, unless only_past. */
	bool inside;	   /* We are a step of that run. */
	struct selection selection;
	struct texts ignored_jobs;
	bool no_github;
	const char *s3_url; /* May be NULL. */
	/* Earlier runs: */
	int64_t last;
	bool only_past;
	const char *workflow; /* NULL for the run's own. */
	const char *branch;
	int64_t max_requests;

	struct retry_options retry;
	struct download_queue_options queue;
};

/* Whatever goes wrong becomes a problem, and the rest still arrives. */
void fetch(const struct fetch_options *options, struct stage *stage);

#endif
