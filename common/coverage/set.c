#include "coverage/set.h"

#include <pthread.h>

#include "base/path.h"
#include "base/table.h"

struct slot {
	struct cov_file file;
	enum cov_choice choice;
};

struct cov_set {
	const struct cov_paths *paths;
	pthread_mutex_t lock;
	struct table sources, installed; /* From path to struct slot. */
	VECTOR(struct cov_entry) entries;
};

struct cov_set *cov_set_new(const struct cov_paths *paths)
{
	struct cov_set *set = xcalloc(1, sizeof(*set));

	set->paths = paths;
	pthread_mutex_init(&set->lock, NULL);
	set->sources = set->installed = (struct table)TABLE_INIT(struct slot);
	return set;
}

static void release_slots(struct table *slots)
{
	for (size_t i = 0; i < slots->count; i++)
		cov_file_release(&((struct slot *)table_value(slots, i))->file);
	table_release(slots);
}

void cov_set_free(struct cov_set *set)
{
	if (!set)
		return;
	release_slots(&set->sources);
	release_slots(&set->installed);
	pthread_mutex_destroy(&set->lock);
	free(set->entries.items);
	free(set);
}

const struct cov_paths *cov_set_paths(const struct cov_set *set)
{
	return set->paths;
}

static void merge_into(struct slot *slot, struct cov_file *file, enum cov_choice choice)
{
	cov_file_merge(&slot->file, file);
	slot->choice = MAX(slot->choice, choice);
}

void cov_set_add(struct cov_set *set, const struct cov_name *name, struct cov_file *file)
{
	struct table *slots = name->installed ? &set->installed : &set->sources;
	/* What is left out must not take with it another copy of the file that is not. */
	bool left_out = name->choice == COV_LEFT_OUT;

	if (left_out)
		cov_file_clear(file);
	pthread_mutex_lock(&set->lock);
	merge_into(table_put(slots, buf_text(&name->path)), file,
		   left_out ? COV_UNDECIDED : name->choice);
	pthread_mutex_unlock(&set->lock);
}

static void absorb_slots(struct table *slots, struct table *from)
{
	for (size_t i = 0; i < from->count; i++) {
		struct slot *slot = table_value(from, i);

		merge_into(table_put(slots, table_key(from, i)), &slot->file, slot->choice);
	}
}

void cov_set_absorb(struct cov_set *set, struct cov_set *from)
{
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
		struct slot *slot = table_value(&set->installed, i);

		merge_into(table_put(&set->sources, sources[i]), &slot->file, slot->choice);
		free(sources[i]);
	}
	free(sources);
	table_release(&nested);
	release_slots(&set->installed);
}

/* For "{a,b}/file": the slot of a/file or b/file, if exactly one of them is known. */
static struct slot *find_sole_alternative(const struct cov_set *set, const char *path)
{
	const char *tail = *path == '{' ? strstr(path, "}/") : NULL;
	struct buf normal = BUF_INIT;
	struct slot *found = NULL;
	size_t count = 0;

	for (const char *at = path + 1; tail && at < tail; at += strcspn(at, ",}") + 1) {
		char *joined = xasprintf("%.*s%s", (int)strcspn(at, ",}"), at, tail + 1);
		struct slot *slot;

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
		struct slot *slot = table_value(&set->sources, i);
		struct slot *sole = find_sole_alternative(set, table_key(&set->sources, i));

		if (sole && sole != slot)
			merge_into(sole, &slot->file, slot->choice);
	}
}

struct cov_result cov_set_finish(struct cov_set *set)
{
	struct cov_result result = { 0 };
	size_t *order;

	join_installed(set);
	join_alternatives(set);
	order = table_sorted(&set->sources);
	for (size_t i = 0; i < set->sources.count; i++) {
		const char *path = table_key(&set->sources, order[i]);
		struct slot *slot = table_value(&set->sources, order[i]);
		struct cov_entry *entry;

		if (slot->file.depth == COV_MENTIONED ||
		    !cov_paths_selects(set->paths, path, slot->choice)) {
			result.unselected++;
			continue;
		}
		cov_file_settle(&slot->file);
		entry = VECTOR_PUSH(set->entries);
		*entry = (struct cov_entry){ path, &slot->file, cov_totals_of(&slot->file) };
		cov_totals_add(&result.totals, &entry->totals);
	}
	free(order);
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
