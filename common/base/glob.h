/* The patterns that options take. */
#ifndef BASE_GLOB_H
#define BASE_GLOB_H

#include <stdbool.h>

#include "base/text.h"

/* For tests' ids, which are full of brackets and backslashes: only "*" and "?" are special. */
bool glob_match_id(const char *pattern, const char *text);

/* For names and paths: a shell pattern in which "*" also matches slashes, or the text itself. */
bool glob_match(const char *pattern, const char *text);
bool glob_match_nocase(const char *pattern, const char *text);
bool glob_match_any(struct texts patterns, const char *text);

/*
 * The same against a path, or against what follows any of its slashes unless the pattern starts
 * with one. A pattern that matches a folder matches all that is in it; "**" may match no folder.
 */
bool glob_match_path(const char *pattern, const char *path);

/* Does path match an include, or are there none, and no exclude? */
bool glob_selects_path(struct texts include, struct texts exclude, const char *path);

/*
 * Gives found the paths that match, in order, and returns their number. This is the shell's
 * pattern, whose "*" stops at a slash, with "**" for any depth of folders.
 */
size_t glob_expand(const char *pattern, void (*found)(const char *path, void *context),
		   void *context);

#endif
