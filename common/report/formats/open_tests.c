#include "report/formats/open_tests.h"

#define MIN_ENDED_WORTH_DROPPING 1024

static void *item_at(const struct table *items, size_t entry)
{
	return *(void **)table_value(items, entry);
}

void *open_tests_get(const struct open_tests *running, const char *name)
{
	void **item = table_get(&running->items, name);

	return item ? *item : NULL;
}

/* A table cannot forget a key, so the open ones move to a new one. */
static void drop_ended(struct open_tests *running)
{
	struct table kept = TABLE_INIT(void *);

	for (size_t i = 0; i < running->items.count; i++)
		if (item_at(&running->items, i))
			*(void **)table_put(&kept, table_key(&running->items, i)) =
				item_at(&running->items, i);
	table_release(&running->items);
	running->items = kept;
}

void open_tests_start(struct open_tests *running, const char *name, void *item)
{
	if (!running->items.count ||
	    running->items.count > 2 * running->open + MIN_ENDED_WORTH_DROPPING)
		drop_ended(running);
	*(void **)table_put(&running->items, name) = item;
	running->open++;
}

void *open_tests_end(struct open_tests *running, const char *name)
{
	void **slot = table_get(&running->items, name);
	void *item = slot ? *slot : NULL;

	if (item) {
		*slot = NULL;
		running->open--;
	}
	return item;
}

void open_tests_end_all(struct open_tests *running, void (*take)(void *item, void *context),
			void *context)
{
	for (size_t i = 0; i < running->items.count; i++)
		if (item_at(&running->items, i))
			take(item_at(&running->items, i), context);
	table_release(&running->items);
	running->open = 0;
}
