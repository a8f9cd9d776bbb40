#include "report/junit_file.h"

#include "base/spill.h"
#include "parse/xml_write.h"
#include "report/junit_marks.h"

#define PIECE_BYTES ((size_t)256 * 1024)
/* Five totals of 20 digits fit. */
#define LARGE_HEADER_BYTES 256
#define MAX_REASONS 20

struct junit_file {
	const char *path;
	struct junit_totals totals;
	struct spill suites; /* Those not yet written. */
	struct outfile *out; /* NULL until they outgrow a piece. */
	struct buf reasons, warnings;
	size_t reason_count;
	bool failed;
	struct error failure;
};

struct junit_file *junit_file_new(const char *path)
{
	struct junit_file *file = xcalloc(1, sizeof(*file));

	file->path = path;
	return file;
}

void junit_file_free(struct junit_file *file)
{
	if (!file)
		return;
	outfile_free(file->out);
	spill_release(&file->suites);
	buf_release(&file->reasons);
	buf_release(&file->warnings);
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

static int write_piece(struct junit_file *file)
{
	static const char room[LARGE_HEADER_BYTES];
	bool is_first = !file->out;

	if (is_first && !(file->out = outfile_new(file->path, &file->failure)))
		return -1;
	if (outfile_is_in_place(file->out) && spill_settle(&file->suites, 0) < 0)
		return error_set(&file->failure, "%s: %s", file->path,
				 file->suites.failure.message);
	if (is_first && !outfile_is_in_place(file->out))
		outfile_write(file->out, room, sizeof(room));
	return outfile_is_in_place(file->out)
		       ? 0
		       : spill_copy(&file->suites, file->out, &file->failure);
}

void junit_file_take(struct junit_file *file, struct junit_writer *writer)
{
	buf_add(&file->suites.held, writer->done.data, writer->done.len);
	if (file->suites.held.len >= PIECE_BYTES) {
		file->failed = file->failed || write_piece(file) < 0;
		buf_clear(&file->suites.held);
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

void junit_file_mark_lost_coverage(struct junit_file *file, const char *how)
{
	junit_add_suite_property(&file->warnings, MARK_LOST_COVERAGE, how);
}

static void add_suite_of_marks(struct buf *out, const char *name, const struct buf *marks)
{
	if (!marks->len)
		return;
	buf_printf(out, "  <testsuite name=\"%s\"", name);
	junit_totals_write(out, &(struct junit_totals){ 0 });
	buf_printf(out, ">\n    <properties>\n%s    </properties>\n  </testsuite>\n", marks->data);
}

int junit_file_commit(struct junit_file *file, struct error *err)
{
	bool has_room = file->out && !outfile_is_in_place(file->out);
	struct buf header = BUF_INIT;
	int rc = -1;

	if (file->failed)
		return error_set(err, "%s", file->failure.message);
	add_header(&header, &file->totals, file->out != NULL);
	if (!file->out && !(file->out = outfile_new(file->path, err)))
		goto out;
	if (!has_room)
		outfile_write(file->out, header.data, header.len);
	add_suite_of_marks(&file->suites.held, "warnings", &file->warnings);
	add_suite_of_marks(&file->suites.held, "incomplete", &file->reasons);
	buf_puts(&file->suites.held, "</testsuites>\n");
	if (spill_copy(&file->suites, file->out, err) < 0)
		goto out;
	if (has_room)
		outfile_overwrite_start(file->out, header.data, header.len);
	rc = outfile_commit(file->out, err);
out:
	buf_release(&header);
	return rc;
}
