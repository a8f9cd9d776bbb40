#include "coverage/regions.h"

#include "base/hash.h"
#include "base/number.h"

/* Real code nests less deeply. */
#define MAX_NESTING_SEARCHED 64

static int compare_points(int32_t line, int32_t column, int32_t other_line, int32_t other_column)
{
	return line != other_line ? COMPARE(line, other_line) : COMPARE(column, other_column);
}

/* A region comes before those that it holds. */
static int compare_places(const struct cov_region *a, const struct cov_region *b)
{
	int order = compare_points(a->line, a->column, b->line, b->column);

	return order ? order
		     : compare_points(b->end_line, b->end_column, a->end_line, a->end_column);
}

static int compare_regions(const void *left, const void *right)
{
	const struct cov_region *a = left, *b = right;

	if (a->by_line != b->by_line)
		return COMPARE(a->by_line, b->by_line);
	return a->account != b->account ? COMPARE(a->account, b->account) : compare_places(a, b);
}

static void sum_regions(void *into, void *from)
{
	struct cov_region *a = into, *b = from;

	a->role = MAX(a->role, b->role);
	a->hits = MAX(a->hits, b->hits);
}

const struct keyed_vector_kind cov_region_kind = { sizeof(struct cov_region), compare_regions,
						   sum_regions };

/* Accounts that say the same get the same number, and so take memory once. */
void cov_regions_seal(struct cov_file *file)
{
	uint64_t account = 0;

	keyed_vector_tidy(&file->regions.any, &cov_region_kind);
	for (size_t i = 0; i < file->regions.count; i++) {
		const struct cov_region *at = &file->regions.items[i];
		int32_t facts[] = { at->line,	    at->column,	       at->end_line,
				    at->end_column, (int32_t)at->role, at->hits > 0 };

		account = hash_stable(account, facts, sizeof(facts));
	}
	for (size_t i = 0; i < file->regions.count; i++)
		file->regions.items[i].account = account;
}

/* The union of some accounts. */
struct merged {
	KEYED_VECTOR(struct cov_region) all;
	int64_t taken;
	bool differ;
};

/* A branch that an account does not list ran there as often as the nearest region around it. */
static void add_implied(struct merged *merged, const struct cov_region *next,
			const struct cov_region *end)
{
	VECTOR(const struct cov_region *) open = { 0 };

	for (size_t i = 0; i < merged->all.count; i++) {
		struct cov_region *branch = &merged->all.items[i];
		const struct cov_region *around = NULL;

		for (; next < end && compare_places(next, branch) <= 0; next++)
			*VECTOR_PUSH(open) = next;
		while (open.count && open.items[open.count - 1]->end_line < branch->line)
			open.count--;
		for (size_t n = open.count; !around && n && open.count - n < MAX_NESTING_SEARCHED;
		     n--)
			if (compare_points(open.items[n - 1]->end_line,
					   open.items[n - 1]->end_column, branch->end_line,
					   branch->end_column) >= 0)
				around = open.items[n - 1];
		if (branch->role != COV_REGION_BRANCH)
			continue;
		merged->differ |= !around || around->role != COV_REGION_BRANCH ||
				  compare_places(around, branch);
		branch->hits = MAX(branch->hits, around && around->hits);
	}
	free(open.items);
}

static struct merged merge_accounts(const struct cov_region *first, const struct cov_region *end)
{
	struct merged merged = { 0 };
	size_t steps = 0;
	bool loaded = false;

	for (const struct cov_region *at = first; at < end; at++)
		loaded |= at->role != COV_REGION_PLACEHOLDER;
	for (const struct cov_region *at = first; at < end; at++) {
		if (loaded && at->role == COV_REGION_PLACEHOLDER)
			continue;
		*VECTOR_PUSH(merged.all) = *at;
		merged.all.items[merged.all.count - 1].account = 0;
	}
	keyed_vector_tidy(&merged.all.any, &cov_region_kind);
	for (const struct cov_region *next = first; first < end; first = next) {
		while (next < end && next->account == first->account)
			next++;
		steps += merged.all.count;
		if (steps > COV_MAX_REGION_STEPS)
			merged.differ = true;
		else if (first->role != COV_REGION_PLACEHOLDER)
			add_implied(&merged, first, next);
	}
	for (size_t i = 0; i < merged.all.count; i++)
		merged.taken +=
			merged.all.items[i].role == COV_REGION_BRANCH && merged.all.items[i].hits;
	return merged;
}

static bool is_instrumented_too(const struct cov_file *file)
{
	for (size_t i = 0; i < file->branches.count; i++)
		if (file->branches.items[i].scheme == COV_NUMBERED && file->branches.items[i].id)
			return true;
	return false;
}

static void add_branches(struct cov_file *file)
{
	int32_t line = 0, rank = 0;

	for (size_t i = 0; i < file->regions.count; i++) {
		const struct cov_region *region = &file->regions.items[i];

		if (region->role == COV_REGION_CONTEXT)
			continue;
		rank = region->line == line ? rank + 1 : 0;
		line = region->line;
		*VECTOR_PUSH(file->branches) = (struct cov_branch){
			.line = line, .scheme = COV_NUMBERED, .block = rank, .hits = region->hits
		};
	}
}

void cov_regions_settle(struct cov_file *file)
{
	const struct cov_region *first, *split, *end;
	struct merged placed, by_line;
	bool by_line_wins;

	if (!file->regions.count)
		return;
	/* An instrumenter's branches are other things than V8's, and all of them are known. */
	if (is_instrumented_too(file)) {
		file->regions.count = 0;
		file->branches_uncertain = true;
		return;
	}
	keyed_vector_tidy(&file->regions.any, &cov_region_kind);
	first = file->regions.items;
	end = first + file->regions.count;
	for (split = first; split < end && !split->by_line;)
		split++;
	placed = merge_accounts(first, split);
	by_line = merge_accounts(split, end);
	/* LCOV beside the JSON says the same less exactly. If it proves more, it is of other
	 * shards. */
	by_line_wins = split == first || by_line.taken > placed.taken;
	file->branches_uncertain |= by_line_wins ? by_line.differ || split > first : placed.differ;
	free(file->regions.items);
	free(by_line_wins ? placed.all.items : by_line.all.items);
	file->regions.any = by_line_wins ? by_line.all.any : placed.all.any;
	add_branches(file);
}
