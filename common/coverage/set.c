#include "coverage/set.h"

#include "base/path.h"
#include "coverage/language.h"
#include "coverage/set_private.h"

struct cov_set *cov_set_new(const struct cov_paths *paths)
{
	struct cov_set *set = xcalloc(1, sizeof(*set));

	set->paths = paths;
	pthread_mutex_init(&set->lock, NULL);
	set->sources = set->installed = (struct table)TABLE_INIT(struct cov_slot);
	set->unplaced = (struct table)TABLE_INIT(struct cov_unplaced);
	return set;
}

struct cov_set *cov_set_new_part(struct cov_set *whole)
{
	struct cov_set *set = cov_set_new(whole->paths);

	set->whole = whole;
	return set;
}

static void release_slots(struct table *slots)
{
	for (size_t i = 0; i < slots->count; i++) {
		struct cov_slot *slot = table_value(slots, i);

		cov_file_release(&slot->file);
		free(slot->folders.items);
	}
	table_release(slots);
}

void cov_set_free(struct cov_set *set)
{
	if (!set)
		return;
	release_slots(&set->sources);
	release_slots(&set->installed);
	for (size_t i = 0; i < set->unplaced.count; i++)
		release_slots(&((struct cov_unplaced *)table_value(&set->unplaced, i))->files);
	table_release(&set->unplaced);
	table_release(&set->folders);
	table_release(&set->languages);
	arena_release(&set->memory);
	pthread_mutex_destroy(&set->lock);
	free(set->entries.items);
	free(set->ambiguous.items);
	free(set->shared.items);
	free(set);
}

const struct cov_paths *cov_set_paths(const struct cov_set *set)
{
	return set->paths;
}

void cov_slot_move(struct cov_slot *into, struct cov_slot *from)
{
	struct cov_file smaller = into->file;

	/* The order makes no difference, and the larger need not be copied. */
	if (smaller.lines.count < from->file.lines.count) {
		into->file = from->file;
		from->file = smaller;
	}
	cov_file_merge(&into->file, &from->file);
	cov_file_release(&from->file);
	into->choice = MAX(into->choice, from->choice);
	into->ambiguous |= from->ambiguous;
	into->shared |= from->shared;
	into->left_out |= from->left_out;
}

void cov_set_add(struct cov_set *set, const struct cov_report *report, const struct cov_name *name,
		 struct cov_file *file)
{
	const char *path = buf_text(&name->path);
	/* What is left out must not take with it another copy of the file that is not. */
	bool left_out = name->choice == COV_LEFT_OUT;
	struct cov_slot *slot;

	if (left_out)
		cov_file_clear(file);
	if (set->whole) {
		struct cov_file copy = cov_file_copy(file);

		cov_set_add(set->whole, report, name, &copy);
		cov_file_release(&copy);
	}
	pthread_mutex_lock(&set->lock);
	slot = name->relative ? cov_place_later(set, report, path)
			      : table_put(name->installed ? &set->installed : &set->sources, path);
	if (!name->relative && !name->installed)
		cov_place_note_known(set, report, slot);
	cov_file_merge(&slot->file, file);
	slot->choice = MAX(slot->choice, left_out ? COV_UNDECIDED : name->choice);
	slot->ambiguous |= name->ambiguous && !left_out;
	slot->left_out |= left_out;
	pthread_mutex_unlock(&set->lock);
}

static void absorb_slots(struct table *slots, struct table *from)
{
	for (size_t i = 0; i < from->count; i++)
		cov_slot_move(table_put(slots, table_key(from, i)), table_value(from, i));
}

void cov_set_absorb(struct cov_set *set, struct cov_set *from)
{
	cov_place_all(from);
	absorb_slots(&set->sources, &from->sources);
	absorb_slots(&set->installed, &from->installed);
}

/* The sources that an installed file may be. */
struct candidates {
	size_t count;
	const char *path;
};

/* Is a folder part of a package, or of its tests? Then what is in it is not installed as such. */
static bool is_inner_folder(const struct cov_set *set, const char *path, const char *end)
{
	char *marker = xasprintf("%.*s/__init__.py", (int)(end - path), path);
	bool inner = table_has(&set->sources, marker) || text_starts_with(path, "test");

	free(marker);
	return inner;
}

/* Lists the sources by what follows their "src" folder, as in a monorepo or a container. */
static void index_nested_sources(const struct cov_set *set, struct table *index)
{
	for (size_t i = 0; i < set->sources.count; i++) {
		const char *path = table_key(&set->sources, i), *folder = strstr(path, "/src/");
		struct candidates *candidates;

		if (!folder || is_inner_folder(set, path, folder))
			continue;
		candidates = table_put(index, folder + strlen("/src/"));
		candidates->count++;
		candidates->path = path;
	}
}

