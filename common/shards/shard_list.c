#include "shards/shard_list.h"

#include <string.h>

#include "base/alloc.h"

struct shard_total *shard_list_add(struct shard_list *list, int64_t index, int64_t of)
{
	size_t at = list->count;

	list->expected = MAX(list->expected, of);
	if (index < 1)
		return NULL;
	while (at && list->items[at - 1].index >= index)
		at--;
	if (at == list->count || list->items[at].index != index) {
		(void)VECTOR_PUSH(*list);
		memmove(list->items + at + 1, list->items + at,
			(list->count - 1 - at) * sizeof(*list->items));
		list->items[at] = (struct shard_total){ .index = index };
	}
	return &list->items[at];
}
