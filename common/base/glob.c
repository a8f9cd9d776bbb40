#include "base/glob.h"

#include <fnmatch.h>
#include <stdlib.h>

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
