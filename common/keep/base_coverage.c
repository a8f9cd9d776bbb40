#include "keep/base_coverage.h"

#include <inttypes.h>

#include "remote/github_commits.h"

#define MAX_ANCESTORS 100

const struct stored_copy *base_coverage_copy(const struct copy *whole,
					     const struct storage *storage, const char *commit)
{
	int64_t run = json_get_int(json_object_get(whole->commits, commit), "run");

	for (size_t i = 0; run && i < storage->copies.count; i++)
		if (storage->copies.items[i].item.origin.run_id == run)
			return &storage->copies.items[i];
	return NULL;
}

/* Gives whole's own string for a commit whose coverage can be had, else NULL. */
static const char *find(const struct copy *whole, const struct storage *storage, const char *commit)
{
	if (!commit || text_equals(commit, json_string_value(whole->commit)))
		return commit ? json_string_value(whole->commit) : NULL;
	return base_coverage_copy(whole, storage, commit)
		       ? json_object_iter_key(json_object_iter_at(whole->commits, commit))
		       : NULL;
}

static const char *nearest_in_time(const struct copy *whole, const struct storage *storage,
				   const json_t *base)
{
	const json_t *committer = json_object_get(json_object_get(base, "commit"), "committer");
	const char *commit, *nearest = json_string_value(whole->commit);
	int64_t made = github_time(committer, "date"), least = INT64_MAX;
	const json_t *entry;

	if (!made)
		return nearest;
	json_object_foreach(whole->commits, commit, entry) {
		int64_t kept = MIN(MAX(json_get_int(entry, "time"), 0), INT64_MAX / 2);

		if (imaxabs(kept - made) < least && find(whole, storage, commit)) {
			least = imaxabs(kept - made);
			nearest = commit;
		}
	}
	return nearest;
}

const char *base_coverage_choose(const struct copy *whole, struct storage *storage,
				 const char *base)
{
	const char *chosen = find(whole, storage, base);
	struct error ignored;
	json_t *ancestors;

	if (chosen)
		return chosen;
	ancestors =
		github_commits(storage->github, storage->repo, base, NULL, MAX_ANCESTORS, &ignored);
	for (size_t i = 0; !chosen && i < json_array_size(ancestors); i++)
		chosen = find(whole, storage, json_get_text(json_array_get(ancestors, i), "sha"));
	chosen = chosen ? chosen : nearest_in_time(whole, storage, json_array_get(ancestors, 0));
	json_decref(ancestors);
	return chosen;
}
