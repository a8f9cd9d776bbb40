#include "render/head_lines.h"

#include "base/env.h"
#include "remote/git.h"
#include "remote/github_compare.h"

#define SHORTEST_HASH 7
#define LONGEST_HASH 64
/* The whole report waits for this request, and is of use without it. */
#define MAX_WAIT_SECONDS 10

bool head_lines_is_commit(const char *text)
{
	size_t len = text ? strspn(text, "0123456789abcdefABCDEF") : 0;

	return len >= SHORTEST_HASH && len <= LONGEST_HASH && !text[len];
}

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

void head_lines_choose(struct head_lines *head, const struct origin *run, const char *named)
{
	const char *tested = named ? named : merge_commit(run);

	if (head_lines_is_commit(tested) && head_lines_is_commit(run->sha) &&
	    strncasecmp(run->sha, tested, strlen(tested)) != 0)
		head->tested = tested;
}

static int read_diff(struct head_lines *head, const struct buf *diff, struct error *err)
{
	struct source *source = source_from_memory(buf_text(diff), diff->len);
	int rc = cov_diff_read(&head->diff, source, err);

	if (rc < 0)
		cov_diff_release(&head->diff);
	source_free(source);
	return rc;
}

static int ask_git(struct head_lines *head, const char *sha, struct error *err)
{
	struct buf diff = BUF_INIT;
	int rc = git_diff(sha, head->tested, &diff, err);

	if (rc == 0)
		rc = read_diff(head, &diff, err);
	head->whole = rc == 0;
	buf_release(&diff);
	return rc;
}

static int ask_github(struct head_lines *head, const struct origin *run,
		      const struct retry_options *retry, struct error *err)
{
	const struct retry_options once = {
		.timeout_seconds = MIN(retry->timeout_seconds, MAX_WAIT_SECONDS),
	};
	struct github *github = github_new(&once);
	struct buf diff = BUF_INIT;
	bool whole = false;
	int rc;

	if (!github_has_token(github))
		rc = error_set(err, "neither GH_TOKEN nor GITHUB_TOKEN is set");
	else if (!run->repo || !github_is_repo(run->repo))
		rc = error_set(err, "the repository is unknown");
	else
		rc = github_compare(github, run->repo, run->sha, head->tested, &diff,
				    &head->left_out, &whole, err);
	if (rc == 0)
		rc = read_diff(head, &diff, err);
	head->whole = rc == 0 && whole;
	buf_release(&diff);
	github_free(github);
	return rc;
}

int head_lines_compare(struct head_lines *head, const struct origin *run,
		       const struct retry_options *retry, struct error *err)
{
	if (ask_git(head, run->sha, err) == 0)
		return 0;
	return ask_github(head, run, retry, err);
}

void head_lines_release(struct head_lines *head)
{
	table_release(&head->left_out);
	cov_diff_release(&head->diff);
}

enum head_answer head_lines_move(const struct head_lines *head, const char **path,
				 struct line_range *lines)
{
	const struct cov_past *past = *path ? table_get(&head->diff.pasts, *path) : NULL;
	bool has_first, has_last;

	if (!head->tested || !*path)
		return HEAD_HAS_IT;
	if (!past)
		return head->whole && !table_has(&head->left_out, *path) ? HEAD_HAS_IT
									 : HEAD_UNKNOWN;
	*path = past->is_new ? NULL : text_or(past->old_path, *path);
	if (past->is_new || lines->first <= 0) {
		*lines = (struct line_range){ 0 };
		return past->is_new ? HEAD_LACKS_IT : HEAD_HAS_IT;
	}
	lines->last = MAX(lines->first, lines->last);
	has_first = cov_past_line(past, &lines->first);
	has_last = cov_past_line(past, &lines->last);
	if (!lines->first)
		lines->first = lines->last;
	return has_first && has_last ? HEAD_HAS_IT : HEAD_LACKS_IT;
}

static void link_to_tested(const struct head_lines *head, struct buf *url, const struct origin *run,
			   const char *path, struct line_range lines)
{
	struct origin tested = *run;

	tested.sha = text_or(head->tested, run->sha);
	link_to_lines(url, &tested, path, lines);
}

void head_lines_link(const struct head_lines *head, struct buf *url, const struct origin *run,
		     const char *path, struct line_range lines)
{
	const char *head_path = path;
	struct line_range moved = lines;

	if (head_lines_move(head, &head_path, &moved) == HEAD_HAS_IT)
		link_to_lines(url, run, head_path, moved);
	else
		link_to_tested(head, url, run, path, lines);
}

void head_lines_link_prefix(const struct head_lines *head, struct buf *url,
			    const struct origin *run)
{
	if (head->whole && !head->diff.pasts.count && !head->left_out.count)
		link_to_lines(url, run, "", (struct line_range){ 0 });
	else
		link_to_tested(head, url, run, "", (struct line_range){ 0 });
}