static bool is_reported(const char *path, const void *context)
{
	const struct cov_set *set = context;

	return table_has(&set->sources, path);
}

static char *find_source(const struct cov_set *set, const struct table *nested, const char *path)
{
	const struct candidates *candidates = table_get(nested, path);
	struct cov_origins origins = cov_find_origins(path, is_reported, set);

	if (!origins.count && candidates && candidates->count == 1)
		return xstrdup(candidates->path);
	if (!origins.count)
		origins = cov_paths_find_origins(set->paths, path);
	if (origins.count == 1)
		return origins.first;
	free(origins.first);
	/* The bare path may itself be one of several origins. */
	return xasprintf("%s%s", origins.count ? "site-packages/" : "", path);
}

static void join_installed(struct cov_set *set)
{
	struct table nested = TABLE_INIT(struct candidates);
	char **sources = xcalloc(set->installed.count, sizeof(*sources));

	if (set->installed.count)
		index_nested_sources(set, &nested);
	/* All are looked up before any is added, so that their order does not matter. */
	for (size_t i = 0; i < set->installed.count; i++)
		sources[i] = find_source(set, &nested, table_key(&set->installed, i));
	for (size_t i = 0; i < set->installed.count; i++) {
		cov_slot_move(table_put(&set->sources, sources[i]),
			      table_value(&set->installed, i));
		free(sources[i]);
	}
	free(sources);
	table_release(&nested);
	release_slots(&set->installed);
}

/* For "{a,b}/file": the slot of a/file or b/file, if exactly one of them is known. */
static struct cov_slot *find_sole_alternative(const struct cov_set *set, const char *path)
{
	const char *tail = *path == '{' ? strstr(path, "}/") : NULL;
	struct buf normal = BUF_INIT;
	struct cov_slot *found = NULL;
	size_t count = 0;

	for (const char *at = path + 1; tail && at < tail; at += strcspn(at, ",}") + 1) {
		char *joined = xasprintf("%.*s%s", (int)strcspn(at, ",}"), at, tail + 1);
		struct cov_slot *slot;

		path_normalize(&normal, joined);
		slot = *joined == '{' ? NULL : table_get(&set->sources, buf_text(&normal));
		count += slot != NULL;
		found = slot ? slot : found;
		free(joined);
	}
	buf_release(&normal);
	return count == 1 ? found : NULL;
}

static void join_alternatives(struct cov_set *set)
{
	for (size_t i = 0; i < set->sources.count; i++) {
		struct cov_slot *slot = table_value(&set->sources, i);
		struct cov_slot *sole = find_sole_alternative(set, table_key(&set->sources, i));

		if (sole && sole != slot && !slot->ambiguous)
			cov_slot_move(sole, slot);
	}
}

struct cov_result cov_set_finish(struct cov_set *set)
{
	struct cov_result result = { .languages = &set->languages };
	size_t *order;

	cov_place_all(set);
	join_installed(set);
	join_alternatives(set);
	order = table_sorted(&set->sources);
	for (size_t i = 0; i < set->sources.count; i++) {
		const char *path = table_key(&set->sources, order[i]);
		struct cov_slot *slot = table_value(&set->sources, order[i]);
		struct cov_entry *entry;

		if (*cov_language(path))
			table_insert(&set->languages, cov_language(path));
		/* It may be a file that is included, whatever its name. */
		if (slot->ambiguous && slot->file.depth &&
		    cov_paths_selects(set->paths, path, COV_INCLUDED))
			*VECTOR_PUSH(set->ambiguous) = path;
		if (slot->file.depth == COV_MENTIONED ||
		    !cov_paths_selects(set->paths, path, slot->choice)) {
			result.unselected += slot->left_out || slot->file.depth != COV_MENTIONED;
			continue;
		}
		if (slot->shared)
			*VECTOR_PUSH(set->shared) = path;
		cov_file_settle(&slot->file);
		entry = VECTOR_PUSH(set->entries);
		*entry = (struct cov_entry){ path, &slot->file, cov_totals_of(&slot->file) };
		cov_totals_add(&result.totals, &entry->totals);
	}
	free(order);
	result.ambiguous = (struct texts){ set->ambiguous.items, set->ambiguous.count };
	result.shared = (struct texts){ set->shared.items, set->shared.count };
	result.entries = set->entries.items;
	result.count = set->entries.count;
	return result;
}

static int compare_path_to_entry(const void *path, const void *entry)
{
	return strcmp(path, ((const struct cov_entry *)entry)->path);
}

const struct cov_entry *cov_result_find(const struct cov_result *result, const char *path)
{
	if (!result->count)
		return NULL;
	return bsearch(path, result->entries, result->count, sizeof(*result->entries),
		       compare_path_to_entry);
}
