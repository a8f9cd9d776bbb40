#include "coverage/branches.h"

#include "base/hash.h"
#include "base/number.h"

/* A line has at most one fork for each of arcs, numbers, missed targets and counts. */
#define MAX_FORKS 4

static enum cov_scheme family_of(const struct cov_branch *branch)
{
	return branch->scheme == COV_MISSED_OF ? COV_MISSED : branch->scheme;
}

static void sum_identified(struct cov_fork *fork)
{
	fork->total = (int64_t)fork->count;
	for (size_t i = 0; i < fork->count; i++)
		fork->taken += fork->items[i].hits > 0;
}

/* A target that is missed in the end is one that every report missed. */
static void sum_missed(struct cov_fork *fork, int64_t *reports)
{
	for (; fork->count && fork->items->scheme == COV_MISSED_OF; fork->items++, fork->count--) {
		fork->total = fork->items->id;
		*reports += fork->items->hits;
	}
	fork->taken = fork->total;
	for (size_t i = 0; i < fork->count; i++)
		fork->taken -= fork->items[i].hits == *reports;
}

static void sum_counted(struct cov_fork *fork)
{
	int64_t took_some = 0;

	for (size_t i = 0; i < fork->count; i++) {
		fork->total = MAX(fork->total, fork->items[i].block);
		fork->taken = MAX(fork->taken, fork->items[i].id);
		took_some += fork->items[i].id ? fork->items[i].hits : 0;
	}
	fork->exact = fork->taken == fork->total || took_some < COV_SEVERAL_REPORTS;
}

/* reports is set for COV_MISSED: the hits that an item has if no report reached it. */
static void take_fork(const struct cov_file *file, size_t *at, struct cov_fork *fork,
		      int64_t *reports)
{
	const struct cov_branch *all = file->branches.items, *first = &all[*at];

	*fork = (struct cov_fork){
		.line = first->line, .scheme = family_of(first), .exact = true, .items = first
	};
	for (; *at < file->branches.count && all[*at].line == fork->line &&
	       family_of(&all[*at]) == fork->scheme;
	     ++*at)
		fork->count++;
	if (fork->scheme == COV_MISSED)
		sum_missed(fork, reports);
	else if (fork->scheme == COV_COUNTED)
		sum_counted(fork);
	else
		sum_identified(fork);
}

bool cov_fork_next(const struct cov_file *file, size_t *at, struct cov_fork *fork)
{
	int64_t reports = 0;

	if (*at >= file->branches.count)
		return false;
	take_fork(file, at, fork, &reports);
	return true;
}

bool cov_fork_at(const struct cov_file *file, int32_t line, struct cov_fork *fork)
{
	size_t at;

	VECTOR_BISECT(at, file->branches, file->branches.items[at].line < line);
	return cov_fork_next(file, &at, fork) && fork->line == line;
}

void cov_fork_add_missed(struct buf *out, const struct cov_fork *fork)
{
	const char *comma = "";

	for (size_t i = 0; i < fork->count; i++) {
		const struct cov_branch *item = &fork->items[i];

		if (fork->scheme != COV_MISSED && (fork->scheme != COV_ARC || item->hits))
			continue;
		buf_puts(out, comma);
		if (item->id < 0)
			buf_puts(out, "exit");
		else
			number_add_int(out, item->id);
		comma = ",";
	}
}

/* Folds an exit with no known target into the line's real exit, which sorts just before it. */
static void join_exits(struct cov_file *file)
{
	struct cov_branch *all = file->branches.items;
	size_t kept = 0;

	for (size_t i = 0; i < file->branches.count; i++) {
		if (kept && all[i].scheme == COV_ARC && all[i].id == COV_SOME_EXIT &&
		    all[kept - 1].line == all[i].line)
			all[kept - 1].hits = number_sum(all[kept - 1].hits, all[i].hits);
		else
			all[kept++] = all[i];
	}
	file->branches.count = kept;
}

/* All that is said of one line. */
struct accounts {
	struct cov_fork forks[MAX_FORKS];
	size_t count;
	int64_t missed_reports;
};

/*
 * Cobertura's missed targets and arcs name the same things, so they join exactly: marks the arcs
 * that Cobertura shows were taken. Both lists are in order, exits first.
 */
static void join_missed(struct cov_file *file, struct accounts *line, struct cov_fork *missed)
{
	struct cov_fork *arcs = &line->forks[0];
	struct cov_branch *arc = &file->branches.items[arcs->items - file->branches.items];
	size_t at = 0;

	for (size_t i = 0; i < arcs->count; i++, arc++) {
		int32_t target = MAX(arc->id, COV_SOME_EXIT);

		while (at < missed->count && missed->items[at].id < target)
			at++;
		if (arc->hits || (at < missed->count && missed->items[at].id == target &&
				  missed->items[at].hits == line->missed_reports))
			continue;
		arc->hits = 1;
		arcs->taken++;
	}
	missed->total = missed->taken = 0;
}

