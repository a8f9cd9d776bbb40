#include "remote/github_run.h"

#include <inttypes.h>

#include "remote/url.h"
#include "shards/artifact_names.h"

#define RUN_PATH "/repos/%s/actions/runs/%" PRId64

bool github_parse_run_url(const char *url, struct origin *origin, struct arena *memory)
{
	static const char runs[] = "/actions/runs/";
	const char *path = url_is_web(url) ? strchr(strstr(url, "//") + 2, '/') : NULL;
	const char *at = path ? strstr(path + 1, runs) : NULL;

	if (!at)
		return false;
	origin->repo = arena_strndup(memory, path + 1, (size_t)(at - path - 1));
	at += strlen(runs);
	if (!github_is_repo(origin->repo) || !number_take(&at, &origin->run_id) || !origin->run_id)
		return false;
	if (text_starts_with(at, "/attempts/")) {
		at = text_after(at, "/attempts/");
		if (!number_take(&at, &origin->attempt) || !origin->attempt ||
		    origin->attempt > GITHUB_MAX_ATTEMPTS)
			return false;
	}
	return !*at || strchr("/?#", *at);
}

void github_add_run_name(struct buf *out, const struct origin *origin)
{
	buf_printf(out, "run %" PRId64 " of %s", origin->run_id, origin->repo);
}

/* Raises "cannot DEED run ID of OWNER/NAME: cause". */
static void complain(struct stage *stage, const struct github_run *run, const char *kind,
		     const char *deed, const struct error *err)
{
	struct buf name = BUF_INIT;

	github_add_run_name(&name, &run->origin);
	stage_problemf(stage, &(struct problem_record){ .kind = kind, .origin = run->origin },
		       "cannot %s %s: %s", deed, name.data, err->message);
	buf_release(&name);
}

void github_run_from_json(struct github_run *run, const json_t *json, const char *repo,
			  struct arena *memory)
{
	const char *head = json_get_text(json_object_get(json, "head_repository"), "full_name");
	const char *status = json_get_text(json, "status");

	origin_from_run(&run->origin, json, memory);
	if (!run->origin.repo && head)
		run->origin.fork = !text_equals_nocase(head, repo);
	run->origin.repo = repo;
	run->origin.attempt = MIN(MAX(run->origin.attempt, 1), GITHUB_MAX_ATTEMPTS);
	run->latest_attempt = run->origin.attempt;
	run->workflow_id = json_get_int(json, "workflow_id");
	run->latest_start = github_time(json, "run_started_at");
	run->created = github_time(json, "created_at");
	run->created = run->created ? run->created : run->latest_start;
	run->unfinished = status && !text_equals(status, "completed");
}

/* The run, or one attempt of it; NULL after a problem. The caller calls json_decref(). */
static json_t *get_run(struct github *github, const struct github_run *run, int64_t attempt,
		       struct stage *stage)
{
	struct github_call call = { .permission = GITHUB_READ_ACTIONS };
	struct buf path = BUF_INIT;
	struct github_reply reply;
	struct error err;

	buf_printf(&path, RUN_PATH, run->origin.repo, run->origin.run_id);
	if (attempt)
		buf_printf(&path, "/attempts/%" PRId64, attempt);
	call.path = path.data;
	if (github_request(github, &call, &reply, &err) < 0)
		complain(stage, run, reply.kind, attempt ? "tell apart the attempts of" : "read",
			 &err);
	buf_release(&path);
	return reply.json;
}

bool github_run_read(struct github *github, struct github_run *run, struct arena *memory,
		     struct stage *stage)
{
	json_t *json = get_run(github, run, 0, stage);
	struct origin asked = run->origin;
	struct error err;

	if (!json)
		return false;
	github_run_from_json(run, json, asked.repo, memory);
	if (!json_get_int(json, "run_attempt"))
		run->latest_attempt = MAX(asked.attempt, 1);
	json_decref(json);
	run->origin.run_id = asked.run_id;
	run->origin.attempt = asked.attempt ? asked.attempt : run->latest_attempt;
	origin_complete(&run->origin, &asked);
	if (asked.attempt <= run->latest_attempt)
		return true;
	error_format(&err, "there is no attempt %" PRId64 "; its latest is %" PRId64, asked.attempt,
		     run->latest_attempt);
	complain(stage, run, "not-found", "read", &err);
	return false;
}

