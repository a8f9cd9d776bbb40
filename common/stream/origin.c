#include "stream/origin.h"

#include "base/env.h"
#include "parse/json_load.h"

static const char *keep(struct arena *memory, const json_t *object, const char *key)
{
	return arena_strdup(memory, json_get_text(object, key));
}

/* A fork that was deleted leaves no head repository. */
static bool is_fork(const json_t *head, const json_t *base)
{
	const char *base_name = json_get_text(base, "full_name");

	if (json_is_null(head))
		return true;
	if (json_get_int(head, "id") && json_get_int(base, "id"))
		return json_get_int(head, "id") != json_get_int(base, "id");
	return head && base_name &&
	       !text_equals_nocase(json_get_text(head, "full_name"), base_name);
}

void origin_from_run(struct origin *origin, const struct json_t *run, struct arena *memory)
{
	const json_t *repository = json_object_get(run, "repository");

	*origin = (struct origin){
		.repo = keep(memory, repository, "full_name"),
		.run_id = json_get_int(run, "id"),
		.attempt = json_get_int(run, "run_attempt"),
		.sha = keep(memory, run, "head_sha"),
		.branch = keep(memory, run, "head_branch"),
		.event = keep(memory, run, "event"),
		.fork = is_fork(json_object_get(run, "head_repository"), repository),
		.started = text_or(keep(memory, run, "created_at"),
				   keep(memory, run, "run_started_at")),
	};
}

static int from_workflow_run(struct origin *origin, struct arena *memory, struct error *err)
{
	const char *path = env_text("GITHUB_EVENT_PATH");
	const json_t *run;
	json_t *payload;

	if (!path)
		return error_set(err,
				 "GITHUB_EVENT_PATH is not set, so the workflow_run is unknown");
	payload = json_from_file(path, err);
	if (!payload)
		return -1;
	run = json_object_get(payload, "workflow_run");
	origin_from_run(origin, run, memory);
	origin->repo = text_or(origin->repo, env_text("GITHUB_REPOSITORY"));
	if (!json_object_get(run, "repository") && json_object_get(run, "head_repository"))
		origin->fork = !text_equals_nocase(
			json_get_text(json_object_get(run, "head_repository"), "full_name"),
			text_or(origin->repo, ""));
	json_decref(payload);
	return origin->run_id ? 0 : error_set(err, "%s: the event names no workflow_run", path);
}

struct json_t *origin_read_event(void)
{
	const char *path = env_text("GITHUB_EVENT_PATH");
	struct error ignored;

	return path ? json_from_file(path, &ignored) : NULL;
}

/* GITHUB_SHA is a merge commit that the API's runs never name. */
static void add_pull_request(struct origin *origin, struct arena *memory)
{
	json_t *payload = origin_read_event();
	const json_t *request = json_object_get(payload, "pull_request");
	const json_t *head = json_object_get(request, "head");

	origin->sha = text_or(keep(memory, head, "sha"), origin->sha);
	origin->branch = text_or(keep(memory, head, "ref"), origin->branch);
	origin->fork = is_fork(json_object_get(head, "repo"),
			       json_object_get(json_object_get(request, "base"), "repo"));
	json_decref(payload);
}

static const char *branch_from_environment(void)
{
	const char *ref = env_text("GITHUB_REF");

	if (env_text("GITHUB_HEAD_REF"))
		return env_text("GITHUB_HEAD_REF");
	if (ref)
		return text_after(ref, "refs/heads/");
	return text_equals(env_text("GITHUB_REF_TYPE"), "tag") ? NULL : env_text("GITHUB_REF_NAME");
}

int origin_from_environment(struct origin *origin, struct arena *memory, struct error *err)
{
	const char *event = env_text("GITHUB_EVENT_NAME");

	*origin = (struct origin){ 0 };
	if (text_equals(event, "workflow_run"))
		return from_workflow_run(origin, memory, err);
	origin->repo = env_text("GITHUB_REPOSITORY");
	origin->run_id = env_number("GITHUB_RUN_ID");
	origin->attempt = env_number("GITHUB_RUN_ATTEMPT");
	origin->sha = env_text("GITHUB_SHA");
	origin->branch = branch_from_environment();
	origin->event = event;
	if (text_starts_with(event, "pull_request"))
		add_pull_request(origin, memory);
	return 0;
}

void origin_complete(struct origin *origin, const struct origin *fallback)
{
	if (origin->run_id ? fallback->run_id && origin->run_id != fallback->run_id : origin->past)
		return;
	origin->repo = text_or(origin->repo, fallback->repo);
	origin->run_id = origin->run_id ? origin->run_id : fallback->run_id;
	origin->attempt = origin->attempt ? origin->attempt : fallback->attempt;
	origin->sha = text_or(origin->sha, fallback->sha);
	origin->branch = text_or(origin->branch, fallback->branch);
	origin->event = text_or(origin->event, fallback->event);
	origin->fork |= fallback->fork;
	origin->started = text_or(origin->started, fallback->started);
}
