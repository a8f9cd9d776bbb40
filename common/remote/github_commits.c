#include "remote/github_commits.h"

#include "remote/url.h"

/* GitHub lists no more, and does not say that it stopped. */
#define MAX_FILES 300
/* What git calls a file with no bytes. */
#define EMPTY_BLOB "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391"

/* Takes path. */
static json_t *get(struct github *github, char *path, struct error *err)
{
	const struct github_call call = { .path = path, .permission = "contents: read" };
	struct github_reply reply = { 0 };

	if (github_need_token(github, err) == 0)
		(void)github_request(github, &call, &reply, err);
	free(path);
	return reply.json;
}

json_t *github_commits(struct github *github, const char *repo, const char *from, const char *until,
		       int count, struct error *err)
{
	struct buf path = BUF_INIT;

	buf_printf(&path, "/repos/%s/commits?per_page=%d", repo, count);
	url_add_parameter(&path, "sha", from);
	url_add_parameter(&path, "until", until);
	return get(github, buf_detach(&path), err);
}

/* The first page has the files, however few commits it lists. */
static json_t *get_comparison(struct github *github, const char *repo, const char *one,
			      const char *other, struct error *err)
{
	return get(github, xasprintf("/repos/%s/compare/%s...%s?per_page=1", repo, one, other),
		   err);
}

int github_merge_base(struct github *github, const char *repo, const char *one, const char *other,
		      struct buf *hash, struct error *err)
{
	json_t *comparison = get_comparison(github, repo, one, other, err);

	if (!comparison)
		return -1;
	buf_set(hash, json_get_text(json_object_get(comparison, "merge_base_commit"), "sha"));
	json_decref(comparison);
	return 0;
}

static void add_name(struct buf *diff, const char *label, const char *prefix, const char *name)
{
	buf_printf(diff, "%s \"%s", label, prefix);
	for (; *name; name++) {
		if ((unsigned char)*name < ' ' || strchr("\"\\", *name))
			buf_printf(diff, "\\%03o", (unsigned)*name);
		else
			buf_putc(diff, *name);
	}
	buf_puts(diff, "\"\n");
}

/* A binary or very large file has no changes counted. */
static bool has_changed_lines(const json_t *file, bool is_new)
{
	if (json_get_int(file, "changes"))
		return true;
	return is_new ? !text_equals(json_get_text(file, "sha"), EMPTY_BLOB)
		      : text_equals(json_get_text(file, "status"), "modified");
}

static void add_file(struct buf *diff, struct table *left_out, bool with_new, const json_t *file)
{
	const char *name = json_get_text(file, "filename"), *patch = json_get_text(file, "patch");
	const char *status = json_get_text(file, "status");
	const char *old_name = json_get_text(file, "previous_filename");
	bool is_new = text_equals(status, "added") || text_equals(status, "copied");

	if (!name)
		return;
	if (text_equals(status, "removed")) {
		add_name(diff, "---", "a/", name);
		buf_puts(diff, "+++ /dev/null\n");
		return;
	}
	if (!patch && (!is_new || with_new) && has_changed_lines(file, is_new)) {
		table_insert(left_out, name);
		return;
	}
	if (old_name && !is_new) {
		add_name(diff, "rename from", "", old_name);
		add_name(diff, "rename to", "", name);
	}
	if (is_new)
		buf_puts(diff, "--- /dev/null\n");
	else
		add_name(diff, "---", "a/", text_or(old_name, name));
	add_name(diff, "+++", "b/", name);
	if (patch && (!is_new || with_new))
		buf_printf(diff, "%s\n", patch);
}

static int compare(struct github *github, const char *repo, const char *ancestor,
		   const char *commit, bool with_new, struct buf *diff, struct table *left_out,
		   bool *whole, struct error *err)
{
	json_t *comparison = get_comparison(github, repo, ancestor, commit, err);
	const json_t *files = json_object_get(comparison, "files");
	int rc = comparison ? 0 : -1;

	if (rc == 0 && !json_is_array(files))
		rc = error_set(err, "GitHub's comparison lists no files");
	else if (json_get_int(comparison, "behind_by"))
		rc = error_set(err, "%s does not descend from %s", commit, ancestor);
	*whole = rc == 0 && json_array_size(files) < MAX_FILES;
	buf_clear(diff);
	for (size_t i = 0; rc == 0 && i < json_array_size(files); i++)
		add_file(diff, left_out, with_new, json_array_get(files, i));
	json_decref(comparison);
	return rc;
}

int github_compare(struct github *github, const char *repo, const char *ancestor,
		   const char *commit, struct buf *diff, struct table *left_out, bool *whole,
		   struct error *err)
{
	return compare(github, repo, ancestor, commit, false, diff, left_out, whole, err);
}

int github_compare_whole(struct github *github, const char *repo, const char *ancestor,
			 const char *commit, struct buf *diff, struct error *err)
{
	struct table left_out = { 0 };
	bool whole;
	int rc = compare(github, repo, ancestor, commit, true, diff, &left_out, &whole, err);

	if (rc == 0 && !whole)
		rc = error_set(err, "GitHub's API lists only %d changed files", MAX_FILES);
	else if (rc == 0 && left_out.count)
		rc = error_set(err, "GitHub's API does not give the lines of %s",
			       table_key(&left_out, 0));
	table_release(&left_out);
	return rc;
}
