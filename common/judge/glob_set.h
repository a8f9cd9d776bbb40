/* Many globs, matched as by glob_match_id() against a text without trying each. */
#ifndef JUDGE_GLOB_SET_H
#define JUDGE_GLOB_SET_H

#include <stdbool.h>
#include <stddef.h>

struct glob_set;

struct glob_set *glob_set_new(void);
void glob_set_free(struct glob_set *set);

/* Only before the first search. It copies pattern; several may have one tag. */
void glob_set_add(struct glob_set *set, const char *pattern, size_t tag);

struct tags {
	size_t *items;
	size_t count, room;
};

/*
 * Adds the tag of each glob that matches text to found, in no order. unwanted may be NULL; else it
 * has a flag for each tag, and the globs of those that are set are passed over.
 */
void glob_set_find(struct glob_set *set, const char *text, const bool *unwanted,
		   struct tags *found);

#endif
