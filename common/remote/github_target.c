#include "remote/github_target.h"

#include "base/env.h"
#include "remote/url.h"

static const json_t *member(const json_t *object, const char *outer, const char *inner)
{
	return json_object_get(json_object_get(object, outer), inner);
}

/* The list also holds pull requests that other repositories have opened from this one's branch. */
static int64_t number_in_run(const json_t *run, const char *sha)
{
	int64_t repo_id = json_integer_value(member(run, "repository", "id"));
	const json_t *request;
	size_t i;

	json_array_foreach(json_object_get(run, "pull_requests"), i, request) {
		int64_t base_id = json_get_int(member(request, "base", "repo"), "id");
		const char *head = json_string_value(member(request, "head", "sha"));

		if ((!repo_id || !base_id || base_id == repo_id) &&
		    (!head || text_equals(head, sha)))
			return json_get_int(request, "number");
	}
	return 0;
}

static void read_event(struct github_target *target, struct arena *memory)
{
	json_t *payload = origin_read_event();
	const json_t *run = json_object_get(payload, "workflow_run");

	if (run) {
		target->head_repo = arena_strdup(
			memory, json_string_value(member(run, "head_repository", "full_name")));
		target->pull_request = number_in_run(run, target->run.sha);
	} else if (member(payload, "issue", "pull_request")) {
		target->pull_request = json_integer_value(member(payload, "issue", "number"));
	} else {
		target->pull_request =
			json_integer_value(member(payload, "pull_request", "number"));
	}
	json_decref(payload);
}

int github_target_choose(struct github_target *target, const struct origin *reported,
			 struct arena *memory, struct error *err)
{
	const char *event = env_text("GITHUB_EVENT_NAME");
	const char *own_repo = env_text("GITHUB_REPOSITORY");

	*target = (struct github_target){ .run = *reported };
	if ((text_equals(event, "workflow_run") || text_starts_with(event, "pull_request")) &&
	    origin_from_environment(&target->run, memory, err) < 0)
		return -1;
	target->run.repo = text_or(target->run.repo, reported->repo);
	if (!github_is_repo(target->run.repo))
		return error_set(err, "the repository is unknown; set GITHUB_REPOSITORY to "
				      "OWNER/NAME");
	if (!own_repo || text_equals_nocase(own_repo, target->run.repo))
		read_event(target, memory);
	if (!target->head_repo && !target->run.fork)
		target->head_repo = target->run.repo;
	return 0;
}

/* Anyone can open a pull request from a copy of a commit, so its repository must match too. */
static void consider(const json_t *request, void *context)
{
	struct github_target *target = context;
	const json_t *head = json_object_get(request, "head");
	const char *repo = json_string_value(member(head, "repo", "full_name"));

	if (!target->pull_request && text_equals(json_get_text(head, "sha"), target->run.sha) &&
	    (!target->head_repo || text_equals_nocase(repo, target->head_repo)))
		target->pull_request = json_get_int(request, "number");
}

static bool is_found(void *context)
{
	return ((const struct github_target *)context)->pull_request != 0;
}

static int search(struct github *github, struct github_target *target, bool by_branch,
		  struct github_reply *reply, struct error *err)
{
	const struct github_listing listing = { NULL, consider, is_found, target };
	struct github_call call = { .permission = "pull-requests: write" };
	struct buf path = BUF_INIT;
	int rc;

	buf_printf(&path, "/repos/%s/pulls?state=open&sort=updated&direction=desc&per_page=%s",
		   target->run.repo, GITHUB_PAGE_SIZE);
	if (by_branch) {
		char *head = xasprintf("%.*s:%s", (int)strcspn(target->head_repo, "/"),
				       target->head_repo, target->run.branch);

		url_add_parameter(&path, "head", head);
		free(head);
	}
	call.path = path.data;
	rc = github_list(github, &call, &listing, reply, err);
	buf_release(&path);
	return rc;
}

/* Asking by branch takes one request where the whole list may take dozens. */
int github_target_find_pull_request(struct github *github, struct github_target *target,
				    struct github_reply *reply, struct error *err)
{
	bool by_branch = target->head_repo && target->run.branch;

	if (target->pull_request || !target->run.sha)
		return 0;
	if (search(github, target, by_branch, reply, err) < 0)
		return -1;
	/* A fork's branch may have been renamed since the run began. */
	if (!target->pull_request && by_branch && target->run.fork)
		return search(github, target, false, reply, err);
	return 0;
}
