#include "change/tested_commit.h"

#include "base/env.h"
#include "change/git.h"
#include "remote/github_commits.h"

/* The whole report waits for this request, and is of use without it. */
#define MAX_WAIT_SECONDS 10

static bool checkout_is_at(const char *commit)
{
	const char *const arguments[] = { "rev-parse", "--verify", "HEAD", NULL };
	struct buf answer = BUF_INIT;
	struct error ignored;
	bool same = git_ask(arguments, &answer, &ignored) == 0 &&
		    text_equals(text_after(buf_text(&answer), commit), "\n");

	buf_release(&answer);
	return same;
}

/* Under pull_request_target, GITHUB_SHA is the base branch's commit. */
static const char *merge_commit(const struct origin *run)
{
	const char *event = env_text("GITHUB_EVENT_NAME");
	struct arena memory = { 0 };
	struct origin workflow;
	struct error ignored;
	bool is_this_run;

	if (!text_starts_with(event, "pull_request") || text_equals(event, "pull_request_target"))
		return NULL;
	is_this_run = origin_from_environment(&workflow, &memory, &ignored) == 0 &&
		      workflow.run_id == run->run_id && text_equals(workflow.sha, run->sha);
	arena_release(&memory);
	return is_this_run && !checkout_is_at(run->sha) ? env_text("GITHUB_SHA") : NULL;
}

const char *tested_commit_choose(const struct origin *run, const char *named)
{
	const char *tested = named ? named : merge_commit(run);

	if (!git_is_hash(tested) || !git_is_hash(run->sha))
		return NULL;
	return strncasecmp(run->sha, tested, strlen(tested)) != 0 ? tested : NULL;
}

static int ask_github(struct head_lines *head, const struct origin *run,
		      const struct retry_options *retry, struct buf *diff, bool *whole,
		      struct error *err)
{
	const struct retry_options once = {
		.timeout_seconds = MIN(retry->timeout_seconds, MAX_WAIT_SECONDS),
	};
	struct github *github;
	int rc;

	if (!github_is_repo(run->repo))
		return error_set(err, "the repository is unknown");
	github = github_new(&once);
	rc = github_compare(github, run->repo, run->sha, head->tested, diff, &head->left_out, whole,
			    err);
	github_free(github);
	return rc;
}

int tested_commit_compare(struct head_lines *head, const struct origin *run,
			  const struct retry_options *retry, struct error *err)
{
	struct buf diff = BUF_INIT;
	bool whole = true;
	int rc = git_diff(run->sha, head->tested, &diff, err);

	if (rc < 0)
		rc = ask_github(head, run, retry, &diff, &whole, err);
	if (rc == 0)
		rc = git_parse_diff(&head->diff, &diff, err);
	head->whole = rc == 0 && whole;
	buf_release(&diff);
	return rc;
}
