#include "remote/artifact_list.h"

#include <inttypes.h>
#include <strings.h>

#include "base/glob.h"
#include "remote/numbered_attempts.h"
#include "shards/artifact_names.h"
#include "shards/attempts.h"

#define OTHER_NAMES_SHOWN 5
#define OWN_NAME_DIGITS 16

void artifact_list_release(struct artifact_list *list)
{
	free(list->items.items);
	table_release(&list->other_names);
	arena_release(&list->memory);
}

/* Does word stand at name[at], and not in the middle of another, as "latest" does in "scalatest"?
 */
static bool starts_word(const char *name, size_t at, const char *word)
{
	bool capital = name[at] >= 'A' && name[at] <= 'Z';

	return !strncasecmp(name + at, word, strlen(word)) &&
	       (!at || !ascii_is_alpha(name[at - 1]) || (capital && name[at - 1] >= 'a'));
}

static bool suggests_reports(const char *name)
{
	for (size_t at = 0; name[at]; at++) {
		if (starts_word(name, at, "latest") || starts_word(name, at, "attest"))
			at += strlen("la");
		else if (!strncasecmp(name + at, "test", strlen("test")))
			return true;
	}
	return text_contains_nocase(name, "junit") || text_contains_nocase(name, "coverage");
}

/* A later attempt finds these among the run's artifacts. Only a glob that starts alike takes one.
 */
static bool is_own_and_unasked(const struct selection *selection, const char *name,
			       const char *prefix)
{
	const char *digest = text_after(name, prefix);

	for (size_t i = 0; i < selection->names.count; i++)
		if (text_starts_with(selection->names.items[i], prefix))
			return false;
	return digest && strspn(digest, "0123456789abcdef") == OWN_NAME_DIGITS;
}

bool artifact_list_wants(struct artifact_list *list, const char *name)
{
	const struct selection *selection = list->selection;

	if (is_own_and_unasked(selection, name, OWN_HISTORY_PREFIX) ||
	    is_own_and_unasked(selection, name, OWN_PAGE_PREFIX))
		return false;
	if (glob_match_any(selection->names, name) ||
	    (selection->reports ? suggests_reports(name) : !selection->names.count))
		return true;
	if (list->other_names.count <= OTHER_NAMES_SHOWN)
		table_insert(&list->other_names, name);
	return false;
}

/*
 * linux/junit.zip and mac/junit.zip are neither one configuration nor attempts of one thing, so
 * objects that only their folders tell apart are called by those too.
 */
static void name_artifacts(struct artifact_list *list)
{
	struct namesakes {
		const char *first_place;
		bool scattered;
	};
	struct table names = TABLE_INIT(struct namesakes);
	struct buf place = BUF_INIT;

	for (size_t i = 0; i < list->items.count; i++) {
		const struct item *item = &list->items.items[i];
		struct namesakes *namesakes = artifact_name_put_logical(&names, item->name);

		if (!item->place)
			continue;
		buf_clear(&place);
		artifact_name_add_logical(&place, item->place);
		if (!namesakes->first_place)
			namesakes->first_place = arena_strdup(&list->memory, buf_text(&place));
		namesakes->scattered |= !text_equals(namesakes->first_place, buf_text(&place));
	}
	for (size_t i = 0; i < list->items.count; i++) {
		struct item *item = &list->items.items[i];
		const struct namesakes *namesakes = artifact_name_put_logical(&names, item->name);

		item->origin.artifact =
			item->place && namesakes->scattered ? item->place : item->name;
	}
	buf_release(&place);
	table_release(&names);
}

static bool is_of_wanted_attempt(const struct artifact_list *list, int64_t attempt)
{
	int64_t last = list->run.attempt;

	return !last || (list->selection->only_attempt ? attempt == last : attempt <= last);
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
	buf_printf(key, "%" PRId64 " %" PRId64 " ", attempt, artifact_name_job_id(item->name));
	artifact_name_add_logical(key, item->origin.artifact);
	return key->data;
}

