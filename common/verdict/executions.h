/*
 * Where and how a test has been seen. A trail is a list that only grows at its head, and tests that
 * fared alike share theirs, so a million executions usually leave a few thousand steps.
 */
#ifndef VERDICT_EXECUTIONS_H
#define VERDICT_EXECUTIONS_H

#include "stream/records_reports.h"

/* What the cases of one suite element have in common. Unknown texts are "". */
struct batch {
	const char *sha, *config, *token; /* Equal texts have equal addresses. */
	const char *report_config;	  /* config less the project that may end it. */
	const char *folder; /* Executions in another are namesakes, not the same thing run again. */
	int64_t run_id, attempt, shard; /* An unknown attempt is the first. */
	int64_t *job_micros;		/* The time of all the cases of its shard and attempt. */
	bool past, superseded;
	size_t number; /* From 0, as they were met. */
};

/* The project that ends its config, or "". */
static inline const char *batch_project(const struct batch *batch)
{
	const char *rest = batch->config + strlen(batch->report_config);

	return rest + (*rest && *batch->report_config);
}

/* Adds the config that an execution's batch has. */
void batch_add_config(struct buf *out, const struct case_record *execution);

/* A set of statuses has a bit for each, and another for each that was retried. */
#define SEEN(status) (1U << (status))
#define SEEN_RETRIED_SHIFT 8
#define SEEN_NEW_FLAKE (1U << 7) /* Beside the status of a final execution that has new_flake. */
#define SEEN_FINAL_BAD (SEEN(CASE_ERRORED) | SEEN(CASE_FAILED) | SEEN(CASE_CRASHED))
#define SEEN_RETRIED_BAD (SEEN_FINAL_BAD << SEEN_RETRIED_SHIFT)
#define SEEN_BAD (SEEN_FINAL_BAD | SEEN_RETRIED_BAD)

struct sighting {
	const struct batch *batch;
	unsigned seen;
	uint32_t source; /* A hash of the source file, which tells namesakes apart too; or 0. */
};

struct sightings {
	struct sighting *items;
	size_t count, room;
};

/* Trails are numbered; 0 is the empty one. */
struct executions;

struct executions *executions_new(void);
void executions_free(struct executions *executions);

/* Gives the trail that is trail and this execution. */
uint32_t executions_extend(struct executions *executions, uint32_t trail,
			   const struct case_record *execution);

/* The batch of the execution last given to executions_extend(). It lives as long as executions. */
const struct batch *executions_last_batch(const struct executions *executions);

size_t executions_batch_count(const struct executions *executions);
const struct batch *executions_batch(const struct executions *executions, size_t number);

/* Gives the newest sighting of a trail that is not empty, and makes *trail the rest of it. */
struct sighting executions_step_back(const struct executions *executions, uint32_t *trail);

/* One more than the highest number. */
size_t executions_count(const struct executions *executions);

/*
 * Replaces out with one sighting for each batch and source: those of past runs last, then by
 * commit, configuration and run, newest attempt first, and by folder, source and token. A source is
 * 0 unless the test has several.
 */
void executions_list(const struct executions *executions, uint32_t trail, struct sightings *out);

#endif
