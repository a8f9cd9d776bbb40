/* coverage.py's data files. They hold the lines that ran, and not those that could have. */
#include <limits.h>

#include "base/table.h"
#include "coverage/format.h"
#include "coverage/formats/pydata.h"

#define OLD_MAGIC "!coverage.py:"

struct tracing {
	struct cov_reading *reading;
	struct table paths; /* From a file's id to its path. */
	struct arena memory;
	int64_t file_id;
	/* A bit for each line added, as every context of a file repeats much the same lines. */
	unsigned char *seen;
};

static void take_file(sqlite3_stmt *row, void *context)
{
	struct tracing *in = context;
	int64_t id = sqlite3_column_int64(row, 0);
	const char *path = (const char *)sqlite3_column_text(row, 1);
	const char **kept = table_value(&in->paths, table_add(&in->paths, &id, sizeof(id), NULL));

	*kept = arena_strdup(&in->memory, path);
	cov_deliver(in->reading, path, COV_TRACED);
}

static void end_file(struct tracing *in)
{
	const struct cov_file *file = &in->reading->file;
	size_t entry = table_find(&in->paths, &in->file_id, sizeof(in->file_id));

	if (!file->lines.count)
		return;
	for (size_t i = 0; i < file->lines.count; i++)
		in->seen[file->lines.items[i].number / CHAR_BIT] = 0;
	cov_deliver(in->reading,
		    entry == TABLE_ABSENT ? NULL : *(const char **)table_value(&in->paths, entry),
		    COV_TRACED);
}

static void begin_row(struct tracing *in, sqlite3_stmt *row)
{
	int64_t id = sqlite3_column_int64(row, 0);

	if (id != in->file_id)
		end_file(in);
	in->file_id = id;
}

static void add_line(struct tracing *in, int64_t line)
{
	if (line < 1)
		return;
	if (line <= COV_MAX_LINE) {
		unsigned char *byte = &in->seen[line / CHAR_BIT], bit = 1U << line % CHAR_BIT;

		if (*byte & bit)
			return;
		*byte |= bit;
	}
	cov_add_flagged_line(in->reading, line, 1, 0);
}

static void take_line_bits(sqlite3_stmt *row, void *context)
{
	const unsigned char *bits = sqlite3_column_blob(row, 1);
	int64_t len = sqlite3_column_bytes(row, 1);

	begin_row(context, row);
	for (int64_t at = 0; at < len; at++)
		for (unsigned byte = bits[at]; byte; byte &= byte - 1)
			add_line(context, at * CHAR_BIT + __builtin_ctz(byte));
}

/* A negative end is the entry to or the exit from a function. */
static void take_arc(sqlite3_stmt *row, void *context)
{
	struct tracing *in = context;

	begin_row(in, row);
	add_line(in, sqlite3_column_int64(row, 1));
	add_line(in, sqlite3_column_int64(row, 2));
}

static const struct {
	const char *query;
	void (*take)(sqlite3_stmt *row, void *context);
} steps[] = {
	{ "SELECT id, path FROM file", take_file },
	{ "SELECT file_id, numbits FROM line_bits ORDER BY file_id", take_line_bits },
	{ "SELECT file_id, fromno, tono FROM arc ORDER BY file_id", take_arc },
};

static int read_database(struct cov_reading *reading, struct error *err)
{
	struct tracing in = { .reading = reading,
			      .paths = TABLE_INIT(const char *),
			      .seen = xcalloc(COV_MAX_LINE / CHAR_BIT + 1, 1) };
	struct pydata data;
	int rc = pydata_open(&data, reading->path, err);

	for (size_t i = 0; i < ARRAY_LEN(steps) && rc == 0; i++) {
		rc = pydata_each(&data, steps[i].query, steps[i].take, &in, err);
		end_file(&in);
	}
	pydata_close(&data);
	table_release(&in.paths);
	arena_release(&in.memory);
	free(in.seen);
	return rc;
}

static int pydata_read(struct cov_reading *reading, struct error *err)
{
	size_t len;
	const char *head = source_head(reading->source, &len, err);

	if (text_starts_with(head, OLD_MAGIC))
		return error_set(err,
				 "it is from a coverage.py older than 5.0; have that write XML, "
				 "or measure with a newer one");
	return head ? read_database(reading, err) : -1;
}

/* Other databases, such as a history of tests, may lie in the same folder. */
static bool pydata_detect(const struct file_head *head)
{
	return text_starts_with(text_skip_space(head->text), OLD_MAGIC) ||
	       (text_starts_with(head->text, "SQLite format 3") &&
		(strstr(head->text, "coverage_schema") || strstr(head->text, "line_bits")));
}

const struct cov_format cov_pydata_format = {
	.name = "coverage.py-data",
	.detect = pydata_detect,
	.read = pydata_read,
	.may_be_empty = true,
	.is_raw_data = true,
	.neighbor = ".coveragerc",
};
