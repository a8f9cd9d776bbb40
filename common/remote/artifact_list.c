#include "remote/artifact_list.h"

#include <inttypes.h>

#include "base/glob.h"
#include "shards/artifact_names.h"

#define OTHER_NAMES_SHOWN 5

void catalog_release(struct catalog *catalog)
{
	free(catalog->items.items);
	table_release(&catalog->other_names);
	arena_release(&catalog->memory);
}

bool catalog_wants(struct catalog *catalog, const char *name)
{
	if (!catalog->selection->names.count || glob_match_any(catalog->selection->names, name))
		return true;
	if (catalog->other_names.count <= OTHER_NAMES_SHOWN)
		table_insert(&catalog->other_names, name);
	return false;
}

/* The table's value for what the attempts of name have in common. */
static void *put_logical(struct table *table, const char *name)
{
	struct buf logical = BUF_INIT;
	void *value;

	names_add_logical(&logical, name);
	value = table_put(table, buf_text(&logical));
	buf_release(&logical);
	return value;
}

/*
 * linux/junit.zip and mac/junit.zip are neither one configuration nor attempts of one thing, so
 * objects that only their folders tell apart are called by those too.
 */
static void name_artifacts(struct catalog *catalog)
{
	struct namesakes {
		const char *first_place;
		bool scattered;
	};
	struct table names = TABLE_INIT(struct namesakes);
	struct buf place = BUF_INIT;

	for (size_t i = 0; i < catalog->items.count; i++) {
		const struct item *item = &catalog->items.items[i];
		struct namesakes *namesakes = put_logical(&names, item->name);

		if (!item->place)
			continue;
		buf_clear(&place);
		names_add_logical(&place, item->place);
		if (!namesakes->first_place)
			namesakes->first_place = arena_strdup(&catalog->memory, buf_text(&place));
		namesakes->scattered |= !text_equals(namesakes->first_place, buf_text(&place));
	}
	for (size_t i = 0; i < catalog->items.count; i++) {
		struct item *item = &catalog->items.items[i];
		const struct namesakes *namesakes = put_logical(&names, item->name);

		item->origin.artifact =
			item->place && namesakes->scattered ? item->place : item->name;
	}
	buf_release(&place);
	table_release(&names);
}

static bool is_of_wanted_attempt(const struct catalog *catalog, int64_t attempt)
{
	int64_t last = catalog->run.attempt;

	return !last || (catalog->selection->only_attempt ? attempt == last : attempt <= last);
}

/* Ids do not follow time, so they only break ties. */
static int compare_items(const void *a, const void *b)
{
	const struct item *one = a, *other = b;
	int order = COMPARE(other->origin.attempt, one->origin.attempt);

	order = order ? order : strcmp(one->name, other->name);
	order = order ? order : COMPARE(other->created, one->created);
	order = order ? order : COMPARE(other->id, one->id);
	return order ? order : text_compare(one->key, other->key);
}

/* GitHub's copy has the attempt in its name, and S3's in its key; the job id is in both. */
static const char *twin_key(struct buf *key, const struct item *item, int64_t attempt)
{
	buf_clear(key);
	buf_printf(key, "%" PRId64 " %" PRId64 " ", attempt, names_job_id(item->name));
	names_add_logical(key, item->origin.artifact);
	return key->data;
}

/* An object whose key names no attempt is the twin of GitHub's newest, or else of this attempt. */
static void join_twins(struct catalog *catalog)
{
	struct table on_github = TABLE_INIT(struct item *);
	struct item *items = catalog->items.items;
	struct buf key = BUF_INIT;

	VECTOR_SORT(catalog->items, compare_items);
	for (size_t i = catalog->items.count; i--;) {
		if (items[i].store != STORE_GITHUB ||
		    (catalog->run.attempt && items[i].origin.attempt > catalog->run.attempt))
			continue;
		*(struct item **)table_put(&on_github, twin_key(&key, &items[i], 0)) = &items[i];
		twin_key(&key, &items[i], items[i].origin.attempt);
		*(struct item **)table_put(&on_github, key.data) = &items[i];
	}
	for (size_t i = 0; i < catalog->items.count; i++) {
		struct item *object = &items[i];
		struct item **artifact;

		if (object->store != STORE_S3)
			continue;
		artifact = table_get(&on_github, twin_key(&key, object, object->origin.attempt));
		if (artifact && !(*artifact)->twin) {
			struct item *copy = arena_alloc(&catalog->memory, sizeof(*copy));

			*copy = *object;
			(*artifact)->twin = copy;
			object->twin = copy;
		} else if (!object->origin.attempt) {
			object->origin.attempt = catalog->run.attempt;
		}
	}
	buf_release(&key);
	table_release(&on_github);
}

static void drop_unwanted(struct catalog *catalog)
{
	size_t kept = 0;

	for (size_t i = 0; i < catalog->items.count; i++) {
		const struct item *item = &catalog->items.items[i];

		if (item->store == STORE_S3 && item->twin)
			continue;
		if (is_of_wanted_attempt(catalog, item->origin.attempt))
			catalog->items.items[kept++] = *item;
		else
			catalog->other_attempts++;
	}
	catalog->items.count = kept;
}

/* Equal names within one attempt come from parallel jobs, and all count. */
static void mark_superseded(struct catalog *catalog)
{
	struct table newest = TABLE_INIT(int64_t);

	for (size_t i = 0; i < catalog->items.count; i++) {
		struct origin *origin = &catalog->items.items[i].origin;
		int64_t *attempt = put_logical(&newest, origin->artifact);

		*attempt = MAX(*attempt, origin->attempt);
		origin->superseded = origin->attempt && origin->attempt < *attempt;
	}
	table_release(&newest);
}

void catalog_settle(struct catalog *catalog)
{
	name_artifacts(catalog);
	join_twins(catalog);
	drop_unwanted(catalog);
	VECTOR_SORT(catalog->items, compare_items);
	mark_superseded(catalog);
}

size_t catalog_drop_expired(struct catalog *catalog)
{
	size_t before = catalog->items.count;

	catalog->items.count = 0;
	for (size_t i = 0; i < before; i++)
		if (!item_is_lost(&catalog->items.items[i]))
			catalog->items.items[catalog->items.count++] = catalog->items.items[i];
	return before - catalog->items.count;
}

static void add_other_names(struct buf *out, const struct table *names)
{
	buf_puts(out, "; check --name against what there is: ");
	for (size_t i = 0; i < MIN(names->count, OTHER_NAMES_SHOWN); i++)
		buf_printf(out, "%s%s", i ? ", " : "", table_key(names, i));
	if (names->count > OTHER_NAMES_SHOWN)
		buf_puts(out, " and more (see --list)");
}

void catalog_explain_emptiness(const struct catalog *catalog, struct buf *out)
{
	struct texts names = catalog->selection->names;

	buf_puts(out, "no artifact");
	for (size_t i = 0; i < names.count; i++)
		buf_printf(out, " %s '%s'", i ? "or" : "matches", names.items[i]);
	if (!names.count)
		buf_puts(out, " was found");
	if (catalog->other_attempts)
		buf_printf(out,
			   " %s attempt %" PRId64 ", though other attempts have %" PRId64
			   "; check --attempt and --only-attempt",
			   catalog->selection->only_attempt ? "in" : "as of", catalog->run.attempt,
			   catalog->other_attempts);
	else if (catalog->other_names.count)
		add_other_names(out, &catalog->other_names);
	else
		buf_puts(out, "; check that the tests' jobs upload their reports with "
			      "'if: always()', and that this job 'needs' them");
}
