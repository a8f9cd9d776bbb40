#include "coverage/export.h"

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

#include "base/env.h"
#include "base/fs.h"
#include "base/path.h"
#include "coverage/export_folder.h"
#include "coverage/export_meta.h"
#include "coverage/formats/write.h"
#include "parse/source.h"
#include "process/child.h"

#define META_VERSION 1

static const struct {
	const char *name;
	void (*write)(const struct cov_result *result, struct outfile *out);
	bool needs_analysis;
} reports[] = {
	{ COV_JSON_NAME, cov_write_json, false },
	{ "coverage.lcov", cov_write_lcov, true },
	{ "coverage.xml", cov_write_cobertura, true },
};

/* The note follows the reports, in the lists below as on disk. */
#define NOTE ARRAY_LEN(reports)

struct exporting {
	const struct cov_export_options *options;
	const struct cov_gathered *gathered;
	char *twin; /* The folder in which the new export is made, or NULL for the old one's. */
	char *paths[NOTE + 1];
	struct outfile *drafts[NOTE + 1]; /* NULL for a report that is not written. */
};

static const char *name_of(size_t file)
{
	return file == NOTE ? COV_META_NAME : reports[file].name;
}

static bool is_asked_for(const struct exporting *job, size_t report)
{
	return !report || job->options->formats & 1U << report;
}

static const struct cov_shard *find_input(const struct exporting *job, const char *path)
{
	for (size_t i = 0; i < job->gathered->shard_count; i++)
		if (fs_is_same(path, job->gathered->shards[i].path))
			return &job->gathered->shards[i];
	return NULL;
}

static bool was_exported(const char *path)
{
	struct error ignored;
	struct source *source = fs_is_file(path) ? source_open(path, &ignored) : NULL;
	size_t len;
	bool exported = source && cov_is_export(source_head(source, &len, &ignored));

	source_free(source);
	return exported;
}

/* Is it an input, and more than an earlier export that the new one has taken in? */
static bool must_be_kept(const struct exporting *job, const char *path)
{
	const struct cov_shard *input = find_input(job, path);

	return input &&
	       (input->troubled || job->gathered->result.unselected || !was_exported(path));
}

/* The folder may hold a runner's own coverage.xml, which is not ours to remove. */
static bool is_replaced(const char *path, const void *context)
{
	const struct exporting *job = context;

	for (size_t i = 0; i < NOTE; i++)
		if (text_equals(path_base(path), name_of(i)))
			return fs_is_file(path) && !must_be_kept(job, path) &&
			       (is_asked_for(job, i) || was_exported(path));
	return text_equals(path_base(path), COV_META_NAME) && fs_is_file(path);
}

static void add_pair(struct buf *out, const char *key, const char *value)
{
	buf_printf(out, "%s=", key);
	cov_add_clean_name(out, value);
	buf_putc(out, '\n');
}

static void add_commit(struct buf *out, const struct exporting *job)
{
	static const char *const git[] = { "git", "rev-parse", "--verify", "HEAD", NULL };
	const char *sha = text_or(job->options->sha, job->gathered->sha);
	struct buf answer = BUF_INIT;
	struct arena memory = { 0 };
	struct origin workflow = { 0 };
	struct error ignored;

	/* Under workflow_run the checkout is not what was tested, even if the event is lost. */
	if (!sha && origin_from_environment(&workflow, &memory, &ignored) == 0) {
		sha = workflow.sha;
		if (!sha && child_run(git, &answer, &ignored) == 0)
			sha = answer.data;
	}
	add_pair(out, "sha", text_or(sha, "unknown"));
	arena_release(&memory);
	buf_release(&answer);
}

static void add_totals(struct buf *out, const struct cov_totals *totals)
{
	struct maybe_real percent = cov_totals_percent(totals);

	buf_printf(out, "files=%" PRId64 "\ncovered=%" PRId64 "\n", totals->files, totals->covered);
	/* Rounding must not make all of nearly all. */
	if (percent.known)
		buf_printf(out, "lines=%" PRId64 "\npercent=%.2f\n", totals->lines,
			   percent.value < 100 ? MIN(percent.value, 99.99) : 100);
}

static void add_set(struct buf *out, const char *key, const struct table *set)
{
	size_t *order = table_sorted(set);

	for (size_t i = 0; i < set->count; i++)
		add_pair(out, key, table_key(set, order[i]));
	free(order);
}

static void add_config_lines(struct buf *out, const struct cov_config *config)
{
	const struct cov_totals *totals = &config->result.totals;

	if (!cov_totals_percent(totals).known)
		return;
	buf_printf(out, COV_META_CONFIG_LINES "=%" PRId64 "/%" PRId64 " ", totals->covered,
		   totals->lines);
	cov_add_clean_name(out, config->name);
	buf_putc(out, '\n');
}

