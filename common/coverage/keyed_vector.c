#include "coverage/keyed_vector.h"

#include <stdbool.h>
#include <string.h>

static char *item_at(const struct keyed_vector *vector, const struct keyed_vector_kind *kind,
		     size_t index)
{
	return (char *)vector->items + index * kind->size;
}

static bool is_tidy(const struct keyed_vector *vector, const struct keyed_vector_kind *kind)
{
	for (size_t i = 1; i < vector->count; i++)
		if (kind->compare(item_at(vector, kind, i - 1), item_at(vector, kind, i)) >= 0)
			return false;
	return true;
}

void keyed_vector_tidy(struct keyed_vector *vector, const struct keyed_vector_kind *kind)
{
	if (!is_tidy(vector, kind)) {
		size_t last = 0;

		sort_array(vector->items, vector->count, kind->size, kind->compare);
		for (size_t i = 1; i < vector->count; i++) {
			char *item = item_at(vector, kind, i);

			if (kind->compare(item_at(vector, kind, last), item) == 0)
				kind->combine(item_at(vector, kind, last), item);
			else
				memmove(item_at(vector, kind, ++last), item, kind->size);
		}
		vector->count = last + 1;
	}
	vector->tidy_count = vector->count;
}

void keyed_vector_move_tail(struct keyed_vector *into, struct keyed_vector *from, size_t alike,
			    const struct keyed_vector_kind *kind)
{
	size_t rest = from->count - alike;

	from->count = from->tidy_count = 0;
	if (!rest)
		return;
	if (into->room < into->count + rest) {
		into->room = into->count + MAX(rest, into->count / 2);
		into->items = xreallocarray(into->items, into->room, kind->size);
	}
	memcpy(item_at(into, kind, into->count), item_at(from, kind, alike), rest * kind->size);
	into->count += rest;
	/* Only on doubling, so that a million small additions do not take quadratic time. */
	if (into->count >= 2 * into->tidy_count)
		keyed_vector_tidy(into, kind);
}
