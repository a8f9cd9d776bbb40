#include "coverage/answers/diff_match.h"

#include "base/path.h"

/* The most folders by which two paths of one file may differ. */
#define MAX_EXTRA_FOLDERS 32

/* The unmatched files of the other side whose path ends in this one's, or the other way round. */
struct kin {
	bool matched;
	size_t count, last;
};

struct matching {
	const struct cov_diff *diff;
	const struct cov_result *result;
	struct kin *changed, *measured;
	bool gated;
	struct stage *stage;
};

static const char *less_first_folder(const char *path)
{
	return text_after(strchr(path, '/'), "/");
}

/* Tells whether neither is matched yet. */
static bool relate(struct matching *all, size_t changed, size_t measured)
{
	if (all->changed[changed].matched || all->measured[measured].matched)
		return false;
	all->changed[changed].count++;
	all->changed[changed].last = measured;
	all->measured[measured].count++;
	return true;
}

/* Of the shorter paths that one ends in, only the longest counts. */
static void find_kin(struct matching *all)
{
	const struct table *files = &all->diff->files;

	for (size_t i = 0; i < files->count; i++) {
		const char *tail = table_key(files, i);

		for (int n = 0; n < MAX_EXTRA_FOLDERS && (tail = less_first_folder(tail)); n++) {
			const struct cov_entry *entry = cov_result_find(all->result, tail);

			if (entry && relate(all, i, (size_t)(entry - all->result->entries)))
				break;
		}
	}
	for (size_t i = 0; i < all->result->count; i++) {
		const char *tail = all->result->entries[i].path;

		for (int n = 0; n < MAX_EXTRA_FOLDERS && (tail = less_first_folder(tail)); n++) {
			size_t changed = table_find(files, tail, strlen(tail));

			if (changed != TABLE_ABSENT && relate(all, changed, i))
				break;
		}
	}
}

/* Go's and the JVM's formats name a file by its package, and never by its place. */
static bool is_named_by_package(const char *path)
{
	static const char *const suffixes[] = { ".go", ".java", ".kt", ".scala", ".groovy" };

	for (size_t i = 0; i < ARRAY_LEN(suffixes); i++)
		if (text_ends_with(path, suffixes[i]))
			return true;
	return false;
}

static bool is_one_file(const struct cov_paths *paths, const char *changed, const char *measured)
{
	return path_is_absolute(measured) || is_named_by_package(measured) ||
	       cov_paths_exists(paths, changed);
}

static void raise_doubt(const struct matching *all, const char *changed, const char *measured)
{
	struct problem_record problem = { .level = all->gated ? LEVEL_ERROR : LEVEL_WARNING,
					  .kind = "unmatched-path",
					  .path = changed };

	stage_problemf(all->stage, &problem,
		       "%s is changed and %s is measured; if they are one file, give --map so that "
		       "their paths agree, and if not, --exclude the second",
		       changed, measured);
}

/* Where src is mounted as /app, only the files' own names show that the paths are at fault. */
static void doubt_namesakes(const struct matching *all)
{
	const struct table *files = &all->diff->files;
	struct table outside = TABLE_INIT(const char *);

	for (size_t i = 0; i < all->result->count; i++) {
		const char *path = all->result->entries[i].path;

		if (path_is_absolute(path) && !all->measured[i].matched && !all->measured[i].count)
			*(const char **)table_put(&outside, path_base(path)) = path;
	}
	for (size_t i = 0; i < files->count; i++) {
		const char *const *namesake = table_get(&outside, path_base(table_key(files, i)));

		if (namesake && !all->changed[i].matched && !all->changed[i].count)
			raise_doubt(all, table_key(files, i), *namesake);
	}
	table_release(&outside);
}

static void match_kin(const struct matching *all, const struct cov_changes **changes,
		      const struct cov_paths *paths)
{
	for (size_t i = 0; i < all->diff->files.count; i++) {
		const struct kin *kin = &all->changed[i];
		const char *changed = table_key(&all->diff->files, i);
		const char *measured = kin->count ? all->result->entries[kin->last].path : NULL;

		/* What the checkout holds under its own name is no other file. */
		if (!measured || (!path_is_absolute(measured) && cov_paths_exists(paths, measured)))
			continue;
		if (kin->count == 1 && all->measured[kin->last].count == 1 &&
		    is_one_file(paths, changed, measured))
			changes[kin->last] = table_value(&all->diff->files, i);
		else
			raise_doubt(all, changed, measured);
	}
}

const struct cov_changes **cov_diff_match(const struct cov_diff *diff,
					  const struct cov_result *result,
					  const struct cov_paths *paths, bool gated,
					  struct stage *stage)
{
	const struct cov_changes **changes = xcalloc(result->count, sizeof(struct cov_changes *));
	struct matching all = {
		.diff = diff,
		.result = result,
		.changed = xcalloc(diff->files.count, sizeof(struct kin)),
		.measured = xcalloc(result->count, sizeof(struct kin)),
		.gated = gated,
		.stage = stage,
	};

	for (size_t i = 0; i < diff->files.count; i++) {
		const struct cov_entry *entry = cov_result_find(result, table_key(&diff->files, i));

		if (!entry)
			continue;
		changes[entry - result->entries] = table_value(&diff->files, i);
		all.changed[i].matched = all.measured[entry - result->entries].matched = true;
	}
	find_kin(&all);
	match_kin(&all, changes, paths);
	doubt_namesakes(&all);
	free(all.changed);
	free(all.measured);
	return changes;
}
