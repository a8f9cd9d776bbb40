#include "cli/suggestion.h"

#include <stdbool.h>
#include <string.h>

#include "base/alloc.h"

#define LONGEST_COMPARED_NAME 48

/* Levenshtein's distance from the first len bytes of typed to name. */
static size_t edit_distance(const char *typed, size_t len, const char *name)
{
	size_t row[LONGEST_COMPARED_NAME + 1];

	len = MIN(len, LONGEST_COMPARED_NAME);
	for (size_t i = 0; i <= len; i++)
		row[i] = i;
	for (; *name; name++) {
		size_t diagonal = row[0]++;

		for (size_t i = 1; i <= len; i++) {
			size_t replaced = diagonal + (typed[i - 1] != *name);

			diagonal = row[i];
			row[i] = MIN(replaced, MIN(row[i], row[i - 1]) + 1);
		}
	}
	return row[len];
}

struct suggestion suggestion_for(const char *typed, size_t len)
{
	return (struct suggestion){ .typed = typed, .len = len, .distance = 3 + len / 8 };
}

void suggestion_consider(struct suggestion *best, const char *name)
{
	size_t len = best->len;
	bool is_start = len >= 2 && !strncmp(name, best->typed, len);
	size_t distance =
		is_start ? MIN(strlen(name) - len, 2) : edit_distance(best->typed, len, name);

	if (distance < best->distance && (is_start || distance < len)) {
		best->name = name;
		best->distance = distance;
	}
}
