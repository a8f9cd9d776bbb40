#include "remote/github_commits.h"

#include "remote/url.h"

/* Takes path. */
static json_t *get(struct github *github, char *path, struct error *err)
{
	const struct github_call call = { .path = path, .permission = "contents: read" };
	struct github_reply reply = { 0 };

	if (!github_has_token(github))
		error_format(err, "neither GH_TOKEN nor GITHUB_TOKEN is set");
	else if (github_request(github, &call, &reply, err) == 0 && !reply.json)
		error_format(err, "GitHub's reply is empty");
	free(path);
	return reply.json;
}

json_t *github_commits(struct github *github, const char *repo, const char *from, const char *until,
		       int count, struct error *err)
{
	struct buf path = BUF_INIT;

	buf_printf(&path, "/repos/%s/commits?per_page=%d&sha=", repo, count);
	url_add_encoded(&path, from);
	if (until) {
		buf_puts(&path, "&until=");
		url_add_encoded(&path, until);
	}
	return get(github, buf_detach(&path), err);
}

int github_merge_base(struct github *github, const char *repo, const char *one, const char *other,
		      struct buf *hash, struct error *err)
{
	json_t *comparison = get(
		github, xasprintf("/repos/%s/compare/%s...%s?per_page=1", repo, one, other), err);

	buf_puts(hash,
		 text_or(json_get_text(json_object_get(comparison, "merge_base_commit"), "sha"),
			 ""));
	json_decref(comparison);
	return comparison ? 0 : -1;
}
