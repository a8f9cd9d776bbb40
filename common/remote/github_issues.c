#include "remote/github_issues.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/env.h"
#include "remote/url.h"

#define WRITE_PAUSE_MS 1000

int github_issues_account(struct github_issues *issues, struct buf *login,
			  struct github_reply *reply, struct error *err)
{
	int rc = github_request(issues->github, &(struct github_call){ .path = "/user" }, reply,
				err);

	buf_set(login, text_or(json_get_text(reply->json, "login"), GITHUB_ACTIONS_BOT));
	json_decref(reply->json);
	reply->json = NULL;
	return rc < 0 && !text_equals(reply->kind, "no-permission") ? -1 : 0;
}

struct lister {
	const struct github_issue_query *query;
	void (*take)(const json_t *issue, void *context);
	void *context;
};

/* Trust rests on the author, so it is checked here as well as asked for. */
static void take_item(const json_t *item, void *context)
{
	const struct lister *lister = context;
	const char *author = json_get_text(json_object_get(item, "user"), "login");

	if (!json_object_get(item, "pull_request") &&
	    (!lister->query->creator || text_equals_nocase(author, lister->query->creator)))
		lister->take(item, lister->context);
}

int github_issues_list(struct github_issues *issues, const struct github_issue_query *query,
		       void (*take)(const json_t *issue, void *context), void *context,
		       struct github_reply *reply, struct error *err)
{
	struct lister lister = { query, take, context };
	struct buf path = BUF_INIT;
	int rc;

	/* Oldest first, so that an issue made meanwhile shifts no page. */
	buf_printf(&path, "/repos/%s/issues?per_page=" GITHUB_PAGE_SIZE "&direction=asc&state=%s",
		   issues->repo, query->closed_too ? "all" : "open");
	url_add_parameter(&path, "creator", query->creator);
	url_add_parameter(&path, "labels", query->label);
	rc = github_list(issues->github,
			 &(struct github_call){ .path = path.data, .permission = "issues: read" },
			 &(struct github_listing){ .take = take_item, .context = &lister }, reply,
			 err);
	buf_release(&path);
	return rc;
}

json_t *github_issues_write(struct github_issues *issues, int64_t number, const json_t *fields,
			    struct github_reply *reply, struct error *err)
{
	char *path = number ? xasprintf("/repos/%s/issues/%" PRId64, issues->repo, number)
			    : xasprintf("/repos/%s/issues", issues->repo);
	const struct github_call call = { .method = number ? "PATCH" : "POST",
					  .path = path,
					  .body = fields,
					  .repeatable = number != 0,
					  .permission = "issues: write" };
	int64_t chosen_ms = env_number("TESTPIPE_RETRY_MS");
	json_t *issue = NULL;

	if (issues->has_written)
		clock_sleep_ms(chosen_ms ? MIN(chosen_ms, WRITE_PAUSE_MS) : WRITE_PAUSE_MS);
	issues->has_written = true;
	if (github_request(issues->github, &call, reply, err) == 0) {
		issue = reply->json;
		if (!issue)
			error_format(err, "GitHub's reply is empty; check GITHUB_API_URL");
	}
	reply->json = NULL;
	free(path);
	return issue;
}