enum listed github_run_list(struct github *github, const struct github_run *run, const char *query,
			    const struct github_listing *listing, struct stage *stage)
{
	char *path = xasprintf(RUN_PATH "/%s?%sper_page=" GITHUB_PAGE_SIZE, run->origin.repo,
			       run->origin.run_id, listing->member, query);
	char *deed = xasprintf("list the %s of", listing->member);
	struct github_call call = { .path = path, .permission = GITHUB_READ_ACTIONS };
	struct github_reply reply;
	struct error err;
	int rc = github_list(github, &call, listing, &reply, &err);

	if (rc < 0)
		complain(stage, run, reply.kind, deed, &err);
	free(deed);
	free(path);
	if (rc == 0)
		return LISTED_WHOLE;
	return reply.runaway ? LISTED_RUNAWAY : LISTED_PART;
}

void github_item_from_json(struct item *item, const json_t *json, struct arena *memory)
{
	const char *sha256 = text_after(json_get_text(json, "digest"), "sha256:");
	const json_t *size = json_object_get(json, "size_in_bytes");
	int64_t created = github_time(json, "created_at");

	*item = (struct item){
		.store = STORE_GITHUB,
		.name = arena_strdup(memory, text_or(json_get_text(json, "name"), "artifact")),
		.bytes = { json_is_integer(size), MAX(json_integer_value(size), 0) },
		.id = json_get_int(json, "id"),
		.created = created ? created : github_time(json, "updated_at"),
		.sha256 = arena_strdup(memory, text_or(sha256, NULL)),
		.expired = json_get_flag(json, "expired"),
	};
}

static void take_artifact(const json_t *json, void *context)
{
	struct artifact_list *list = context;
	struct item *item;

	if (!artifact_list_wants(list, text_or(json_get_text(json, "name"), "artifact")))
		return;
	item = VECTOR_PUSH(list->items);
	github_item_from_json(item, json, &list->memory);
	item->origin = list->run;
	if (github_time(json, "created_at"))
		item->origin.uploaded =
			arena_strdup(&list->memory, json_get_text(json, "created_at"));
}

/* When an attempt started; 0 if GitHub does not say, and -1 after a problem. */
static int64_t get_start(struct github *github, const struct github_run *run, int64_t attempt,
			 struct stage *stage)
{
	json_t *json;
	int64_t start;

	if (attempt == run->latest_attempt && run->latest_start)
		return run->latest_start;
	json = get_run(github, run, attempt, stage);
	if (!json)
		return -1;
	start = github_time(json, "run_started_at");
	start = start ? start : github_time(json, "created_at");
	json_decref(json);
	return start;
}

/*
 * The API gives an artifact no attempt. Its name may, unless that names one that never was;
 * otherwise it is of the last attempt that started no later than it was made.
 */
static bool assign_attempts(struct github *github, const struct github_run *run, struct item *items,
			    size_t count, struct stage *stage)
{
	size_t left = count;
	int64_t start = 0;

	for (size_t i = 0; i < count; i++) {
		int64_t named = artifact_name_attempt(items[i].name);

		items[i].origin.attempt = named <= run->latest_attempt ? named : 0;
		left -= items[i].origin.attempt != 0;
	}
	for (int64_t attempt = run->latest_attempt; left; attempt--) {
		bool takes_rest = attempt == 1;

		if (!takes_rest && start >= 0)
			start = get_start(github, run, attempt, stage);
		for (size_t i = 0; i < count; i++) {
			if (!items[i].origin.attempt &&
			    (takes_rest || (start > 0 && items[i].created >= start))) {
				items[i].origin.attempt = attempt;
				left--;
			}
		}
	}
	return start >= 0;
}

bool github_run_list_artifacts(struct github *github, const struct github_run *run,
			       struct artifact_list *list, struct stage *stage)
{
	struct github_listing listing = { "artifacts", take_artifact, NULL, list };
	size_t first = list->items.count;
	enum listed listed = github_run_list(github, run, "", &listing, stage);

	if (listed == LISTED_RUNAWAY)
		list->items.count = first;
	if (list->items.count > first && !assign_attempts(github, run, list->items.items + first,
							  list->items.count - first, stage))
		return false;
	return listed == LISTED_WHOLE;
}
