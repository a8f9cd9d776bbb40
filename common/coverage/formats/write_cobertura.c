/* Cobertura XML in coverage.py's manner: a package for each folder and a class for each file. */
#include <inttypes.h>

#include "base/path.h"
#include "base/version.h"
#include "coverage/formats/write.h"

static size_t folder_len(const struct cov_entry *entry)
{
	return (size_t)(path_base(entry->path) - entry->path);
}

static int compare_folders(const struct cov_entry *a, const struct cov_entry *b)
{
	int order = memcmp(a->path, b->path, MIN(folder_len(a), folder_len(b)));

	return order ? order : COMPARE(folder_len(a), folder_len(b));
}

static int compare_folders_then_paths(const void *left, const void *right)
{
	const struct cov_entry *a = left, *b = right;
	int order = compare_folders(a, b);

	return order ? order : strcmp(a->path, b->path);
}

static double rate(int64_t part, int64_t whole)
{
	return whole ? (double)part / (double)whole : 1;
}

static void add_rates(struct buf *out, const struct cov_totals *totals)
{
	buf_printf(out, " line-rate=\"%.4f\" branch-rate=\"%.4f\" complexity=\"0\">\n",
		   rate(totals->covered, totals->lines),
		   totals->measures_branches ? rate(totals->branches_covered, totals->branches)
					     : 0);
}

static void open_line(struct buf *out, int32_t number, int64_t hits)
{
	buf_puts(out, "<line number=\"");
	number_add_int(out, number);
	buf_puts(out, "\" hits=\"");
	number_add_int(out, hits);
	buf_putc(out, '"');
}

static void add_method(struct buf *out, const struct cov_function *function)
{
	buf_puts(out, "<method");
	xml_add_attr(out, "name", function->name);
	/* Some readers refuse two methods of one name and signature. */
	buf_puts(out, " signature=\"");
	if (function->ordinal)
		buf_printf(out, "#%" PRId32, function->ordinal + 1);
	buf_putc(out, '"');
	if (!function->line)
		buf_printf(out, " hits=\"%" PRId64 "\"", function->hits);
	add_rates(out, &(struct cov_totals){ .lines = 1, .covered = function->hits > 0 });
	buf_puts(out, "<lines>");
	if (function->line) {
		open_line(out, function->line, function->hits);
		buf_puts(out, "/>");
	}
	buf_puts(out, "</lines></method>\n");
}

/*
 * Adds the branches from index *at on that lie before the line end. The format has them only on
 * executable lines, so those of a statement's later lines are counted with its first.
 */
static void add_conditions(struct buf *out, const struct cov_file *file, size_t *at, int32_t line,
			   int32_t end)
{
	struct cov_fork sum = { .exact = true }, fork = { 0 };
	struct buf missed = BUF_INIT;

	while (*at < file->branches.count && file->branches.items[*at].line < end) {
		cov_fork_next(file, at, &fork);
		sum.total += fork.total;
		sum.taken += fork.taken;
		sum.exact &= fork.exact;
	}
	if (!sum.total)
		return;
	buf_printf(out,
		   " branch=\"true\" condition-coverage=\"%" PRId64 "%% (%" PRId64 "/%" PRId64
		   ")\"",
		   100 * sum.taken / sum.total, sum.taken, sum.total);
	if (fork.line == line && fork.total == sum.total)
		cov_fork_add_missed(&missed, &fork);
	xml_add_attr(out, "missing-branches", buf_text_or_null(&missed));
	xml_add_attr(out, "lower-bound", sum.exact ? NULL : "true");
	buf_release(&missed);
}

static size_t next_executable(const struct cov_file *file, size_t from)
{
	while (from < file->lines.count && !(file->lines.items[from].flags & COV_EXECUTABLE))
		from++;
	return from;
}

static void add_lines(struct buf *out, const struct cov_file *file)
{
	const struct cov_line *lines = file->lines.items;
	size_t branch = 0;

	for (size_t i = next_executable(file, 0), next; i < file->lines.count; i = next) {
		next = next_executable(file, i + 1);
		open_line(out, lines[i].number, lines[i].hits);
		add_conditions(out, file, &branch, lines[i].number,
			       next < file->lines.count ? lines[next].number : INT32_MAX);
		buf_puts(out, "/>\n");
	}
}

static void add_class(struct buf *out, const struct cov_entry *entry)
{
	const struct cov_file *file = entry->file;

	buf_puts(out, "<class");
	xml_add_attr(out, "name", path_base(entry->path));
	xml_add_attr(out, "filename", entry->path);
	add_rates(out, &entry->totals);
	buf_puts(out, "<methods>");
	for (size_t i = 0; i < file->functions.count; i++)
		if (cov_function_counts(file, &file->functions.items[i]))
			add_method(out, &file->functions.items[i]);
	buf_puts(out, "</methods>\n<lines>\n");
	add_lines(out, file);
	buf_puts(out, "</lines></class>\n");
}

static struct cov_totals sum_of(const struct cov_entry *entries, size_t count)
{
	struct cov_totals totals = { 0 };

	for (size_t i = 0; i < count; i++)
		cov_totals_add(&totals, &entries[i].totals);
	return totals;
}

static void write_package(struct outfile *out, const struct cov_entry *entries, size_t count)
{
	struct cov_totals totals = sum_of(entries, count);
	char *name = xstrndup(entries->path, MAX(folder_len(entries), 1) - 1);
	struct buf text = BUF_INIT;

	for (char *slash = name; (slash = strchr(slash, '/'));)
		*slash = '.';
	buf_puts(&text, "<package");
	xml_add_attr(&text, "name", text_or(name, "."));
	add_rates(&text, &totals);
	buf_puts(&text, "<classes>\n");
	for (size_t i = 0; i < count; i++) {
		add_class(&text, &entries[i]);
		buf_puts(&text, i + 1 == count ? "</classes></package>\n" : "");
		outfile_write(out, text.data, text.len);
		buf_clear(&text);
	}
	buf_release(&text);
	free(name);
}

static void write_head(struct outfile *out, struct cov_totals totals)
{
	struct buf text = BUF_INIT;

	buf_printf(&text,
		   COV_COBERTURA_OPENING
		   "<coverage version=\"" TESTPIPE_VERSION "\" timestamp=\"0\""
		   " lines-valid=\"%" PRId64 "\" lines-covered=\"%" PRId64 "\"",
		   totals.lines, totals.covered);
	buf_printf(&text, " branches-valid=\"%" PRId64 "\" branches-covered=\"%" PRId64 "\"",
		   totals.branches, totals.branches_covered);
	add_rates(&text, &totals);
	buf_puts(&text, "<sources><source>.</source></sources>\n<packages>\n");
	outfile_write(out, text.data, text.len);
	buf_release(&text);
}

void cov_write_cobertura(const struct cov_result *result, struct outfile *out)
{
	static const char foot[] = "</packages>\n</coverage>\n";
	struct cov_entry *entries = xcalloc(result->count, sizeof(*entries));
	size_t count = 0;

	for (size_t i = 0; i < result->count; i++)
		if (result->entries[i].file->depth == COV_ANALYSED)
			entries[count++] = result->entries[i];
	sort_array(entries, count, sizeof(*entries), compare_folders_then_paths);
	write_head(out, sum_of(entries, count));
	for (size_t first = 0, end = 0; first < count; first = end) {
		while (end < count && compare_folders(&entries[first], &entries[end]) == 0)
			end++;
		write_package(out, entries + first, end - first);
	}
	outfile_write(out, foot, sizeof(foot) - 1);
	free(entries);
}
