/* LCOV as lcov 1 writes it, which every reader of the format takes. */
#include <inttypes.h>

#include "coverage/formats/lcov.h"
#include "coverage/formats/write.h"

static void add_functions(struct buf *out, const struct cov_entry *entry)
{
	const struct cov_file *file = entry->file;
	struct buf counts = BUF_INIT;

	for (size_t i = 0; i < file->functions.count; i++) {
		const struct cov_function *function = &file->functions.items[i];

		if (!cov_function_counts(file, function))
			continue;
		buf_printf(out, "FN:%" PRId32 ",%s\n", function->line, function->name);
		buf_printf(&counts, "FNDA:%" PRId64 ",%s\n", function->hits, function->name);
	}
	if (counts.len)
		buf_printf(out, "%sFNF:%" PRId64 "\nFNH:%" PRId64 "\n", counts.data,
			   entry->totals.functions, entry->totals.functions_covered);
	buf_release(&counts);
}

static void add_field(struct buf *out, int64_t value, char after)
{
	number_add_int(out, value);
	buf_putc(out, after);
}

static struct cov_branch branch_of(const struct cov_fork *fork, int64_t index)
{
	struct cov_branch branch = {
		.block = fork->exact ? LCOV_BLOCK_COUNTED : LCOV_BLOCK_AT_LEAST,
		.id = (int32_t)index,
		.hits = index < fork->taken,
	};

	if (fork->scheme == COV_ARC || fork->scheme == COV_NUMBERED)
		branch = fork->items[index];
	if (fork->scheme == COV_ARC) {
		branch.block = branch.id < 0 ? LCOV_BLOCK_EXIT : LCOV_BLOCK_JUMP;
		branch.id = abs(branch.id);
	}
	return branch;
}

static void add_fork(struct buf *out, const struct cov_file *file, const struct cov_fork *fork)
{
	const struct cov_line *line = cov_file_line(file, fork->line);
	bool unreached = !fork->taken && line && !line->hits;

	for (int64_t i = 0; i < fork->total; i++) {
		struct cov_branch branch = branch_of(fork, i);

		buf_puts(out, "BRDA:");
		add_field(out, fork->line, ',');
		add_field(out, branch.block, ',');
		add_field(out, branch.id, ',');
		if (unreached)
			buf_puts(out, "-\n");
		else
			add_field(out, branch.hits, '\n');
	}
}

static void add_branches(struct buf *out, const struct cov_file *file)
{
	int64_t total = 0, taken = 0;
	struct cov_fork fork;

	for (size_t at = 0; cov_fork_next(file, &at, &fork);) {
		add_fork(out, file, &fork);
		total += fork.total;
		taken += fork.taken;
	}
	if (total)
		buf_printf(out, "BRF:%" PRId64 "\nBRH:%" PRId64 "\n", total, taken);
}

static void add_lines(struct buf *out, const struct cov_entry *entry)
{
	for (size_t i = 0; i < entry->file->lines.count; i++) {
		const struct cov_line *line = &entry->file->lines.items[i];

		if (line->flags & COV_EXECUTABLE) {
			buf_puts(out, "DA:");
			add_field(out, line->number, ',');
			add_field(out, line->hits, '\n');
		}
	}
	buf_printf(out, "LF:%" PRId64 "\nLH:%" PRId64 "\n", entry->totals.lines,
		   entry->totals.covered);
}

void cov_write_lcov(const struct cov_result *result, struct outfile *out)
{
	struct buf text = BUF_INIT;

	for (size_t i = 0; i < result->count; i++) {
		const struct cov_entry *entry = &result->entries[i];

		if (entry->file->depth != COV_ANALYSED)
			continue;
		buf_clear(&text);
		buf_printf(&text, COV_LCOV_OPENING "SF:%s\n", entry->path);
		add_functions(&text, entry);
		add_branches(&text, entry->file);
		add_lines(&text, entry);
		buf_puts(&text, "end_of_record\n");
		outfile_write(out, text.data, text.len);
	}
	buf_release(&text);
}
