#include "coverage/keyed_vector.h"

#include <stdbool.h>
#include <string.h>

static char *item_at(const struct pile *pile, const struct pile_kind *kind, size_t index)
{
	return (char *)pile->items + index * kind->size;
}

static bool is_tidy(const struct pile *pile, const struct pile_kind *kind)
{
	for (size_t i = 1; i < pile->count; i++)
		if (kind->compare(item_at(pile, kind, i - 1), item_at(pile, kind, i)) >= 0)
			return false;
	return true;
}

void pile_tidy(struct pile *pile, const struct pile_kind *kind)
{
	if (!is_tidy(pile, kind)) {
		size_t last = 0;

		sort_array(pile->items, pile->count, kind->size, kind->compare);
		for (size_t i = 1; i < pile->count; i++) {
			char *item = item_at(pile, kind, i);

			if (kind->compare(item_at(pile, kind, last), item) == 0)
				kind->combine(item_at(pile, kind, last), item);
			else
				memmove(item_at(pile, kind, ++last), item, kind->size);
		}
		pile->count = last + 1;
	}
	pile->tidy_count = pile->count;
}

void pile_move_tail(struct pile *into, struct pile *from, size_t alike,
		    const struct pile_kind *kind)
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
		pile_tidy(into, kind);
}
