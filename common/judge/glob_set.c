#include "judge/glob_set.h"

#include <stdint.h>
#include <string.h>

#include "base/alloc.h"
#include "base/arena.h"
#include "base/glob.h"

/*
 * A glob is filed under a clue: a few of its literal bytes in a row, which any text that it matches
 * must hold. The clue that is rarest among the globs is taken to be rare among the texts. Globs
 * that have none are tried on every text.
 */
#define CLUE_BYTES sizeof(uint32_t)
#define SHELVES_A_GLOB 256
#define MAX_SHELVES 65536
#define GOLDEN_RATIO 0x9E3779B1U

struct glob {
	const char *pattern;
	size_t tag;
	const struct glob *next;
};

struct shelf {
	const struct glob *first;
	size_t mentions;
	uint64_t last_search; /* A text may hold a clue many times. */
};

struct glob_set {
	struct shelf *shelves, clueless; /* Filled at the first search. */
	size_t shelf_count;
	VECTOR(struct glob) globs;
	bool has_clues;
	uint64_t searches;
	struct arena memory;
};

struct glob_set *glob_set_new(void)
{
	return xcalloc(1, sizeof(struct glob_set));
}

void glob_set_free(struct glob_set *set)
{
	if (!set)
		return;
	free(set->shelves);
	free(set->globs.items);
	arena_release(&set->memory);
	free(set);
}

static struct shelf *shelf_of(struct glob_set *set, const char *clue)
{
	uint32_t bytes;

	memcpy(&bytes, clue, CLUE_BYTES);
	return &set->shelves[(uint64_t)(bytes * GOLDEN_RATIO) * set->shelf_count >> 32];
}

/* The shelf of the first clue from *at on, or NULL. Moves *at to the next place to look. */
static struct shelf *next_clue(struct glob_set *set, const char **at)
{
	for (size_t literals = 0; (*at)[literals];) {
		if ((*at)[literals] == '*' || (*at)[literals] == '?') {
			*at += literals + 1;
			literals = 0;
		} else if (++literals == CLUE_BYTES) {
			return shelf_of(set, (*at)++);
		}
	}
	return NULL;
}

void glob_set_add(struct glob_set *set, const char *pattern, size_t tag)
{
	*VECTOR_PUSH(set->globs) = (struct glob){ arena_strdup(&set->memory, pattern), tag, NULL };
}

static void shelve(struct glob_set *set, struct glob *glob)
{
	struct shelf *rarest = NULL, *shelf;

	for (const char *at = glob->pattern; (shelf = next_clue(set, &at));)
		if (!rarest || shelf->mentions <= rarest->mentions)
			rarest = shelf;
	if (rarest)
		set->has_clues = true;
	else
		rarest = &set->clueless;
	glob->next = rarest->first;
	rarest->first = glob;
}

static void shelve_all(struct glob_set *set)
{
	struct shelf *shelf;

	set->shelf_count = MIN(set->globs.count * SHELVES_A_GLOB, MAX_SHELVES);
	set->shelves = xcalloc(set->shelf_count, sizeof(*set->shelves));
	for (size_t i = 0; i < set->globs.count; i++)
		for (const char *at = set->globs.items[i].pattern; (shelf = next_clue(set, &at));)
			shelf->mentions++;
	for (size_t i = 0; i < set->globs.count; i++)
		shelve(set, &set->globs.items[i]);
}

static void search_shelf(const struct shelf *shelf, const char *text, const bool *unwanted,
			 struct tags *found)
{
	for (const struct glob *glob = shelf->first; glob; glob = glob->next)
		if (!(unwanted && unwanted[glob->tag]) && glob_match_id(glob->pattern, text))
			*VECTOR_PUSH(*found) = glob->tag;
}

void glob_set_find(struct glob_set *set, const char *text, const bool *unwanted, struct tags *found)
{
	size_t len;

	if (!set->searches++)
		shelve_all(set);
	len = set->has_clues ? strlen(text) : 0;
	search_shelf(&set->clueless, text, unwanted, found);
	for (size_t i = 0; i + CLUE_BYTES <= len; i++) {
		struct shelf *shelf = shelf_of(set, text + i);

		if (!shelf->first || shelf->last_search == set->searches)
			continue;
		shelf->last_search = set->searches;
		search_shelf(shelf, text, unwanted, found);
	}
}
