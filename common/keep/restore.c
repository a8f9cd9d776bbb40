#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#include "base/diag.h"
#include "base/env.h"
#include "base/fs.h"
#include "change/pull_request.h"
#include "history/join.h"
#include "history/run.h"
#include "keep/base_coverage.h"
#include "keep/keep.h"
#include "render/links.h"

/* The others are left to later runs. */
#define MAX_JOINED 8
#define MAX_TRIED 50

struct restoring {
	const struct keep_options *options;
	struct stage *stage;
	struct storage storage;
	struct copy whole;
	char *work;
	int64_t joined;
	bool skipped_cache;
	const char *damaged; /* The id of a copy that came whole and is of no use. */
};

static void drop_coverage(const struct restoring *job)
{
	char *folder = xasprintf("%s/" COPY_COVERAGE_FOLDER, job->options->folder);

	unlink(job->whole.paths[COPY_PART_COVERAGE]);
	unlink(job->whole.paths[COPY_PART_COVERAGE_NOTE]);
	rmdir(folder);
	free(folder);
}

static void empty(struct restoring *job)
{
	copy_release(&job->whole);
	copy_init(&job->whole, job->options->folder);
	drop_coverage(job);
	for (size_t i = 0; i < COPY_PART_COUNT; i++)
		unlink(job->whole.paths[i]);
	job->joined = 0;
}

static int open_copy(const struct restoring *job, struct copy *copy, const char *path,
		     struct error *err)
{
	char *folder = xasprintf("%s/copy", job->work);

	fs_remove_tree(folder);
	copy_init(copy, folder);
	free(folder);
	return copy_unpack(copy, path, err);
}

static int join_stored(struct restoring *job, const struct stored_copy *stored, struct error *err)
{
	struct copy copy;
	char *path;
	int rc = storage_get(&job->storage, stored, job->work, &path, err);

	if (rc > 0) {
		rc = open_copy(job, &copy, path, err) < 0 ? -1 : copy_join(&job->whole, &copy, err);
		job->damaged = rc < 0 ? stored->id : NULL;
		job->joined++;
		copy_release(&copy);
		unlink(path);
		free(path);
	}
	if (rc < 0)
		return error_set(err, "the copy of run %" PRId64 ": %s", stored->item.origin.run_id,
				 err->message);
	json_object_set_new(job->whole.holds, stored->id, json_true());
	return 0;
}

/* The newest copy holds the others, but for those of runs that overlapped with its own. */
static int read_storage(struct restoring *job, struct error *err)
{
	int64_t tried = 0;

	if (storage_list(&job->storage, err) < 0)
		return -1;
	for (size_t i = 0; i < job->storage.copies.count && job->joined < MAX_JOINED; i++) {
		const struct stored_copy *copy = &job->storage.copies.items[i];

		if (json_object_get(job->whole.holds, copy->id))
			continue;
		if (tried++ == MAX_TRIED)
			return job->joined
				       ? 0
				       : error_set(err, "none of the newest %d copies is %s's",
						   MAX_TRIED, job->options->storage.base_branch);
		if (join_stored(job, copy, err) < 0)
			return -1;
	}
	return 0;
}

static bool is_held(const struct restoring *job, const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	struct digest_hex sha256 = digest_file(DIGEST_SHA256, fd);
	bool held = false;

	for (size_t i = 0; i < job->storage.copies.count && job->joined; i++)
		held |= text_equals(job->storage.copies.items[i].item.sha256, sha256.text) &&
			json_object_get(job->whole.holds, job->storage.copies.items[i].id);
	if (fd >= 0)
		close(fd);
	return held;
}

/* An earlier release kept the bare results there. */
static int read_cache(struct restoring *job, struct error *err)
{
	const char *path = job->options->cache_file;
	struct copy copy;
	int rc;

	if (!path || !fs_is_file(path) || is_held(job, path))
		return 0;
	if (copy_is_packed(path)) {
		rc = open_copy(job, &copy, path, err);
		if (rc == 0)
			rc = copy_join(&job->whole, &copy, err);
		copy_release(&copy);
	} else {
		rc = join_histories(job->whole.paths[COPY_PART_RESULTS], (struct texts){ &path, 1 },
				    0, err);
	}
	job->joined += rc == 0;
	return rc < 0 ? error_set(err, "the copy in the cache: %s", err->message) : 0;
}

