/*
 * A comment starts with a hidden marker, which every later version has to know again:
 *
 *	<!-- testpipe-report v1 key=DIGEST run=ID commit=DIGEST -->
 *
 * The digests keep out of the marker whatever could end it early.
 */
#include "remote/github_comment.h"

#include <inttypes.h>

#include "base/hash.h"

#define PERMISSION "pull-requests: write"
#define MAX_POSTS 3

/* How sure it is that this token wrote a marked comment. Anyone can copy a marker. */
enum authorship { AUTHOR_STRANGER, AUTHOR_SOME_APP, AUTHOR_SELF };

struct upkeep {
	struct github *github;
	const struct github_target *target;
	struct github_reply *reply;
	char *marker_start, *marker_end; /* What stands before and after the run's id. */
	json_t *body;
	json_t *user; /* The token's; NULL for an app's, and until it has been asked for. */
	bool user_asked;
	bool only_edits;

	/* The best comment so far. */
	enum authorship authorship;
	int64_t id;
	bool is_newer;
};

static uint64_t digest_of(const char *text)
{
	text = text_or(text, "");
	return hash_stable(0, text, strlen(text));
}

/* An app's token, as a workflow's is, may not ask who it is. */
static const char *own_login(struct upkeep *upkeep)
{
	struct github_reply reply;
	struct error ignored;

	if (!upkeep->user_asked &&
	    github_request(upkeep->github, &(struct github_call){ .path = "/user" }, &reply,
			   &ignored) == 0)
		upkeep->user = reply.json;
	upkeep->user_asked = true;
	return json_get_text(upkeep->user, "login");
}

static enum authorship authorship_of(struct upkeep *upkeep, const json_t *author)
{
	const char *login = json_get_text(author, "login");

	if (text_equals(login, GITHUB_ACTIONS_BOT))
		return AUTHOR_SELF;
	if (own_login(upkeep))
		return text_equals(login, own_login(upkeep)) ? AUTHOR_SELF : AUTHOR_STRANGER;
	return text_equals(json_get_text(author, "type"), "Bot") ? AUTHOR_SOME_APP
								 : AUTHOR_STRANGER;
}

static void consider(const json_t *comment, void *context)
{
	struct upkeep *upkeep = context;
	const char *rest = text_after(json_get_text(comment, "body"), upkeep->marker_start);
	int64_t own_run = upkeep->target->run.run_id, run;
	enum authorship authorship;

	if (!rest || !number_take(&rest, &run))
		return;
	authorship = authorship_of(upkeep, json_object_get(comment, "user"));
	if (authorship <= upkeep->authorship)
		return;
	upkeep->authorship = authorship;
	upkeep->id = json_get_int(comment, "id");
	upkeep->is_newer = own_run && run > own_run && !text_starts_with(rest, upkeep->marker_end);
}

static bool is_found(void *context)
{
	return ((const struct upkeep *)context)->authorship == AUTHOR_SELF;
}

static int find(struct upkeep *upkeep, struct error *err)
{
	const struct github_listing listing = { NULL, consider, is_found, upkeep };
	char *path = xasprintf("/repos/%s/issues/%" PRId64 "/comments?per_page=" GITHUB_PAGE_SIZE,
			       upkeep->target->run.repo, upkeep->target->pull_request);
	const struct github_call call = { .path = path, .permission = PERMISSION };
	int rc;

	upkeep->authorship = AUTHOR_STRANGER;
	upkeep->id = 0;
	upkeep->is_newer = false;
	rc = github_list(upkeep->github, &call, &listing, upkeep->reply, err);
	free(path);
	return rc;
}

/* Edits the comment of that id; with 0, makes one. */
static int send_body(struct upkeep *upkeep, int64_t id, struct error *err)
{
	const char *repo = upkeep->target->run.repo;
	char *path = id ? xasprintf("/repos/%s/issues/comments/%" PRId64, repo, id)
			: xasprintf("/repos/%s/issues/%" PRId64 "/comments", repo,
				    upkeep->target->pull_request);
	const struct github_call call = { .method = id ? "PATCH" : "POST",
					  .path = path,
					  .body = upkeep->body,
					  .repeatable = id != 0,
					  .permission = PERMISSION };
	int rc = github_request(upkeep->github, &call, upkeep->reply, err);

	json_decref(upkeep->reply->json);
	upkeep->reply->json = NULL;
	free(path);
	return rc;
}

/* Was the comment deleted a moment ago, or is it another app's after all? */
static bool is_out_of_reach(const struct upkeep *upkeep)
{
	return upkeep->reply->status == HTTP_NOT_FOUND ||
	       (text_equals(upkeep->reply->kind, "no-permission") &&
		upkeep->authorship == AUTHOR_SOME_APP);
}

/* A POST whose reply was lost may have made the comment, so each try starts by looking for it. */
static int keep_up(struct upkeep *upkeep, struct error *err)
{
	for (int posts = 1;; posts++) {
		if (find(upkeep, err) < 0)
			return -1;
		if (upkeep->is_newer)
			return 0;
		if (upkeep->id && send_body(upkeep, upkeep->id, err) == 0)
			return 1;
		if (upkeep->id && !is_out_of_reach(upkeep))
			return -1;
		if (upkeep->only_edits || send_body(upkeep, 0, err) == 0)
			return 1;
		if (!upkeep->reply->uncertain || posts == MAX_POSTS)
			return -1;
	}
}

int github_comment_put(struct github *github, const struct github_target *target,
		       const struct github_comment *comment, struct github_reply *reply,
		       struct error *err)
{
	struct upkeep upkeep = {
		.github = github,
		.target = target,
		.reply = reply,
		.only_edits = comment->only_edits,
		.marker_start = xasprintf("<!-- testpipe-report v1 key=%016" PRIx64 " run=",
					  digest_of(comment->key)),
		.marker_end = xasprintf(" commit=%016" PRIx64 " -->", digest_of(target->run.sha)),
	};
	char *text = xasprintf("%s%" PRId64 "%s\n%s", upkeep.marker_start,
			       MAX(target->run.run_id, 0), upkeep.marker_end, comment->markdown);
	int rc;

	upkeep.body = json_pack("{s:s}", "body", text);
	if (!upkeep.body)
		out_of_memory();
	rc = keep_up(&upkeep, err);
	json_decref(upkeep.body);
	json_decref(upkeep.user);
	free(upkeep.marker_start);
	free(upkeep.marker_end);
	free(text);
	return rc;
}
