/* Which run something came from. */
#ifndef STREAM_ORIGIN_H
#define STREAM_ORIGIN_H

#include "base/arena.h"
#include "base/error.h"
#include "stream/record.h"

/* clang-format off */
#define ORIGIN_FIELDS(F, T) \
	F(T, TEXT, repo, "The repository, as OWNER/NAME.") \
	F(T, INT, run_id, "The workflow run.") \
	F(T, INT, attempt, "The run's attempt, from 1.") \
	F(T, TEXT, sha, "The commit that was tested.") \
	F(T, TEXT, branch, "Its branch; of a pull request, the head branch.") \
	F(T, TEXT, event, "The event that started the run.") \
	F(T, FLAG, fork, "The commit is from a fork.") \
	F(T, TEXT, started, "When the run started, in RFC 3339 form.") \
	F(T, TEXT, artifact, "The name of the artifact or archive.") \
	F(T, TEXT, uploaded, "When GitHub got that artifact, in RFC 3339 form.") \
	F(T, FLAG, superseded, "A later attempt holds the same thing.") \
	F(T, FLAG, past, "From an earlier run, not the one being judged.")
/* clang-format on */
FIELDS_DECLARE(origin, origin_type, ORIGIN_FIELDS);

/*
 * Fills origin with the run that a workflow's environment describes: under workflow_run the one in
 * the event's payload, and for a pull request its head commit and branch. Outside a workflow it
 * stays unknown. Strings live in memory. Fails if a workflow_run payload cannot be read.
 */
int origin_from_environment(struct origin *origin, struct arena *memory, struct error *err);

/* Fills origin from a run as the API and the workflow_run event describe it. */
struct json_t;
void origin_from_run(struct origin *origin, const struct json_t *run, struct arena *memory);

/* The payload of the workflow's event, or NULL. The caller calls json_decref(). */
struct json_t *origin_read_event(void);

/* Gives origin those of fallback's values that it lacks, unless the two name different runs. */
void origin_complete(struct origin *origin, const struct origin *fallback);

#endif
