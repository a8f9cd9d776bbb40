#include "keep/base_coverage.h"

#include <inttypes.h>

#include "remote/github_commits.h"

#define MAX_ANCESTORS 100

const struct shelved *base_coverage_copy(const struct copy *whole, const struct shelf *shelf,
					 const char *commit)
{
	int64_t run = json_get_int(json_object_get(whole->commits, commit), "run");

	for (size_t i = 0; run && i < shelf->copies.count; i++)
		if (shelf->copies.items[i].item.origin.run_id == run)
			return &shelf->copies.items[i];
	return NULL;
}

/* Gives whole's own string for a commit whose coverage can be had, else NULL. */
static const char *find(const struct copy *whole, const struct shelf *shelf, const char *commit)
{
	if (!commit || text_equals(commit, json_string_value(whole->commit)))
		return commit ? json_string_value(whole->commit) : NULL;
	return base_coverage_copy(whole, shelf, commit)
		       ? json_object_iter_key(json_object_iter_at(whole->commits, commit))
		       : NULL;
}

static const char *nearest_in_time(const struct copy *whole, const struct shelf *shelf,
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

		if (imaxabs(kept - made) < least && find(whole, shelf, commit)) {
			least = imaxabs(kept - made);
			nearest = commit;
		}
	}
	return nearest;
}

const char *base_coverage_choose(const struct copy *whole, struct shelf *shelf, const char *base)
{
	const char *chosen = find(whole, shelf, base);
	struct error ignored;
	json_t *ancestors;

	if (chosen)
		return chosen;
	ancestors = github_commits(shelf->github, shelf->repo, base, NULL, MAX_ANCESTORS, &ignored);
	for (size_t i = 0; !chosen && i < json_array_size(ancestors); i++)
		chosen = find(whole, shelf, json_get_text(json_array_get(ancestors, i), "sha"));
	chosen = chosen ? chosen : nearest_in_time(whole, shelf, json_array_get(ancestors, 0));
	json_decref(ancestors);
	return chosen;
}