/* An object whose key names no attempt is the twin of GitHub's newest, or else of this attempt. */
static void join_twins(struct artifact_list *list)
{
	struct table on_github = TABLE_INIT(struct item *);
	struct item *items = list->items.items;
	struct buf key = BUF_INIT;

	VECTOR_SORT(list->items, compare_items);
	for (size_t i = list->items.count; i--;) {
		if (items[i].store != STORE_GITHUB ||
		    (list->run.attempt && items[i].origin.attempt > list->run.attempt))
			continue;
		*(struct item **)table_put(&on_github, twin_key(&key, &items[i], 0)) = &items[i];
		twin_key(&key, &items[i], items[i].origin.attempt);
		*(struct item **)table_put(&on_github, key.data) = &items[i];
	}
	for (size_t i = 0; i < list->items.count; i++) {
		struct item *object = &items[i];
		struct item **artifact;

		if (object->store != STORE_S3)
			continue;
		artifact = table_get(&on_github, twin_key(&key, object, object->origin.attempt));
		if (artifact && !(*artifact)->twin) {
			struct item *copy = arena_alloc(&list->memory, sizeof(*copy));

			*copy = *object;
			(*artifact)->twin = copy;
			object->twin = copy;
		} else if (!object->origin.attempt) {
			object->origin.attempt = list->run.attempt;
		}
	}
	buf_release(&key);
	table_release(&on_github);
}

static void drop_unwanted(struct artifact_list *list)
{
	size_t kept = 0;

	for (size_t i = 0; i < list->items.count; i++) {
		const struct item *item = &list->items.items[i];

		if (item->store == STORE_S3 && item->twin)
			continue;
		if (is_of_wanted_attempt(list, item->origin.attempt))
			list->items.items[kept++] = *item;
		else
			list->other_attempts++;
	}
	list->items.count = kept;
}

void artifact_list_settle(struct artifact_list *list)
{
	struct table newest = TABLE_INIT(int64_t);

	name_artifacts(list);
	join_twins(list);
	drop_unwanted(list);
	VECTOR_SORT(list->items, compare_items);
	if (list->jobs)
		numbered_attempts_join(list, list->jobs);
	for (size_t i = 0; i < list->items.count; i++) {
		struct origin *origin = &list->items.items[i].origin;

		origin->superseded = attempts_supersede(&newest, origin->artifact, origin->attempt);
	}
	table_release(&newest);
}

size_t artifact_list_drop_expired(struct artifact_list *list)
{
	size_t before = list->items.count;

	list->items.count = 0;
	for (size_t i = 0; i < before; i++)
		if (!item_is_lost(&list->items.items[i]))
			list->items.items[list->items.count++] = list->items.items[i];
	return before - list->items.count;
}

static void add_other_names(struct buf *out, const struct table *names)
{
	buf_puts(out, "; check --name against what there is: ");
	for (size_t i = 0; i < MIN(names->count, OTHER_NAMES_SHOWN); i++)
		buf_printf(out, "%s%s", i ? ", " : "", table_key(names, i));
	if (names->count > OTHER_NAMES_SHOWN)
		buf_puts(out, " and more (see --list)");
}

void artifact_list_explain_emptiness(const struct artifact_list *list, struct buf *out)
{
	struct texts names = list->selection->names;

	buf_puts(out, "no artifact");
	for (size_t i = 0; i < names.count; i++)
		buf_printf(out, " %s '%s'", i ? "or" : "matches", names.items[i]);
	if (list->selection->reports)
		buf_printf(out, "%s has 'test', 'junit' or 'coverage' in its name",
			   names.count ? " or" : "");
	else if (!names.count)
		buf_puts(out, " was found");
	if (list->other_attempts)
		buf_printf(out,
			   " %s attempt %" PRId64 ", though other attempts have %" PRId64
			   "; check --attempt and --only-attempt",
			   list->selection->only_attempt ? "in" : "as of", list->run.attempt,
			   list->other_attempts);
	else if (list->other_names.count)
		add_other_names(out, &list->other_names);
	else
		buf_puts(out, "; check that the tests' jobs upload their reports with "
			      "'if: always()', and that this job 'needs' them");
}