static void write_note(const struct exporting *job, struct outfile *file)
{
	const struct cov_export_options *options = job->options;
	const struct cov_gathered *gathered = job->gathered;
	struct buf text = BUF_INIT;

	buf_printf(&text, COV_META_OPENING "%d\n", META_VERSION);
	add_commit(&text, job);
	for (size_t i = 0; i < options->meta.count; i++) {
		cov_add_clean_name(&text, options->meta.items[i]);
		buf_putc(&text, '\n');
	}
	add_totals(&text, &gathered->result.totals);
	for (size_t i = 0; i < ARRAY_LEN(reports); i++)
		if (job->drafts[i])
			add_pair(&text, "report", reports[i].name);
	for (size_t i = 0; i < gathered->shard_count; i++)
		add_pair(&text, gathered->shards[i].format ? "shard_read" : "shard_without_data",
			 gathered->shards[i].name);
	add_set(&text, COV_META_CONFIG, &gathered->meta->configs);
	for (size_t i = 0; i < gathered->config_count; i++)
		add_config_lines(&text, &gathered->configs[i]);
	add_set(&text, COV_META_PROBLEM, &gathered->meta->problems);
	add_set(&text, COV_META_LACK, &gathered->meta->lacks);
	for (size_t i = 0; i < gathered->gaps.count; i++)
		add_pair(&text, COV_META_GAP, gathered->gaps.items[i]);
	outfile_write(file, text.data, text.len);
	buf_release(&text);
}

static bool is_written(const struct exporting *job, size_t file)
{
	const struct cov_result *result = &job->gathered->result;

	return file == NOTE || (result->count && is_asked_for(job, file) &&
				(!reports[file].needs_analysis ||
				 result->totals.files > result->totals.traced_files));
}

static char *twin_path(const struct exporting *job, size_t file)
{
	return xasprintf("%s/%s", job->twin ? job->twin : job->options->folder, name_of(file));
}

static int write_drafts(struct exporting *job, struct error *err)
{
	for (size_t i = 0; i <= NOTE; i++) {
		char *path;

		if (!is_written(job, i))
			continue;
		path = twin_path(job, i);
		job->drafts[i] = outfile_new_replacing(path, err);
		free(path);
		if (!job->drafts[i])
			return -1;
		if (i == NOTE)
			write_note(job, job->drafts[i]);
		else
			reports[i].write(&job->gathered->result, job->drafts[i]);
		if (outfile_flush(job->drafts[i], err) < 0)
			return error_errno(err, "cannot write %s", job->paths[i]);
	}
	return 0;
}

static int set_aside(const char *path, struct error *err)
{
	char *kept = xasprintf("%s" COV_KEPT_SUFFIX, path);
	int rc = rename(path, kept) < 0 ? error_errno(err, "cannot keep %s as %s", path, kept) : 0;

	free(kept);
	return rc;
}

static int put_in_place(struct exporting *job, size_t file, struct error *err)
{
	const char *path = job->paths[file];
	char *from;
	int rc;

	if (file != NOTE && must_be_kept(job, path) && (job->drafts[file] || was_exported(path)) &&
	    set_aside(path, err) < 0)
		return -1;
	if (!job->drafts[file])
		return is_replaced(path, job) && unlink(path) < 0
			       ? error_errno(err, "cannot remove the earlier %s", path)
			       : 0;
	if (!job->twin)
		return outfile_commit(job->drafts[file], err);
	from = twin_path(job, file);
	rc = rename(from, path) < 0 ? error_errno(err, "cannot write %s", path) : 0;
	free(from);
	return rc;
}

/* Until the last file is in place, the note says that the folder is not to be trusted. */
static int replace_one_by_one(struct exporting *job, struct error *err)
{
	static const char half[] = COV_META_OPENING "1\n" COV_META_PROBLEM "=damaged-coverage\n";
	struct outfile *warning = outfile_new_replacing(job->paths[NOTE], err);
	int rc = -1;

	if (warning) {
		outfile_write(warning, half, sizeof(half) - 1);
		rc = outfile_commit(warning, err);
	}
	outfile_free(warning);
	for (size_t i = 0; i <= NOTE && rc == 0; i++)
		rc = put_in_place(job, i, err);
	return rc;
}

/* Nothing that is there is touched before all that is new has been written. */
static int replace(struct exporting *job, struct error *err)
{
	const char *folder = job->options->folder;

	for (size_t i = 0; i < NOTE && !job->gathered->result.count; i++)
		if (find_input(job, job->paths[i]) && was_exported(job->paths[i]))
			return error_set(
				err, "%s is an input, and is not replaced by an export of nothing",
				job->paths[i]);
	if (fs_make_dirs(folder, err) < 0)
		return -1;
	job->twin = cov_folder_make_twin(folder, is_replaced, job);
	if (write_drafts(job, err) < 0)
		return -1;
	for (size_t i = 0; i <= NOTE && job->twin; i++)
		if (job->drafts[i] && outfile_commit(job->drafts[i], err) < 0)
			return -1;
	return job->twin && cov_folder_exchange(folder, job->twin) ? 0
								   : replace_one_by_one(job, err);
}

bool cov_export(const struct cov_export_options *options, const struct cov_gathered *gathered,
		struct stage *stage)
{
	struct exporting job = { .options = options, .gathered = gathered };
	struct error err;
	int rc;

	for (size_t i = 0; i <= NOTE; i++)
		job.paths[i] = xasprintf("%s/%s", options->folder, name_of(i));
	rc = replace(&job, &err);
	if (rc < 0)
		stage_error(stage, "write-failed", options->folder,
			    "%s; whatever %s holds is not this run's export", err.message,
			    options->folder);
	for (size_t i = 0; i <= NOTE; i++) {
		outfile_free(job.drafts[i]);
		free(job.paths[i]);
	}
	if (job.twin)
		fs_remove_tree(job.twin);
	free(job.twin);
	return rc == 0 && gathered->result.count;
}
