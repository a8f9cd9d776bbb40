#include "coverage/answers/base.h"

#include "base/fs.h"
#include "base/path.h"
#include "coverage/export.h"
#include "coverage/format.h"

#define MAX_CONFIGS_NAMED 3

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

/* Tells whether run lacks anything that other has, and says what. */
static bool explain_lack(struct buf *out, const char *title, const struct cov_export_meta *run,
			 const struct cov_export_meta *other)
{
	const struct table *kinds = run->problems.count ? &run->problems : &run->lacks;
	size_t named = 0, *order;

	if (kinds->count) {
		order = table_sorted(kinds);
		buf_printf(out, "%s lacks data (%s)", title, table_key(kinds, order[0]));
		free(order);
		return true;
	}
	/* As many under other names are the same ones, renamed or downloaded elsewhere. */
	if (!run->configs.count || run->configs.count >= other->configs.count)
		return false;
	order = table_sorted(&other->configs);
	buf_printf(out, "%s has no coverage of ", title);
	for (size_t i = 0; i < other->configs.count; i++) {
		const char *name = table_key(&other->configs, order[i]);

		if (!table_has(&run->configs, name) && named++ < MAX_CONFIGS_NAMED)
			buf_printf(out, "%s%s", named > 1 ? ", " : "", name);
	}
	if (named > MAX_CONFIGS_NAMED)
		buf_printf(out, " and %zu more", named - MAX_CONFIGS_NAMED);
	free(order);
	return true;
}

void cov_base_read(struct cov_base *base, const struct cov_base_options *options,
		   const struct cov_paths *paths, const struct cov_gathered *now,
		   struct stage *stage)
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
	} else if (explain_lack(&base->unlike, "this run", now->meta, &base->meta)) {
		problem.level = options->gated ? LEVEL_ERROR : LEVEL_WARNING;
	} else if (explain_lack(&base->unlike, "the base", &base->meta, now->meta)) {
		problem.level = options->gated ? problem.level : LEVEL_WARNING;
	} else {
		base->result = &base->storage;
	}
	problem.kind = "unlike-runs";
	if (base->unlike.len && now->result.count)
		stage_problemf(stage, &problem, "no change since --base is given, as %s%s",
			       base->unlike.data, unjudged);
	free(path);
}
