#include "coverage/answers/diff_match.h"

#include "base/path.h"
#include "coverage/language.h"

/* The most folders by which two paths of one file may differ. */
#define MAX_EXTRA_FOLDERS 32

/* The unmatched files of the other side whose path ends in this one's, or the other way round. */
struct kin {
	bool matched, doubted;
	size_t count, last;
};

struct matching {
	const struct cov_diff *diff;
	const struct cov_result *result;
	struct kin *changed, *measured;
	bool gated;
	const struct cov_paths *paths;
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

static bool is_one_file(const struct cov_paths *paths, const char *changed, const char *measured)
{
	return path_is_absolute(measured) || cov_is_named_by_package(measured) ||
	       cov_paths_exists(paths, changed);
}

static void raise_doubt(const struct matching *all, size_t changed, const char *measured)
{
	struct problem_record problem = { .level = all->gated ? LEVEL_ERROR : LEVEL_WARNING,
					  .kind = "unmatched-path",
					  .path = table_key(&all->diff->files, changed) };

	all->changed[changed].doubted = true;
	stage_problemf(all->stage, &problem,
		       "%s is changed and %s is measured; if they are one file, run in the "
		       "checkout or give --map so that "
		       "their paths agree, and if not, --exclude the second",
		       problem.path, measured);
}

/* Is it a file of the checkout? One from another machine must be so by a tail longer than len. */
static bool is_in_checkout(const struct matching *all, const char *measured, size_t len)
{
	const char *tail = measured;

	if (!path_is_absolute(measured))
		return cov_paths_exists(all->paths, measured);
	for (int n = 0;
	     n < MAX_EXTRA_FOLDERS && (tail = less_first_folder(tail)) && strlen(tail) > len; n++)
		if (cov_paths_exists(all->paths, tail))
			return true;
	return false;
}

/* A file's name, and that of the folder that it is in. */
static const char *last_two(const char *path)
{
	const char *at = path_base(path);

	for (at -= at > path; at > path && at[-1] != '/';)
		at--;
	return at;
}

/*
 * Where src is mounted as /app, or a module's name is not its folder's, only the files' own names
 * show that the paths are at fault.
 */
static void doubt_namesakes(const struct matching *all)
{
	const struct table *files = &all->diff->files;
	struct table unplaced = TABLE_INIT(const char *);

	for (size_t i = 0; i < all->result->count; i++) {
		const char *path = all->result->entries[i].path;
		bool by_name = path_is_absolute(path) || *path == '{';

		if (!all->measured[i].matched && !all->measured[i].count &&
		    (by_name || cov_is_named_by_package(path)) &&
		    !is_in_checkout(all, path, strlen(path_base(path))))
			*(const char **)table_put(&unplaced, by_name ? path_base(path)
								     : last_two(path)) = path;
	}
	for (size_t i = 0; i < files->count; i++) {
		const char *const *namesake = table_get(&unplaced, last_two(table_key(files, i)));

		namesake =
			namesake ? namesake : table_get(&unplaced, path_base(table_key(files, i)));
		if (namesake && !all->changed[i].matched && !all->changed[i].count)
			raise_doubt(all, i, *namesake);
	}
	table_release(&unplaced);
}

static struct cov_edited edited_as(const struct cov_diff *diff, const char *path)
{
	return (struct cov_edited){ table_get(&diff->files, path), table_get(&diff->pasts, path) };
}

static void match_kin(const struct matching *all, struct cov_edited *edited)
{
	for (size_t i = 0; i < all->diff->files.count; i++) {
		struct kin *kin = &all->changed[i];
		const char *changed = table_key(&all->diff->files, i);
		const char *measured = kin->count ? all->result->entries[kin->last].path : NULL;
		/* As git diff --relative writes them, in a package's folder. */
		bool is_relative = measured && strlen(measured) > strlen(changed) &&
				   !cov_paths_exists(all->paths, changed);

		/* Else what the checkout holds under its own name is no other file. */
		if (!measured ||
		    (!is_relative && (kin->count == 1 || !path_is_absolute(measured)) &&
		     is_in_checkout(all, measured, strlen(changed))))
			continue;
		kin->matched = kin->count == 1 && all->measured[kin->last].count == 1 &&
			       (is_one_file(all->paths, changed, measured) ||
				(is_relative && cov_paths_exists(all->paths, measured)));
		if (kin->matched)
			edited[kin->last] = edited_as(all->diff, changed);
		else
			raise_doubt(all, i, measured);
	}
}

static void list_unmeasured(const struct matching *all, struct cov_match *match)
{
	for (size_t i = 0; i < all->diff->files.count; i++) {
		const char *path = table_key(&all->diff->files, i);

		if (!all->changed[i].matched && !all->changed[i].doubted &&
		    table_has(all->result->languages, cov_language(path)) &&
		    !cov_is_never_measured(path) &&
		    cov_paths_selects(all->paths, path, COV_UNDECIDED))
			*VECTOR_PUSH(match->unmeasured) = path;
	}
	VECTOR_SORT(match->unmeasured, text_compare_indirect);
}

struct cov_match cov_diff_match(const struct cov_diff *diff, const struct cov_result *result,
				const struct cov_paths *paths, bool gated, struct stage *stage)
{
	struct cov_match match = { .edited = xcalloc(result->count, sizeof(struct cov_edited)) };
	struct matching all = {
		.diff = diff,
		.result = result,
		.changed = xcalloc(diff->files.count, sizeof(struct kin)),
		.measured = xcalloc(result->count, sizeof(struct kin)),
		.gated = gated,
		.paths = paths,
		.stage = stage,
	};

	for (size_t i = 0; i < result->count; i++) {
		const char *path = result->entries[i].path;

		match.edited[i] = edited_as(diff, path);
		if (match.edited[i].changes)
			all.changed[table_find(&diff->files, path, strlen(path))].matched =
				all.measured[i].matched = true;
	}
	find_kin(&all);
	match_kin(&all, match.edited);
	doubt_namesakes(&all);
	list_unmeasured(&all, &match);
	free(all.changed);
	free(all.measured);
	return match;
}

void cov_match_release(struct cov_match *match)
{
	free(match->edited);
	free(match->unmeasured.items);
}
