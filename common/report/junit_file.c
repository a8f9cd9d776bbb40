#include "report/junit_file.h"

#include <unistd.h>

#include "base/fs.h"
#include "base/outfile.h"
#include "parse/xml_write.h"
#include "report/junit_marks.h"

#define PIECE_BYTES ((size_t)256 * 1024)
/* Five totals of 20 digits fit. */
#define LARGE_HEADER_BYTES 256
#define MAX_REASONS 20

struct junit_file {
	const char *path;
	struct junit_totals totals;
	struct buf suites;   /* Those not yet written. */
	struct outfile *out; /* NULL until they outgrow a piece. */
	int scratch;	     /* -1 unless they do, and out is written in place. */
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
	outfile_free(file->out);
	buf_release(&file->suites);
	buf_release(&file->reasons);
	free(file);
}

/* A large file's header has a fixed size, with blanks after it. */
static void add_header(struct buf *out, const struct junit_totals *totals, bool large)
{
	buf_puts(out, XML_DECLARATION "<testsuites name=\"testpipe\"");
	junit_totals_write(out, totals);
	buf_putc(out, '>');
	buf_repeat(out, ' ', large ? LARGE_HEADER_BYTES - 1 - out->len : 0);
	buf_putc(out, '\n');
}

static int open_large(struct junit_file *file)
{
	static const char room[LARGE_HEADER_BYTES];

	file->out = outfile_new(file->path, &file->failure);
	if (!file->out)
		return -1;
	if (!outfile_is_in_place(file->out)) {
		outfile_write(file->out, room, sizeof(room));
		return 0;
	}
	file->scratch = fs_open_scratch(&file->failure);
	return file->scratch < 0
		       ? error_set(&file->failure, "%s: %s", file->path, file->failure.message)
		       : 0;
}

static int spill(struct junit_file *file, const struct buf *suites)
{
	if (!file->out && open_large(file) < 0)
		return -1;
	if (file->scratch < 0)
		outfile_write(file->out, suites->data, suites->len);
	else if (fs_write_all(file->scratch, suites->data, suites->len) < 0)
		return error_errno(&file->failure, "%s: cannot write a temporary file", file->path);
	return 0;
}

void junit_file_take(struct junit_file *file, struct junit_writer *writer)
{
	if (file->suites.len + writer->done.len < PIECE_BYTES) {
		buf_add(&file->suites, writer->done.data, writer->done.len);
	} else {
		file->failed = file->failed || spill(file, &file->suites) < 0 ||
			       spill(file, &writer->done) < 0;
		buf_clear(&file->suites);
	}
	junit_totals_add(&file->totals, &writer->done_totals);
	buf_clear(&writer->done);
	writer->done_totals = (struct junit_totals){ 0 };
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

static int copy_spilled(const struct junit_file *file, struct error *err)
{
	char *piece = xmalloc(PIECE_BYTES);
	ssize_t got;

	for (off_t at = 0; (got = pread(file->scratch, piece, PIECE_BYTES, at)) > 0; at += got)
		outfile_write(file->out, piece, (size_t)got);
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
	bool has_room = file->out && file->scratch < 0;
	struct buf header = BUF_INIT;
	int rc = -1;

	if (file->failed)
		return error_set(err, "%s", file->failure.message);
	add_header(&header, &file->totals, file->out != NULL);
	if (!file->out && !(file->out = outfile_new(file->path, err)))
		goto out;
	if (!has_room)
		outfile_write(file->out, header.data, header.len);
	if (file->scratch >= 0 && copy_spilled(file, err) < 0)
		goto out;
	add_ending(&file->suites, &file->reasons);
	outfile_write(file->out, file->suites.data, file->suites.len);
	if (has_room)
		outfile_overwrite_start(file->out, header.data, header.len);
	rc = outfile_commit(file->out, err);
out:
	buf_release(&header);
	return rc;
}
