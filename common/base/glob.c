#include "base/glob.h"

#include <dirent.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/env.h"
#include "base/table.h"

bool glob_match_id(const char *pattern, const char *text)
{
	const char *after_star = NULL, *resume = NULL;

	while (*text) {
		if (*pattern == '*') {
			after_star = ++pattern;
			resume = text;
		} else if (*pattern == '?' || *pattern == *text) {
			text++;
			while (*pattern == '?' && (*text & 0xC0) == 0x80)
				text++;
			pattern++;
		} else if (after_star) {
			pattern = after_star;
			text = ++resume;
		} else {
			return false;
		}
	}
	return !pattern[strspn(pattern, "*")];
}

bool glob_match(const char *pattern, const char *text)
{
	return !strcmp(pattern, text) || fnmatch(pattern, text, 0) == 0;
}

bool glob_match_nocase(const char *pattern, const char *text)
{
	return !strcmp(pattern, text) || fnmatch(pattern, text, FNM_CASEFOLD) == 0;
}

bool glob_match_any(struct texts patterns, const char *text)
{
	for (size_t i = 0; i < patterns.count; i++)
		if (glob_match(patterns.items[i], text))
			return true;
	return false;
}

/* Tries each "**" between slashes both as some folders and as none. */
static bool match_with_optional_folders(char *pattern, size_t from, const char *path)
{
	char *stars = strstr(pattern + from, "/**/");
	char *without;
	bool match;

	if (!stars)
		return fnmatch(pattern, path, 0) == 0;
	from = (size_t)(stars - pattern);
	without = xasprintf("%.*s%s", (int)from, pattern, stars + 3);
	match = match_with_optional_folders(without, from, path) ||
		match_with_optional_folders(pattern, from + 3, path);
	free(without);
	return match;
}

bool glob_match_path(const char *pattern, const char *path)
{
	/* With a slash at both ends of the path, one pattern covers every place to match. */
	char *fenced = xasprintf("%s%s/", *path == '/' ? "" : "/", path);
	char *wanted = xasprintf("%s%s%s", *pattern == '/' ? "" : "*/",
				 text_or(text_after(pattern, "./"), pattern),
				 text_ends_with(pattern, "/") ? "*" : "/*");
	bool match = !strcmp(pattern, path) || match_with_optional_folders(wanted, 0, fenced);

	free(fenced);
	free(wanted);
	return match;
}

static bool path_matches_any(struct texts patterns, const char *path)
{
	for (size_t i = 0; i < patterns.count; i++)
		if (glob_match_path(patterns.items[i], path))
			return true;
	return false;
}

bool glob_selects_path(struct texts include, struct texts exclude, const char *path)
{
	return (!include.count || path_matches_any(include, path)) &&
	       !path_matches_any(exclude, path);
}

/* "**" follows no link, which might lead in a circle, and keeps out of the tools' own folders. */
static bool is_worth_entering(const char *path, const char *name)
{
	struct stat status;

	return !text_equals(name, ".git") && !text_equals(name, ENV_LOCAL_WORK_DIR) &&
	       lstat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

/* Adds what matches pattern under path, which is empty or ends in a slash until pattern is used up.
 */
static void expand(struct table *paths, struct buf *path, const char *pattern)
{
	size_t start = path->len, len = strcspn(pattern, "/");
	const char *rest = pattern + len + strspn(pattern + len, "/");
	char *part = xstrndup(pattern, len);
	bool deep = text_equals(part, "**");
	DIR *folder = NULL;

	if (!*pattern) {
		if (access(buf_text(path), F_OK) == 0)
			table_insert(paths, path->data);
	} else if (strpbrk(part, "*?[\\")) {
		folder = opendir(text_or(buf_text(path), "."));
		if (deep)
			expand(paths, path, text_or(rest, "*"));
	} else {
		buf_add(path, pattern, len + (pattern[len] == '/'));
		expand(paths, path, rest);
	}
	for (struct dirent *entry; folder && (entry = readdir(folder));) {
		const char *name = entry->d_name;

		buf_truncate(path, start);
		buf_puts(path, name);
		if (text_equals(name, ".") || text_equals(name, "..") ||
		    (deep ? !is_worth_entering(path->data, name) : fnmatch(part, name, FNM_PERIOD)))
			continue;
		if (deep || pattern[len])
			buf_putc(path, '/');
		expand(paths, path, deep ? pattern : rest);
	}
	if (folder)
		closedir(folder);
	buf_truncate(path, start);
	free(part);
}

size_t glob_expand(const char *pattern, void (*found)(const char *path, void *context),
		   void *context)
{
	struct table paths = { 0 };
	struct buf path = BUF_INIT;
	size_t *order, count;

	expand(&paths, &path, pattern);
	buf_release(&path);
	order = table_sorted(&paths);
	count = paths.count;
	for (size_t i = 0; i < count; i++)
		found(table_key(&paths, order[i]), context);
	free(order);
	table_release(&paths);
	return count;
}
