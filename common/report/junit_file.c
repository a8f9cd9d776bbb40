#include "report/junit_file.h"

#include <unistd.h>

#include "base/fs.h"
#include "base/outfile.h"
#include "base/xml_write.h"
#include "stream/junit_marks.h"

#define PIECE_BYTES ((size_t)256 * 1024)
#define MAX_REASONS 20

struct junit_file {
	const char *path;
	struct junit_totals totals;
	struct buf suites; /* Those not yet in the scratch file. */
	int scratch;	   /* -1 until they outgrow a piece. */
	struct buf reasons;
	size_t reason_count;
	bool failed;
	struct error failure;
};

struct junit_file *junit_file_new(const char *path)
{
	struct junit_file *file = xcalloc(1, sizeof(*file));

	file->path = path;
	file->scratch = -1;
	return file;
}

void junit_file_free(struct junit_file *file)
{
	if (!file)
		return;
	if (file->scratch >= 0)
		close(file->scratch);
	buf_release(&file->suites);
	buf_release(&file->reasons);
	free(file);
}

static int spill(struct junit_file *file)
{
	if (file->scratch < 0)
		file->scratch = fs_open_scratch(&file->failure);
	if (file->scratch < 0)
		return -1;
	if (fs_write_all(file->scratch, file->suites.data, file->suites.len) < 0)
		return error_errno(&file->failure, "cannot write a temporary file");
	return 0;
}

void junit_file_take(struct junit_file *file, struct junit_writer *writer)
{
	buf_add(&file->suites, writer->done.data, writer->done.len);
	junit_totals_add(&file->totals, &writer->done_totals);
	buf_clear(&writer->done);
	writer->done_totals = (struct junit_totals){ 0 };
	if (file->suites.len >= PIECE_BYTES) {
		file->failed = file->failed || spill(file) < 0;
		buf_clear(&file->suites);
	}
}

void junit_file_mark_incomplete(struct junit_file *file, const char *reason)
{
	if (file->reason_count++ < MAX_REASONS)
		junit_add_suite_property(&file->reasons, MARK_INCOMPLETE, reason);
}

void junit_file_mark_not_run(struct junit_file *file, const char *node_id)
{
	junit_add_suite_property(&file->reasons, MARK_NOT_RUN, node_id);
}

static int copy_spilled(const struct junit_file *file, struct outfile *out, struct error *err)
{
	char *piece = xmalloc(PIECE_BYTES);
	ssize_t got;

	for (off_t at = 0; (got = pread(file->scratch, piece, PIECE_BYTES, at)) > 0; at += got)
		outfile_write(out, piece, (size_t)got);
	free(piece);
	return got < 0 ? error_errno(err, "%s: cannot read a temporary file", file->path) : 0;
}

static void add_ending(struct buf *out, const struct buf *reasons)
{
	if (reasons->len) {
		buf_puts(out, "  <testsuite name=\"incomplete\"");
		junit_totals_write(out, &(struct junit_totals){ 0 });
		buf_printf(out, ">\n    <properties>\n%s    </properties>\n  </testsuite>\n",
			   reasons->data);
	}
	buf_puts(out, "</testsuites>\n");
}

int junit_file_commit(struct junit_file *file, struct error *err)
{
	struct buf header = BUF_INIT;
	struct outfile *out;
	int rc = -1;

	if (file->failed)
		return error_set(err, "%s: %s", file->path, file->failure.message);
	out = outfile_new(file->path, err);
	if (!out)
		return -1;
	buf_puts(&header, XML_DECLARATION "<testsuites name=\"testpipe\"");
	junit_totals_write(&header, &file->totals);
	buf_puts(&header, ">\n");
	outfile_write(out, header.data, header.len);
	if (file->scratch < 0 || copy_spilled(file, out, err) == 0) {
		add_ending(&file->suites, &file->reasons);
		outfile_write(out, file->suites.data, file->suites.len);
		rc = outfile_commit(out, err);
	}
	outfile_free(out);
	buf_release(&header);
	return rc;
}
