#include "coverage/export_meta.h"

#include "parse/source.h"
#include "shards/artifact_names.h"

static const char *const lasting_kinds[] = {
	"analysis-failed", "damaged-coverage", "empty-coverage",
	"lost-files",	   "missing-shard",    "mixed-commits",
	"not-coverage",	   "summary-only",     "unreadable-input",
};

static bool is_lasting(const char *kind)
{
	return kind &&
	       texts_contain((struct texts){ lasting_kinds, ARRAY_LEN(lasting_kinds) }, kind);
}

void cov_export_meta_release(struct cov_export_meta *meta)
{
	table_release(&meta->problems);
	table_release(&meta->gaps);
}

void cov_export_meta_watch(const struct problem_record *problem, bool own, void *context)
{
	struct cov_export_meta *meta = context;

	if (own && !problem->origin.superseded && !problem->origin.past &&
	    is_lasting(problem->kind))
		table_insert(&meta->problems, problem->kind);
}

static int read_note(const char *path, struct table *problems, struct table *gaps,
		     struct error *err)
{
	struct source *source = source_open(path, err);
	struct source_line line;
	int rc = -1;

	while (source && (rc = source_line(source, &line, err)) > 0) {
		const char *kind = text_after(line.text, COV_META_PROBLEM "=");
		const char *gap = text_after(line.text, COV_META_GAP "=");

		if (is_lasting(kind))
			table_insert(problems, kind);
		else if (gap)
			table_insert(gaps, gap);
	}
	source_free(source);
	return rc;
}

void cov_export_meta_inherit(struct cov_export_meta *meta, const struct file_record *note,
			     bool stands_alone, struct stage *stage)
{
	struct problem_record problem = { .kind = "unreadable-input",
					  .path = note->path,
					  .origin = note->origin };
	struct table kinds = { 0 };
	struct buf name = BUF_INIT;
	struct error err;

	artifact_name_add_display(&name, note);
	if (read_note(note->path, &kinds, &meta->gaps, &err) < 0)
		stage_problemf(stage, &problem, "%s: %s", buf_text(&name), err.message);
	for (size_t i = 0; i < kinds.count; i++) {
		problem.kind = table_key(&kinds, i);
		if (stands_alone || !text_equals(problem.kind, "missing-shard"))
			stage_problemf(stage, &problem,
				       "%s: this export lacks data (%s); see the log of the step "
				       "that wrote it",
				       buf_text(&name), problem.kind);
	}
	table_release(&kinds);
	buf_release(&name);
}
