#include "coverage/run_coverage_py.h"

#include <unistd.h>

#include "base/fs.h"
#include "base/outfile.h"
#include "base/table.h"
#include "coverage/format.h"
#include "coverage/formats/pydata.h"
#include "parse/gunzip.h"
#include "parse/json_load.h"
#include "process/child.h"

#define MAX_TROUBLE_BYTES ((size_t)1024 * 1024)

/* The text of analyse.py, which mk/assets.mk builds into the library. */
extern const char asset_analyse_py[];

struct analysis {
	struct cov_set *set;
	char *folder;
	struct buf path;
	struct table seen; /* Recorded paths. */
	json_t *moves;
};

/* Valid until the next call. */
static const char *in_folder(struct analysis *analysis, const char *name)
{
	buf_clear(&analysis->path);
	buf_printf(&analysis->path, "%s/%s", analysis->folder, name);
	return analysis->path.data;
}

static int copy_file(const char *from, const char *to, struct error *err)
{
	struct gunzip *in = gunzip_open(from, err);
	struct outfile *out = in ? outfile_new_replacing(to, err) : NULL;
	int rc = out ? gunzip_save(in, out, err) : -1;

	outfile_free(out);
	gunzip_free(in);
	return rc;
}

/* A shard from another machine names sources that lie elsewhere on this one. */
static void note_move(sqlite3_stmt *row, void *context)
{
	struct analysis *analysis = context;
	const char *recorded = (const char *)sqlite3_column_text(row, 0);
	char *here;

	if (!recorded || !table_insert(&analysis->seen, recorded) || fs_is_file(recorded))
		return;
	here = cov_paths_find_on_disk(cov_set_paths(analysis->set), recorded);
	if (here)
		json_object_set_new(analysis->moves, recorded, json_string(here));
	free(here);
}

static int add_shard(struct analysis *analysis, const char *data_file, size_t number,
		     struct error *err)
{
	char *copy = xasprintf("%s/shard-%zu", analysis->folder, number);
	struct pydata data = { 0 };
	int rc = copy_file(data_file, copy, err);

	if (rc == 0)
		rc = pydata_open(&data, copy, err);
	if (rc == 0)
		rc = pydata_each(&data, "SELECT path FROM file", note_move, analysis, err);
	pydata_close(&data);
	free(copy);
	return rc;
}

static int prepare(struct analysis *analysis, struct texts data_files, struct error *err)
{
	for (size_t i = 0; i < data_files.count; i++)
		if (add_shard(analysis, data_files.items[i], i, err) < 0)
			return -1;
	if (json_dump_file(analysis->moves, in_folder(analysis, "moves.json"), 0) < 0)
		return error_errno(err, "cannot write %s", analysis->path.data);
	return 0;
}

static int read_reports(struct analysis *analysis, struct error *err)
{
	char *working_folder = getcwd(NULL, 0);
	struct cov_reading reading = {
		.set = analysis->set,
		.source = source_open(in_folder(analysis, "reports.json"), err),
		.base = working_folder,
	};
	int rc = reading.source ? cov_format_read(&cov_pyjson_format, &reading, err)
				: error_set(err, "it left no report; is it a Python interpreter?");

	source_free(reading.source);
	free(working_folder);
	return rc;
}

static int analyse(struct analysis *analysis, const char *interpreter, struct error *err)
{
	const char *const argv[] = { interpreter, "-c", asset_analyse_py, analysis->folder, NULL };
	struct buf text = BUF_INIT;
	int rc = child_run(argv, &text, err);

	if (rc == 0)
		rc = read_reports(analysis, err);
	if (rc == 0 && fs_is_file(in_folder(analysis, "trouble.txt"))) {
		buf_clear(&text);
		if (fs_read_file(analysis->path.data, MAX_TROUBLE_BYTES, &text, err) == 0)
			error_format(err, "%s", buf_text(&text));
		rc = 1;
	}
	buf_release(&text);
	return rc;
}

int cov_run_coverage_py(const char *interpreter, struct texts data_files, struct cov_set *set,
			struct error *err)
{
	const char *temporary = fs_temporary_dir();
	struct analysis analysis = { .set = set,
				     .folder = xasprintf("%s/testpipe-python-XXXXXX", temporary) };
	int rc;

	json_prepare();
	analysis.moves = json_object();
	if (mkdtemp(analysis.folder)) {
		rc = prepare(&analysis, data_files, err);
		rc = rc < 0 ? rc : analyse(&analysis, interpreter, err);
		fs_remove_tree(analysis.folder);
	} else {
		rc = error_errno(err, "cannot make a folder in %s", temporary);
	}
	json_decref(analysis.moves);
	table_release(&analysis.seen);
	buf_release(&analysis.path);
	free(analysis.folder);
	return rc;
}
