#include "coverage/export_meta.h"

#include "parse/source.h"
#include "shards/artifact_names.h"

static const char *const lasting_kinds[] = {
	"ambiguous-path", "analysis-failed", "damaged-coverage", "empty-coverage",
	"lost-files",	  "missing-shard",   "mixed-commits",	 "not-coverage",
	"summary-only",	  "unread-coverage", "unreadable-input",
};

static bool is_lasting(const char *kind)
{
	return kind &&
	       texts_contain((struct texts){ lasting_kinds, ARRAY_LEN(lasting_kinds) }, kind);
}

void cov_export_meta_release(struct cov_export_meta *meta)
{
	table_release(&meta->problems);
	table_release(&meta->lacks);
	table_release(&meta->gaps);
	table_release(&meta->configs);
	table_release(&meta->config_lines);
}

void cov_export_meta_watch(const struct problem_record *problem, bool own, void *context)
{
	struct cov_export_meta *meta = context;

	if (problem->origin.superseded || problem->origin.past || !problem->kind)
		return;
	if (own && is_lasting(problem->kind))
		table_insert(&meta->problems, problem->kind);
	else if (own ? text_equals(problem->kind, "missing-config") : problem->level == LEVEL_ERROR)
		table_insert(&meta->lacks, problem->kind);
}

static void read_config_lines(struct cov_export_meta *meta, const char *text)
{
	struct cov_line_counts counts;

	meta->config_lines.value_bytes = sizeof(counts);
	if (number_take(&text, &counts.covered) && *text++ == '/' &&
	    number_take(&text, &counts.lines) && *text++ == ' ')
		*(struct cov_line_counts *)table_put(&meta->config_lines, text) = counts;
}

static void read_pair(struct cov_export_meta *meta, const char *text)
{
	const char *value;

	if (is_lasting(value = text_after(text, COV_META_PROBLEM "=")))
		table_insert(&meta->problems, value);
	else if ((value = text_after(text, COV_META_GAP "=")))
		table_insert(&meta->gaps, value);
	else if ((value = text_after(text, COV_META_LACK "=")))
		table_insert(&meta->lacks, value);
	else if ((value = text_after(text, COV_META_CONFIG "=")))
		table_insert(&meta->configs, value);
	else if ((value = text_after(text, COV_META_CONFIG_LINES "=")))
		read_config_lines(meta, value);
}

int cov_export_meta_read(struct cov_export_meta *meta, const char *path, struct error *err)
{
	struct source *source = source_open(path, err);
	struct source_line line = { 0 };
	int rc = -1;

	while (source && (rc = source_line(source, &line, err)) > 0)
		for (char *rest = line.text; rest;)
			read_pair(meta, text_trim_end(strsep(&rest, "\r")));
	if (rc == 0 && !line.number)
		rc = error_set(err, COV_META_NAME " is empty, so what the export lacks is unknown");
	source_free(source);
	return rc;
}

static bool lasts(const char *kind, bool stands_alone)
{
	return stands_alone ||
	       !(text_equals(kind, "missing-shard") || text_equals(kind, COV_PARTIAL));
}

void cov_export_meta_inherit(struct cov_export_meta *meta, const struct file_record *note,
			     bool stands_alone, bool with_configs, struct stage *stage)
{
	struct problem_record problem = { .kind = "unreadable-input",
					  .path = note->path,
					  .origin = note->origin };
	struct cov_export_meta earlier = { 0 };
	struct buf name = BUF_INIT;
	struct error err;

	artifact_name_add_display(&name, note);
	if (cov_export_meta_read(&earlier, note->path, &err) < 0)
		stage_problemf(stage, &problem, "%s: %s", buf_text(&name), err.message);
	for (size_t i = 0; i < earlier.gaps.count; i++)
		table_insert(&meta->gaps, table_key(&earlier.gaps, i));
	for (size_t i = 0; i < earlier.configs.count && with_configs; i++)
		table_insert(&meta->configs, table_key(&earlier.configs, i));
	for (size_t i = 0; i < earlier.lacks.count && !note->origin.superseded; i++)
		if (lasts(table_key(&earlier.lacks, i), stands_alone))
			table_insert(&meta->lacks, table_key(&earlier.lacks, i));
	for (size_t i = 0; i < earlier.problems.count; i++) {
		problem.kind = table_key(&earlier.problems, i);
		if (lasts(problem.kind, stands_alone))
			stage_problemf(stage, &problem,
				       "%s: this export lacks data (%s); see the log of the step "
				       "that wrote it",
				       buf_text(&name), problem.kind);
	}
	cov_export_meta_release(&earlier);
	buf_release(&name);
}
