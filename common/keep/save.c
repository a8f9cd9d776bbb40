#include <sys/stat.h>
#include <time.h>

#include "base/diag.h"
#include "base/env.h"
#include "base/fs.h"
#include "history/run.h"
#include "keep/copy.h"
#include "keep/keep.h"

/* Each copy holds those before it, so only one a day needs to outlast this. */
#define BRIEF_DAYS 14
#define TEXT_OF(number) #number
#define DAYS_TEXT(number) TEXT_OF(number)

static void use_file(struct copy *copy, enum copy_part part, const char *folder, const char *name)
{
	char *path = folder ? xasprintf("%s/%s", folder, name) : xstrdup(name);

	free(copy->paths[part]);
	copy->paths[part] = path;
}

/* Without a gate, lost coverage data is only a warning, of which the export's note tells. */
static bool is_whole_export(const char *folder)
{
	char *report = xasprintf("%s/" COV_JSON_NAME, folder);
	char *note = xasprintf("%s/" COV_META_NAME, folder);
	struct cov_export_meta meta = { 0 };
	struct error ignored;
	bool whole = fs_is_file(report) && cov_export_meta_read(&meta, note, &ignored) == 0 &&
		     !meta.problems.count && !meta.lacks.count;

	cov_export_meta_release(&meta);
	free(note);
	free(report);
	return whole;
}

static void take_measures(struct copy *copy, const struct keep_options *options)
{
	const struct origin *run = &options->run;

	/* An old run that is run again has the tests of its day. */
	if (run->run_id >= copy->times_run) {
		copy->times_run = run->run_id;
		if (options->durations && fs_is_file(options->durations))
			use_file(copy, COPY_PART_DURATIONS, NULL, options->durations);
		if (options->baseline && fs_is_file(options->baseline))
			use_file(copy, COPY_PART_BASELINE, NULL, options->baseline);
	}
	if (!options->coverage || !run->sha || !is_whole_export(options->coverage))
		return;
	use_file(copy, COPY_PART_COVERAGE, options->coverage, COV_JSON_NAME);
	use_file(copy, COPY_PART_COVERAGE_NOTE, options->coverage, COV_META_NAME);
	copy->coverage_run = run->run_id;
	json_decref(copy->commit);
	copy->commit = json_string(run->sha);
	json_object_set_new(copy->commits, run->sha,
			    json_pack("{sI sI}", "run", (json_int_t)env_number("GITHUB_RUN_ID"),
				      "time", (json_int_t)time(NULL)));
}

/* To upload-artifact, 0 is the repository's own period. It warns of one that is longer. */
static const char *choose_retention(struct copy *copy)
{
	int64_t now = time(NULL), most = env_number("GITHUB_RETENTION_DAYS");

	if (copy->lasting > now - RUN_SECONDS_A_DAY && (!most || most > BRIEF_DAYS))
		return DAYS_TEXT(BRIEF_DAYS);
	copy->lasting = copy->refused ? 0 : now;
	return "0";
}

/* Only a JavaScript action can upload an artifact or save to the cache. */
static int offer(const struct copy *copy, const char *name, const char *path, const char *days,
		 struct error *err)
{
	const char *const outputs[][2] = {
		{ "history-path", path },
		{ "history-artifact", copy->refused ? "" : name },
		{ "history-retention-days", days },
		{ "history-cache", copy->skipped_cache ? "false" : "true" },
	};

	for (size_t i = 0; i < ARRAY_LEN(outputs); i++)
		if (env_set_output(outputs[i][0], outputs[i][1], err) < 0)
			return -1;
	return 0;
}

static void announce(const char *path)
{
	struct buf size = BUF_INIT;
	struct stat info;

	if (stat(path, &info) == 0) {
		number_add_bytes(&size, info.st_size);
		diag_print(NULL, "packed %s into %s", size.data, path);
	}
	buf_release(&size);
}

static int store(struct copy *copy, const struct keep_options *options, struct error *err)
{
	const char *days = choose_retention(copy);
	struct storage storage;
	char *path;
	int rc;

	storage_init(&storage, &options->storage, options->run.repo);
	path = xasprintf("%s/%s", options->folder, storage.name);
	rc = copy_write_index(copy, err) < 0 ? -1 : copy_pack(copy, path, err);
	if (rc == 0)
		announce(path);
	if (rc == 0 && storage.s3)
		rc = storage_put(&storage, path, err);
	else if (rc == 0)
		rc = offer(copy, storage.name, path, days, err);
	free(path);
	storage_release(&storage);
	return rc;
}

void keep_save(const struct keep_options *options, struct texts inputs, struct stage *stage)
{
	struct copy copy;
	struct error err;
	int rc;

	for (size_t i = 0; i < inputs.count; i++)
		stage_read(stage, inputs.items[i], &(struct stage_reader){ 0 });
	if (!origin_is_of_branch(&options->run, options->storage.base_branch))
		return;
	copy_init(&copy, options->folder);
	rc = copy_read_index(&copy, &err);
	if (rc < 0)
		error_format(&err, "%s; restore the folder first", err.message);
	else if (stage_errors(stage))
		diag_print(NULL, "the run is incomplete, so its times and coverage are not kept");
	else
		take_measures(&copy, options);
	if (rc < 0 || store(&copy, options, &err) < 0)
		stage_warn(stage, "unsaved-history", NULL, "this run is not remembered: %s",
			   err.message);
	copy_release(&copy);
}
