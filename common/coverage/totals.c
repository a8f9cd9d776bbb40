#include "coverage/totals.h"

void cov_totals_add_line(struct cov_totals *totals, const struct cov_file *file,
			 const struct cov_line *line)
{
	bool executable = line->flags & COV_EXECUTABLE;

	totals->lines += executable;
	totals->covered += line->hits && (executable || file->depth == COV_TRACED);
	totals->excluded += !executable && (line->flags & COV_EXCLUDED);
}

void cov_totals_add_fork(struct cov_totals *totals, const struct cov_file *file,
			 const struct cov_fork *fork)
{
	const struct cov_line *line = cov_file_line(file, fork->line);

	totals->branches += fork->total;
	totals->branches_covered += fork->taken;
	totals->branches_inexact |= !fork->exact;
	if (!line || !cov_line_is_missing(line))
		totals->partial_branches += fork->total - fork->taken;
}

void cov_totals_state_branches(struct cov_totals *totals, int64_t stated)
{
	totals->branches_covered += stated - totals->branches;
	totals->branches = stated;
}

static void add_branches(struct cov_totals *totals, const struct cov_file *file)
{
	struct cov_fork fork;

	for (size_t at = 0; cov_fork_next(file, &at, &fork);)
		cov_totals_add_fork(totals, file, &fork);
	if (file->stated_branches > totals->branches ||
	    (file->lists_stray_arcs &&
	     file->stated_branches >= totals->branches - totals->branches_covered))
		cov_totals_state_branches(totals, file->stated_branches);
}

struct cov_totals cov_totals_of(const struct cov_file *file)
{
	struct cov_totals totals = { .files = 1,
				     .traced_files = file->depth == COV_TRACED,
				     .measures_branches = file->measures_branches,
				     .branches_inexact = file->branches_uncertain };

	for (size_t i = 0; i < file->lines.count; i++)
		cov_totals_add_line(&totals, file, &file->lines.items[i]);
	add_branches(&totals, file);
	for (size_t i = 0; i < file->functions.count; i++) {
		const struct cov_function *function = &file->functions.items[i];
		bool counts = cov_function_counts(file, function);

		totals.functions += counts;
		totals.functions_covered += counts && function->hits;
	}
	for (size_t i = 0; i < file->blocks.count; i++) {
		const struct cov_block *block = &file->blocks.items[i];

		totals.statements += block->statements;
		totals.statements_covered += block->hits ? block->statements : 0;
	}
	return totals;
}

void cov_totals_add(struct cov_totals *totals, const struct cov_totals *more)
{
	totals->files += more->files;
	totals->traced_files += more->traced_files;
	totals->lines += more->lines;
	totals->covered += more->covered;
	totals->excluded += more->excluded;
	totals->measures_branches |= more->measures_branches;
	totals->branches_inexact |= more->branches_inexact;
	totals->branches += more->branches;
	totals->branches_covered += more->branches_covered;
	totals->partial_branches += more->partial_branches;
	totals->functions += more->functions;
	totals->functions_covered += more->functions_covered;
	totals->statements += more->statements;
	totals->statements_covered += more->statements_covered;
}

struct maybe_real cov_percent(int64_t part, int64_t whole)
{
	/* One division, so that 57 of 100 equals the 57 that a user typed. */
	return whole ? known_real(100.0 * (double)part / (double)whole) : (struct maybe_real){ 0 };
}

struct maybe_real cov_totals_percent(const struct cov_totals *totals)
{
	return cov_percent(totals->covered, totals->traced_files ? 0 : totals->lines);
}

struct maybe_real cov_change(struct maybe_real now, struct maybe_real before)
{
	return now.known && before.known ? known_real(now.value - before.value)
					 : (struct maybe_real){ 0 };
}
