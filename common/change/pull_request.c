#include "change/pull_request.h"

#include "base/env.h"
#include "change/git.h"
#include "change/tested_commit.h"
#include "remote/github_commits.h"

struct finding {
	struct github *github;
	const struct origin *run;
	struct arena *memory;
};

static int keep_hash(const struct finding *job, const char *text, const char **hash,
		     struct error *err)
{
	*hash = text ? arena_strndup(job->memory, text, strcspn(text, "\n")) : NULL;
	return git_is_hash(*hash) ? 0 : error_set(err, "GitHub names no such commit");
}

/* A shallow checkout hides a commit's parents from all but cat-file. 0 if it is no merge. */
static int find_first_parent(const struct finding *job, const char *merge, const char **parent,
			     struct error *err)
{
	struct buf text = BUF_INIT;
	json_t *commits = NULL;
	int rc = git_ask((const char *const[]){ "cat-file", "commit", merge, NULL }, &text, err);

	if (rc == 0) {
		const char *first = text_after(strchr(buf_text(&text), '\n'), "\nparent ");

		if (first && text_starts_with(strchr(first, '\n'), "\nparent "))
			rc = keep_hash(job, first, parent, err);
	} else {
		const json_t *parents;

		commits = github_commits(job->github, job->run->repo, merge, NULL, 1, err);
		parents = json_object_get(json_array_get(commits, 0), "parents");
		rc = commits ? 0 : -1;
		if (json_array_size(parents) > 1)
			rc = keep_hash(job, json_get_text(json_array_get(parents, 0), "sha"),
				       parent, err);
	}
	json_decref(commits);
	buf_release(&text);
	return rc;
}

/* A workflow_run event names no base of a fork's pull request, and only the present one of others.
 */
static int find_target(const struct finding *job, const char **target, struct error *err)
{
	json_t *event = origin_read_event(), *commits = NULL;
	const json_t *pulls =
		json_object_get(json_object_get(event, "workflow_run"), "pull_requests");
	const char *sha = json_get_text(
		json_object_get(json_object_get(event, "pull_request"), "base"), "sha");
	const char *branch =
		text_or(json_get_text(json_object_get(json_array_get(pulls, 0), "base"), "ref"),
			json_get_text(json_object_get(event, "repository"), "default_branch"));
	int rc = 0;

	if (!sha && !branch) {
		rc = error_set(err, "the event names no base branch");
	} else if (!sha) {
		commits = github_commits(job->github, job->run->repo, branch, job->run->started, 1,
					 err);
		sha = json_get_text(json_array_get(commits, 0), "sha");
		rc = commits ? 0 : -1;
	}
	if (rc == 0)
		rc = keep_hash(job, sha, target, err);
	json_decref(commits);
	json_decref(event);
	return rc;
}

static int find_merge_base(const struct finding *job, struct pull_request *pull, struct error *err)
{
	const char *const git[] = { "merge-base", pull->base, pull->tested, NULL };
	struct buf text = BUF_INIT;
	int rc = git_ask(git, &text, err);

	if (rc < 0)
		rc = github_merge_base(job->github, job->run->repo, pull->base, pull->tested, &text,
				       err);
	if (rc == 0)
		rc = keep_hash(job, text.data, &pull->parted, err);
	buf_release(&text);
	return rc;
}

int pull_request_find(struct pull_request *pull, struct github *github, const struct origin *run,
		      const char *named, struct arena *memory, struct error *err)
{
	const struct finding job = { github, run, memory };
	const char *merge;

	if (!git_is_hash(run->sha) || !github_is_repo(run->repo))
		return error_set(err, "the event names no repository or no commit");
	merge = tested_commit_choose(run, named);
	*pull = (struct pull_request){ .tested = text_or(merge, run->sha) };
	if (merge && find_first_parent(&job, merge, &pull->base, err) < 0)
		return -1;
	pull->parted = pull->base;
	if (pull->base)
		return 0;
	if (find_target(&job, &pull->base, err) < 0 || find_merge_base(&job, pull, err) < 0)
		return -1;
	if (named || !text_equals(env_text("GITHUB_EVENT_NAME"), "workflow_run"))
		pull->base = pull->parted;
	return 0;
}

static int get_text(struct github *github, const char *repo, const char *from, const char *to,
		    struct buf *text, struct error *err)
{
	struct error fetching;
	int rc;

	if (git_diff(from, to, text, err) == 0)
		return 0;
	rc = github_compare_whole(github, repo, from, to, text, err);
	if (rc < 0 && git_diff_remote(repo, github_token(github), from, to, text, &fetching) < 0)
		return error_set(err, "%s; and fetching the commits: %s", err->message,
				 fetching.message);
	return 0;
}

static int read_diff(struct github *github, const char *repo, const char *from, const char *to,
		     struct cov_diff *diff, struct error *err)
{
	struct buf text = BUF_INIT;
	int rc = get_text(github, repo, from, to, &text, err);

	if (rc == 0)
		rc = git_parse_diff(diff, &text, err);
	buf_release(&text);
	return rc;
}

int pull_request_diff(const struct pull_request *pull, struct github *github, const char *repo,
		      struct cov_diff *diff, struct error *err)
{
	return read_diff(github, repo, pull->parted, pull->tested, diff, err);
}

int pull_request_find_shifted(const struct pull_request *pull, struct github *github,
			      const char *repo, const struct cov_diff *diff, const char **path,
			      struct error *err)
{
	struct cov_diff theirs = { 0 };

	*path = NULL;
	if (text_equals(pull->parted, pull->base))
		return 0;
	if (read_diff(github, repo, pull->parted, pull->base, &theirs, err) < 0)
		return -1;
	for (size_t i = 0; i < diff->pasts.count && !*path; i++)
		if (table_has(&theirs.pasts, table_key(&diff->pasts, i)))
			*path = table_key(&diff->pasts, i);
	cov_diff_release(&theirs);
	return 0;
}
