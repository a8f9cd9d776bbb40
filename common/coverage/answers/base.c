#include "coverage/answers/base.h"

#include "base/fs.h"
#include "base/path.h"
#include "coverage/answers/likeness.h"
#include "coverage/export.h"
#include "coverage/format.h"

void cov_base_release(struct cov_base *base)
{
	cov_export_meta_release(&base->meta);
	buf_release(&base->unlike);
	cov_set_free(base->set);
}

static int read_export(struct cov_base *base, const char *path, struct error *err)
{
	char *note = xasprintf("%.*s" COV_META_NAME, (int)(path_base(path) - path), path);
	struct cov_reading reading = { .set = base->set, .path = path };
	int rc = cov_format_read_path(&reading, err);

	base->storage = cov_set_finish(base->set);
	if (rc == 0 && !cov_totals_percent(&base->storage.totals).known)
		rc = error_set(err, "it gives no percentage to compare with");
	if (rc == 0 && reading.report.is_export && fs_is_file(note))
		rc = cov_export_meta_read(&base->meta, note, err);
	free(note);
	return rc;
}

void cov_base_read(struct cov_base *base, const struct cov_base_options *options,
		   const struct cov_paths *paths, const struct cov_gathered *now,
		   const struct cov_diff *diff, struct stage *stage)
{
	char *path = fs_is_dir(options->path) ? xasprintf("%s/" COV_JSON_NAME, options->path)
					      : xstrdup(options->path);
	/* What the base lacks, as on a first run, is no fault of this run's. */
	struct problem_record problem = { .kind = "bad-base",
					  .path = path,
					  .level = options->strict ? LEVEL_ERROR : LEVEL_WARNING };
	const char *unjudged = options->gated ? ", so --fail-drop is not judged" : "";
	struct error err;

	base->set = cov_set_new(paths);
	if (read_export(base, path, &err) < 0) {
		stage_problemf(stage, &problem, "--base %s: %s%s", path, err.message, unjudged);
	} else {
		enum cov_likeness likeness = cov_compare_runs(
			(struct cov_run){ &base->storage, &base->meta },
			(struct cov_run){ &now->result, now->meta }, diff, paths, &base->unlike);

		if (likeness == COV_ALIKE)
			base->result = &base->storage;
		else if (!options->gated)
			problem.level = LEVEL_WARNING;
		else if (likeness == COV_NOW_LACKS)
			problem.level = LEVEL_ERROR;
	}
	problem.kind = "unlike-runs";
	if (base->unlike.len && now->result.count)
		stage_problemf(stage, &problem, "no change since --base is given, as %s%s",
			       base->unlike.data, unjudged);
	free(path);
}
