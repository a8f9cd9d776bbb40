#include "coverage/export.h"

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

#include "base/env.h"
#include "base/fs.h"
#include "coverage/export_meta.h"
#include "coverage/formats/write.h"
#include "parse/source.h"
#include "process/child.h"

#define META_NAME "coverage-meta.txt"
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

struct exporting {
	const struct cov_export_options *options;
	const struct cov_gathered *gathered;
	char *paths[ARRAY_LEN(reports)];
	char *meta_path;
	struct outfile *drafts[ARRAY_LEN(reports)]; /* NULL for a report that is not written. */
};

static bool is_asked_for(const struct exporting *job, size_t report)
{
	return !report || job->options->formats & 1U << report;
}

static bool is_input(const struct exporting *job, const char *path)
{
	for (size_t i = 0; i < job->gathered->shard_count; i++)
		if (job->gathered->shards[i].format &&
		    fs_is_same(path, job->gathered->shards[i].path))
			return true;
	return false;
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

static int remove_file(const char *path, struct error *err)
{
	if (unlink(path) < 0 && errno != ENOENT && errno != ENOTDIR)
		return error_errno(err, "cannot remove the earlier %s", path);
	return 0;
}

/* The folder may hold a runner's own coverage.xml, which is not ours to remove. */
static int remove_stale(const struct exporting *job, struct error *err)
{
	int rc = remove_file(job->meta_path, err);

	for (size_t i = 0; i < ARRAY_LEN(reports); i++) {
		const char *path = job->paths[i];

		if (was_exported(path) || (is_asked_for(job, i) && !is_input(job, path)))
			rc |= remove_file(path, err);
	}
	return rc;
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

static int write_meta(const struct exporting *job, struct error *err)
{
	const struct cov_export_options *options = job->options;
	const struct cov_gathered *gathered = job->gathered;
	struct outfile *file = outfile_new_replacing(job->meta_path, err);
	struct buf text = BUF_INIT;
	int rc;

	if (!file)
		return -1;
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
	for (size_t i = 0; i < gathered->problems.count; i++)
		add_pair(&text, COV_META_PROBLEM, gathered->problems.items[i]);
	for (size_t i = 0; i < gathered->gaps.count; i++)
		add_pair(&text, COV_META_GAP, gathered->gaps.items[i]);
	outfile_write(file, text.data, text.len);
	rc = outfile_commit(file, err);
	outfile_free(file);
	buf_release(&text);
	return rc;
}

static int write_drafts(struct exporting *job, struct error *err)
{
	const struct cov_result *result = &job->gathered->result;
	bool analysed = result->totals.files > result->totals.traced_files;

	for (size_t i = 0; result->count && i < ARRAY_LEN(reports); i++) {
		if (!is_asked_for(job, i) || (reports[i].needs_analysis && !analysed))
			continue;
		job->drafts[i] = outfile_new_replacing(job->paths[i], err);
		if (!job->drafts[i])
			return -1;
		reports[i].write(result, job->drafts[i]);
		if (outfile_check(job->drafts[i], err) < 0)
			return -1;
	}
	return 0;
}

/* The old go before any of the new come, and the note comes last, so no two exports ever mix. */
static int replace(struct exporting *job, struct error *err)
{
	if (fs_make_dirs(job->options->folder, err) < 0 || write_drafts(job, err) < 0 ||
	    remove_stale(job, err) < 0)
		return -1;
	for (size_t i = 0; i < ARRAY_LEN(reports); i++)
		if (job->drafts[i] && outfile_commit(job->drafts[i], err) < 0)
			return -1;
	return write_meta(job, err);
}

bool cov_export(const struct cov_export_options *options, const struct cov_gathered *gathered,
		struct stage *stage)
{
	struct exporting job = { .options = options,
				 .gathered = gathered,
				 .meta_path = xasprintf("%s/" META_NAME, options->folder) };
	struct error err;
	int rc;

	for (size_t i = 0; i < ARRAY_LEN(reports); i++)
		job.paths[i] = xasprintf("%s/%s", options->folder, reports[i].name);
	rc = replace(&job, &err);
	if (rc < 0) {
		stage_error(stage, "write-failed", options->folder, "%s", err.message);
		remove_stale(&job, &err);
	}
	for (size_t i = 0; i < ARRAY_LEN(reports); i++) {
		outfile_free(job.drafts[i]);
		free(job.paths[i]);
	}
	free(job.meta_path);
	return rc == 0 && gathered->result.count;
}
