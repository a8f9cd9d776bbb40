#include "coverage/answers/likeness.h"

#include "base/path.h"

#define MAX_CONFIGS_NAMED 3

/* Why one run has a file, a folder or a configuration that the other has not. The last prevails. */
enum absence {
	NOT_ABSENT,
	BY_THE_DIFF, /* The diff adds or deletes it. */
	UNEXPLAINED,
	LOST, /* The base has it, and the checkout still does. */
};

struct side {
	const char *title;
	struct cov_run run;
	bool is_base;
	struct table configs; /* Those that the other run should have too. */
	bool has_lost;	      /* One of them is known to be missing there. */
};

static enum absence explain_file(const struct side *side, const char *path,
				 const struct cov_diff *diff, const struct cov_paths *paths)
{
	const struct cov_past *past = table_get(&diff->pasts, path);

	if (side->is_base ? table_has(&diff->gone, path) : past && (past->is_new || past->old_path))
		return BY_THE_DIFF;
	return side->is_base && cov_paths_exists(paths, path) ? LOST : UNEXPLAINED;
}

/* From each folder in which only side measured anything to its enum absence. */
static struct table find_own_folders(const struct side *side, const struct cov_result *other,
				     const struct cov_diff *diff, const struct cov_paths *paths)
{
	struct table shared = { 0 }, own = TABLE_INIT(enum absence);

	for (size_t i = 0; i < other->count; i++) {
		const char *path = other->entries[i].path;

		for (const char *end = strchr(path, '/'); end; end = strchr(end + 1, '/'))
			table_add(&shared, path, (size_t)(end - path), NULL);
	}
	for (size_t i = 0; i < side->run.result->count; i++) {
		const struct cov_entry *entry = &side->run.result->entries[i];
		/* A diff has no hunk for an empty file. */
		const char *end = entry->totals.lines ? strchr(entry->path, '/') : NULL;

		for (; end; end = strchr(end + 1, '/')) {
			size_t len = (size_t)(end - entry->path);
			enum absence *folder, file;

			if (!len || table_find(&shared, entry->path, len) != TABLE_ABSENT)
				continue;
			file = explain_file(side, entry->path, diff, paths);
			folder = table_value(&own, table_add(&own, entry->path, len, NULL));
			*folder = MAX(*folder, file);
		}
	}
	table_release(&shared);
	return own;
}

/* A configuration that is named after a folder comes and goes with it. */
static void find_configs(struct side *side, struct cov_run other, const struct cov_diff *diff,
			 const struct cov_paths *paths)
{
	struct table folders = find_own_folders(side, other.result, diff, paths);

	for (size_t i = 0; i < side->run.meta->configs.count; i++) {
		const char *config = table_key(&side->run.meta->configs, i);
		size_t count = table_has(&other.meta->configs, config) ? 0 : folders.count;
		enum absence absence = NOT_ABSENT;

		for (size_t n = 0; n < count; n++) {
			const char *name = path_base(table_key(&folders, n));

			if (cov_is_named_in(config, name, strlen(name), true))
				absence = MAX(absence, *(enum absence *)table_value(&folders, n));
		}
		if (absence != BY_THE_DIFF)
			table_insert(&side->configs, config);
		side->has_lost |= absence == LOST;
	}
	table_release(&folders);
}

/* Tells whether side lacks anything that other has, and says what. */
static bool explain_lack(struct buf *out, const struct side *side, const struct side *other)
{
	const struct cov_export_meta *meta = side->run.meta;
	const struct table *kinds = meta->problems.count ? &meta->problems : &meta->lacks;
	size_t named = 0, *order;

	if (kinds->count) {
		order = table_sorted(kinds);
		buf_printf(out, "%s lacks data (%s)", side->title, table_key(kinds, order[0]));
		free(order);
		return true;
	}
	/* As many under other names are the same ones, renamed or downloaded elsewhere. */
	if (!meta->configs.count ||
	    (side->configs.count >= other->configs.count && !other->has_lost))
		return false;
	order = table_sorted(&other->configs);
	buf_printf(out, "%s has no coverage of ", side->title);
	for (size_t i = 0; i < other->configs.count; i++) {
		const char *name = table_key(&other->configs, order[i]);

		if (!table_has(&meta->configs, name) && named++ < MAX_CONFIGS_NAMED)
			buf_printf(out, "%s%s", named > 1 ? ", " : "", name);
	}
	if (named > MAX_CONFIGS_NAMED)
		buf_printf(out, " and %zu more", named - MAX_CONFIGS_NAMED);
	free(order);
	return true;
}

enum cov_likeness cov_compare_runs(struct cov_run base, struct cov_run now,
				   const struct cov_diff *diff, const struct cov_paths *paths,
				   struct buf *why)
{
	struct side before = { .title = "the base", .run = base, .is_base = true };
	struct side after = { .title = "this run", .run = now };
	enum cov_likeness likeness = COV_ALIKE;

	find_configs(&before, now, diff, paths);
	find_configs(&after, base, diff, paths);
	if (explain_lack(why, &after, &before))
		likeness = COV_NOW_LACKS;
	else if (explain_lack(why, &before, &after))
		likeness = COV_BASE_LACKS;
	table_release(&before.configs);
	table_release(&after.configs);
	return likeness;
}
