#include "remote/github_compare.h"

#include "base/text.h"

/* GitHub lists no more, and does not say that it stopped. */
#define MAX_FILES 300
/* What git calls a file with no bytes. */
#define EMPTY_BLOB "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391"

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
	/* A binary or very large file may be "modified" with no changes counted. */
	if (!patch && !is_new &&
	    (json_get_int(file, "changes") || text_equals(status, "modified"))) {
		table_insert(left_out, name);
		return;
	}
	if (!patch && is_new && with_new &&
	    (json_get_int(file, "changes") ||
	     !text_equals(json_get_text(file, "sha"), EMPTY_BLOB))) {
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
	/* The first page has the files, however few commits it lists. */
	char *path = xasprintf("/repos/%s/compare/%s...%s?per_page=1", repo, ancestor, commit);
	const struct github_call call = { .path = path, .permission = "contents: read" };
	struct github_reply reply = { 0 };
	int rc = github_request(github, &call, &reply, err);
	const json_t *files = json_object_get(reply.json, "files");

	if (rc == 0 && !json_is_array(files))
		rc = error_set(err, "GitHub's comparison lists no files");
	else if (rc == 0 && json_get_int(reply.json, "behind_by"))
		rc = error_set(err, "%s does not descend from %s", commit, ancestor);
	*whole = rc == 0 && json_array_size(files) < MAX_FILES;
	for (size_t i = 0; rc == 0 && i < json_array_size(files); i++)
		add_file(diff, left_out, with_new, json_array_get(files, i));
	json_decref(reply.json);
	free(path);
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
	bool whole = false;
	int rc = github_has_token(github)
			 ? compare(github, repo, ancestor, commit, true, diff, &left_out, &whole,
				   err)
			 : error_set(err, "neither GH_TOKEN nor GITHUB_TOKEN is set");

	if (rc == 0 && !whole)
		rc = error_set(err, "GitHub's API lists only %d changed files", MAX_FILES);
	else if (rc == 0 && left_out.count)
		rc = error_set(err, "GitHub's API does not give the lines of %s",
			       table_key(&left_out, 0));
	table_release(&left_out);
	return rc;
}