static bool proves_more(const struct cov_fork *a, const struct cov_fork *b)
{
	return a->taken != b->taken ? a->taken > b->taken : a->total > b->total;
}

/* The fork that proves most. It is a lower bound if another took branches that it may lack. */
static struct cov_fork choose(struct cov_file *file, struct accounts *line)
{
	struct cov_fork *first = &line->forks[0], *best = first, chosen;
	size_t took_some = 0;

	for (struct cov_fork *fork = first; fork < first + line->count; fork++)
		if (fork->scheme == COV_MISSED && first->scheme == COV_ARC &&
		    first->total == fork->total)
			join_missed(file, line, fork);
	for (struct cov_fork *fork = first; fork < first + line->count; fork++) {
		took_some += fork->taken > 0;
		best = proves_more(fork, best) ? fork : best;
	}
	chosen = *best;
	chosen.exact = best->taken == best->total || (best->exact && took_some <= 1);
	/* Once all are known to be taken, the names of the branches can be kept. */
	if (best->taken == first->total && best->total == first->total) {
		chosen = *first;
		chosen.taken = chosen.total;
		chosen.exact = true;
	}
	return chosen;
}

static void add_item(struct cov_file *out, const struct cov_fork *fork, enum cov_scheme scheme,
		     int64_t block, int64_t id, int64_t hits)
{
	*VECTOR_PUSH(out->branches) =
		(struct cov_branch){ fork->line, scheme, (int32_t)block, (int32_t)id, hits };
}

static void add_fork(struct cov_file *out, const struct cov_fork *fork, int64_t missed_reports)
{
	bool all_taken = fork->taken == fork->total;

	if (!fork->exact || fork->scheme == COV_COUNTED ||
	    (fork->scheme == COV_MISSED && all_taken)) {
		add_item(out, fork, COV_COUNTED, fork->total, fork->taken,
			 fork->exact ? 1 : COV_SEVERAL_REPORTS);
		return;
	}
	if (fork->scheme == COV_MISSED)
		add_item(out, fork, COV_MISSED_OF, 0, fork->total, 1);
	for (const struct cov_branch *item = fork->items; item < fork->items + fork->count;
	     item++) {
		if (fork->scheme != COV_MISSED)
			add_item(out, fork, item->scheme, item->block, item->id,
				 MAX(item->hits, all_taken));
		else if (item->hits == missed_reports)
			add_item(out, fork, COV_MISSED, 0, item->id, 1);
	}
}

static void rank_blocks(struct cov_branch *first, size_t count)
{
	int32_t block = first->block, rank = 0;

	for (struct cov_branch *at = first; at < first + count; at++) {
		rank += at->block != block;
		block = at->block;
		at->block = rank;
	}
}

/* Formats that only count do not show that V8 left a branch out; the same lines must branch alike.
 */
static void note_counted_shape(struct cov_file *file, uint64_t branching_lines)
{
	uint64_t lines = 0;

	for (size_t i = 0; i < file->lines.count; i++)
		lines += hash_stable(0, &file->lines.items[i].number, sizeof(int32_t));
	*VECTOR_PUSH(file->shapes) = (struct cov_shape){ lines | 1ULL << 63, branching_lines };
}

void cov_branches_seal(struct cov_file *file)
{
	bool all_counted = file->branches.count;
	uint64_t branching_lines = 0;
	struct cov_fork fork;

	for (size_t at = 0; cov_fork_next(file, &at, &fork);) {
		all_counted &= fork.scheme == COV_COUNTED;
		if (all_counted)
			branching_lines =
				hash_stable(branching_lines, &fork.line, sizeof(fork.line));
		if (fork.scheme == COV_NUMBERED)
			rank_blocks(&file->branches.items[at - fork.count], fork.count);
		if (fork.scheme == COV_NUMBERED || fork.scheme == COV_COUNTED)
			*VECTOR_PUSH(file->shapes) =
				(struct cov_shape){ 2 * (uint64_t)fork.line +
							    (fork.scheme == COV_COUNTED),
						    (uint64_t)fork.total };
	}
	if (all_counted)
		note_counted_shape(file, branching_lines);
}

void cov_branches_settle(struct cov_file *file)
{
	struct cov_file out = { 0 };

	for (size_t i = 1; i < file->shapes.count; i++)
		file->branches_uncertain |=
			file->shapes.items[i - 1].key == file->shapes.items[i].key;
	join_exits(file);
	for (size_t at = 0; at < file->branches.count;) {
		struct accounts line = { 0 };
		int32_t number = file->branches.items[at].line;
		struct cov_fork chosen;

		do
			take_fork(file, &at, &line.forks[line.count++], &line.missed_reports);
		while (at < file->branches.count && file->branches.items[at].line == number);
		chosen = choose(file, &line);
		add_fork(&out, &chosen, line.missed_reports);
	}
	free(file->branches.items);
	file->branches = out.branches;
}