static int read_all(struct restoring *job, struct error *err)
{
	struct error cache_err;

	job->skipped_cache = read_storage(job, err) < 0 && !job->storage.refused;
	if (job->skipped_cache)
		return -1;
	if (read_cache(job, &cache_err) < 0) {
		if (!job->joined)
			return error_set(err, "%s", cache_err.message);
		diag_print(NULL, "left out %s", cache_err.message);
	}
	if (job->storage.refused && !job->joined)
		return -1;
	if (job->storage.refused)
		diag_print(NULL, "only the cache is used, which a quiet week empties: %s",
			   err->message);
	return 0;
}

static void restore(struct restoring *job)
{
	struct error err;

	if (read_all(job, &err) < 0) {
		/* What a part of the copies excuses, the missing one might not. */
		empty(job);
		if (job->damaged)
			json_object_set_new(job->whole.holds, job->damaged, json_true());
		stage_warn(job->stage, "unread-history", NULL,
			   "the history cannot be read, so every red test counts as new: %s",
			   err.message);
	} else if (job->joined) {
		diag_print(NULL, "restored %s from %" PRId64 " cop%s", job->storage.name,
			   job->joined, job->joined == 1 ? "y" : "ies");
	} else {
		diag_print(NULL, "nothing is remembered yet; a run of %s starts the history",
			   job->options->storage.base_branch);
	}
	job->whole.refused = job->storage.refused;
	job->whole.skipped_cache = job->skipped_cache;
}

static int take_coverage(struct restoring *job, const char *commit, struct error *err)
{
	struct copy copy;
	char *path;
	int rc;

	if (text_equals(commit, json_string_value(job->whole.commit)))
		return 0;
	rc = storage_get(&job->storage, base_coverage_copy(&job->whole, &job->storage, commit),
			 job->work, &path, err);
	if (rc <= 0)
		return rc ? -1 : error_set(err, "its copy has expired");
	rc = open_copy(job, &copy, path, err);
	if (rc == 0)
		rc = copy_move_coverage(&job->whole, &copy, err);
	copy_release(&copy);
	free(path);
	return rc;
}

static void settle_base_coverage(struct restoring *job)
{
	const struct keep_options *options = job->options;
	struct problem_record note = { .level = LEVEL_WARNING, .kind = "nearest-base" };
	struct pull_request pull;
	struct error err;

	if (pull_request_find(&pull, job->storage.github, &options->run, options->tested_commit,
			      &job->storage.memory, &err) < 0) {
		stage_problemf(job->stage, &note,
			       "coverage is compared with that of %.*s, the latest, as the pull "
			       "request's base is unknown: %s",
			       SHORT_SHA_LEN, json_string_value(job->whole.commit), err.message);
		return;
	}
	error_format(&err, "none is kept of it");
	(void)take_coverage(job, base_coverage_choose(&job->whole, &job->storage, pull.base), &err);
	if (!text_equals(pull.base, json_string_value(job->whole.commit)))
		stage_problemf(job->stage, &note,
			       "coverage is compared with that of %.*s, the nearest to the pull "
			       "request's base %.*s: %s",
			       SHORT_SHA_LEN,
			       text_or(json_string_value(job->whole.commit), "another"),
			       SHORT_SHA_LEN, pull.base, err.message);
}

static void choose_coverage(struct restoring *job)
{
	const struct keep_options *options = job->options;

	if (!options->for_base || !json_string_value(job->whole.commit))
		return;
	if (pull_request_is_run(&options->run))
		settle_base_coverage(job);
	else if (!origin_is_of_branch(&options->run, options->storage.base_branch))
		drop_coverage(job);
}

void keep_restore(const struct keep_options *options, struct stage *stage)
{
	struct restoring job = { .options = options,
				 .stage = stage,
				 .work = xasprintf("%s/.restoring", options->folder) };
	struct error err;
	int rc;

	storage_init(&job.storage, &options->storage, options->run.repo);
	copy_init(&job.whole, options->folder);
	empty(&job);
	rc = fs_make_dirs(job.work, &err);
	if (rc == 0) {
		restore(&job);
		choose_coverage(&job);
		rc = copy_write_index(&job.whole, &err);
	}
	if (rc < 0)
		stage_error(stage, "write-failed", options->folder, "%s", err.message);
	fs_remove_tree(job.work);
	free(job.work);
	copy_release(&job.whole);
	storage_release(&job.storage);
}
