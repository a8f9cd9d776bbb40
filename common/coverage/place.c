/*
 * Works out what a report's relative paths start from: by the reports beside it, by the checkout,
 * and by where it lies. A path that still fits two files is given to neither.
 */
#include "coverage/language.h"
#include "coverage/namesakes.h"
#include "coverage/set_private.h"
#include "shards/report_folder.h"

#define MAX_ALTERNATIVES_NAMED 8

/* Where one waiting file goes. */
struct move {
	const struct cov_unplaced *group;
	const char *path;
	struct cov_slot *slot;
	struct cov_fits fits;
	char *target;		  /* NULL if nothing tells. */
	const struct move *first; /* If not, an earlier report's file of the same path, or NULL. */
};

struct placing {
	struct cov_set *set;
	struct cov_namesakes *namesakes;
	struct cov_fits sources; /* Sorted by their ends. */
};

static bool has_executable_lines_of(struct cov_file *file, const struct cov_file *other)
{
	cov_file_sort_lines(file);
	for (size_t i = 0; i < other->lines.count; i++)
		if ((other->lines.items[i].flags & COV_EXECUTABLE) &&
		    !cov_file_line(file, other->lines.items[i].number))
			return false;
	return true;
}

static bool have_same_lines(struct cov_file *a, struct cov_file *b)
{
	return has_executable_lines_of(a, b) && has_executable_lines_of(b, a);
}

/* The files that the reports in the same folder give the same lines, under a longer path. */
static struct cov_fits find_in_siblings(struct placing *placing, const struct move *move)
{
	struct cov_fits fits = { 0 };
	size_t kept = 0;

	cov_fits_find_by_tail(&placing->sources, move->path, &fits);
	for (size_t i = 0; i < fits.count; i++) {
		struct cov_slot *slot = table_get(&placing->set->sources, fits.items[i].path);

		if (cov_slot_was_named_in(slot, move->group->folder) &&
		    have_same_lines(&slot->file, &move->slot->file))
			fits.items[kept++] = fits.items[i];
	}
	fits.count = kept;
	return fits;
}

/* Siblings count only if they know every file, as another format of the same run does. */
static void find_fits(struct placing *placing, struct move *moves, size_t count)
{
	bool all_known = !moves->group->is_export, any_known = false;

	for (size_t i = 0; i < count && all_known; i++) {
		moves[i].fits = find_in_siblings(placing, &moves[i]);
		all_known = moves[i].fits.count || !moves[i].slot->file.lines.count;
		any_known |= moves[i].fits.count && moves[i].slot->file.lines.count;
	}
	for (size_t i = 0; i < count && !(all_known && any_known); i++) {
		moves[i].fits.count = 0;
		cov_namesakes_find(placing->namesakes, moves[i].path, &moves[i].fits);
	}
}

/* How many of a report's files each folder would explain. */
struct roots {
	struct table counts; /* Of struct root. */
	size_t fitted, most;
	const char *sole; /* The only one that explains all that any does, or NULL. */
};

struct root {
	size_t files, last_move;
};

static size_t files_under(const struct roots *roots, const char *path, size_t len)
{
	size_t entry = table_find(&roots->counts, path, len);

	return entry == TABLE_ABSENT ? 0
				     : ((struct root *)table_value(&roots->counts, entry))->files;
}

static struct roots count_roots(const struct move *moves, size_t count)
{
	struct roots roots = { .counts = TABLE_INIT(struct root) };
	size_t complete = 0;

	for (size_t i = 0; i < count; i++) {
		roots.fitted += moves[i].fits.count > 0;
		for (size_t n = 0; n < moves[i].fits.count; n++) {
			const struct cov_fit *fit = &moves[i].fits.items[n];
			struct root *root =
				table_value(&roots.counts, table_add(&roots.counts, fit->path,
								     fit->root_len, NULL));

			root->files += root->last_move != i + 1;
			root->last_move = i + 1;
			roots.most = MAX(roots.most, root->files);
		}
	}
	for (size_t i = 0; i < roots.counts.count; i++)
		if (((struct root *)table_value(&roots.counts, i))->files == roots.fitted)
			roots.sole = complete++ ? NULL : table_key(&roots.counts, i);
	return roots;
}

/* How plainly a report's place speaks of a fit's root. The longer of two names says more. */
#define LIES_IN_IT COV_MAX_PATH_BYTES

static size_t nearness(const struct cov_unplaced *group, const struct cov_fit *fit)
{
	size_t len = fit->root_len - 1, start = len;

	if (!fit->root_len)
		return 0;
	if (cov_is_named_in(group->name, fit->path, len, false))
		return LIES_IN_IT + len;
	while (start && fit->path[start - 1] != '/')
		start--;
	if (len > start && (cov_is_named_in(group->name, fit->path + start, len - start, true) ||
			    cov_is_named_in(group->module, fit->path + start, len - start, true)))
		return len - start;
	return 0;
}

static bool name_holds(const struct cov_fit *fit, size_t len, const struct cov_fit *other,
		       size_t other_len)
{
	return memmem(fit->path + fit->root_len - 1 - len, len,
		      other->path + other->root_len - 1 - other_len, other_len);
}

/* The top of the checkout is what paths start from unless the report's place says otherwise. */
static void keep_nearest(struct move *move)
{
	struct cov_fits *fits = &move->fits;
	struct cov_fit best = fits->items[0];
	size_t most = 0, kept = 0;
	bool has_top = false;

	for (size_t i = 0; i < fits->count; i++) {
		size_t near = nearness(move->group, &fits->items[i]);

		has_top |= !fits->items[i].root_len;
		best = near > most ? fits->items[i] : best;
		most = MAX(most, near);
	}
	if (has_top && move->group->is_export)
		most = 0;
	for (size_t i = 0; i < fits->count; i++) {
		const struct cov_fit *fit = &fits->items[i];
		size_t near = nearness(move->group, fit);
		bool keep = near == most;

		if (!most)
			keep = !has_top || !fit->root_len;
		else if (most < LIES_IN_IT)
			keep |= !fit->root_len || (near && !name_holds(&best, most, fit, near));
		if (keep)
			fits->items[kept++] = *fit;
	}
	fits->count = kept;
}

/* A module's tests may stand in for one of its classes, and are not measured. */
static void drop_test_double(struct cov_fits *fits)
{
	struct cov_fit *a = fits->items, *b = a + 1;

	if (fits->count != 2 || a->root_len != b->root_len ||
	    strncmp(a->path, b->path, a->root_len) != 0 ||
	    cov_is_never_measured(a->path + a->root_len) ==
		    cov_is_never_measured(b->path + b->root_len))
		return;
	if (cov_is_never_measured(a->path + a->root_len))
		*a = *b;
	fits->count = 1;
}

static void keep_likely(struct move *move, const struct roots *roots, size_t count)
{
	/* A few stray namesakes, among fixtures say, do not move a report that is of the top. */
	bool top_only = !cov_is_named_by_package(move->path) &&
			(2 * roots->fitted < count ||
			 (roots->most < roots->fitted && files_under(roots, "", 0) == roots->most));
	size_t kept = 0;

	for (size_t i = 0; i < move->fits.count; i++) {
		const struct cov_fit *fit = &move->fits.items[i];

		if (top_only ? !fit->root_len
			     : roots->most < roots->fitted ||
				       files_under(roots, fit->path, fit->root_len) == roots->most)
			move->fits.items[kept++] = *fit;
	}
	move->fits.count = kept;
	if (kept > 1) {
		keep_nearest(move);
		drop_test_double(&move->fits);
	}
}

static int compare_fits(const void *left, const void *right)
{
	return strcmp(((const struct cov_fit *)left)->path, ((const struct cov_fit *)right)->path);
}

/* "{a,b}/file", which can be taken for no other. */
static char *name_alternatives(struct move *move)
{
	struct buf name = BUF_INIT;

	VECTOR_SORT(move->fits, compare_fits);
	for (size_t i = 0; i < MIN(move->fits.count, MAX_ALTERNATIVES_NAMED); i++) {
		const struct cov_fit *fit = &move->fits.items[i];
		size_t len = text_ends_with(fit->path, move->path)
				     ? strlen(fit->path) - strlen(move->path)
				     : fit->root_len;

		buf_printf(&name, "%c%.*s", i ? ',' : '{', (int)MAX(len, 2) - 1,
			   len > 1 ? fit->path : ".");
	}
	buf_printf(&name, "%s}/%s", move->fits.count > MAX_ALTERNATIVES_NAMED ? ",..." : "",
		   move->path);
	move->slot->ambiguous = true;
	return buf_detach(&name);
}

static void place_group(struct placing *placing, struct move *moves, size_t count)
{
	const char *root = moves->group->package;
	struct roots roots;

	find_fits(placing, moves, count);
	roots = count_roots(moves, count);
	/* What is generated lies with the rest. Without a checkout, the report's place tells. */
	if (roots.fitted)
		root = 2 * roots.fitted >= count ? roots.sole : NULL;
	for (size_t i = 0, len; i < count && !roots.fitted; i++)
		if (report_folder_find_package(moves[i].path, &len) == moves[i].path)
			root = NULL;
	for (struct move *move = moves; move < moves + count; move++) {
		keep_likely(move, &roots, count);
		if (move->fits.count > 1)
			move->target = name_alternatives(move);
		else if (move->fits.count)
			move->target = xstrdup(move->fits.items->path);
		else if (root && !cov_is_named_by_package(move->path))
			move->target = xasprintf("%s%s", root, move->path);
		free(move->fits.items);
	}
	table_release(&roots.counts);
}

/* Do both name functions, and none that the other does? */
static bool have_other_functions(const struct cov_file *a, const struct cov_file *b)
{
	struct table names = { 0 };
	size_t shared = 0, own = 0;

	for (size_t i = 0; i < a->functions.count; i++)
		if (ascii_is_alpha(*a->functions.items[i].name))
			table_insert(&names, a->functions.items[i].name);
	for (size_t i = 0; i < b->functions.count && names.count; i++) {
		shared += table_has(&names, b->functions.items[i].name);
		own += ascii_is_alpha(*b->functions.items[i].name);
	}
	table_release(&names);
	return own && !shared;
}

/* Does other lack more than a third of file's executable lines, and more than a stray one? */
static bool has_many_own_lines(const struct cov_file *file, struct cov_file *other)
{
	size_t all = 0, own = 0;

	cov_file_sort_lines(other);
	for (size_t i = 0; i < file->lines.count; i++) {
		const struct cov_line *line = &file->lines.items[i];

		all += (line->flags & COV_EXECUTABLE) != 0;
		own += (line->flags & COV_EXECUTABLE) && !cov_file_line(other, line->number);
	}
	return own > 1 && 3 * own > all;
}

static bool have_other_lines(struct cov_file *a, struct cov_file *b)
{
	return has_many_own_lines(a, b) && has_many_own_lines(b, a);
}

static bool are_two_files(const struct move *a, const struct move *b)
{
	const struct cov_unplaced *one = a->group, *other = b->group;
	struct cov_file *x = &a->slot->file, *y = &b->slot->file;

	if (one->module && other->module)
		return !text_equals(one->module, other->module) &&
		       (text_equals(one->name, other->name) || !have_same_lines(x, y));
	return cov_is_interpreted(a->path) && one->format == other->format &&
	       !have_same_lines(x, y) && (have_other_functions(x, y) || have_other_lines(x, y));
}

/* Where nothing tells what a path starts from, the reports may still show that it is two files. */
static void keep_apart(struct move *moves, size_t count)
{
	struct first {
		const struct move *move;
		bool several;
	} * first;
	struct table firsts = TABLE_INIT(struct first);

	for (struct move *move = moves; move < moves + count; move++) {
		if (move->target || move->slot->file.depth != COV_ANALYSED)
			continue;
		first = table_put(&firsts, move->path);
		first->several |= first->move && are_two_files(first->move, move);
		move->first = first->move;
		first->move = first->move ? first->move : move;
	}
	for (struct move *move = moves; move < moves + count; move++) {
		const char *module = move->group->module;

		first = move->target ? NULL : table_get(&firsts, move->path);
		if (!first || !first->several)
			continue;
		move->slot->ambiguous = !module;
		move->target = module ? xasprintf("%s/%s", module, move->path)
				      : xasprintf("{%s}/%s", move->group->name, move->path);
	}
	table_release(&firsts);
}

/* Is it merged with another report's file on no more than a path that may start anywhere? */
static bool is_merged_on_trust(const struct move *move)
{
	return !move->target && move->first && move->first->group->format == move->group->format &&
	       !move->group->is_export && !move->first->group->is_export &&
	       !cov_is_named_by_package(move->path);
}

/*
 * Two systems give a few of a project's files other lines. Where one report does so for most of
 * those that it shares with others, it is more likely of another project.
 */
static void mark_shared(struct move *moves, size_t count)
{
	size_t merged = 0, unlike = 0;

	for (struct move *move = moves; move < moves + count; move++) {
		if (!is_merged_on_trust(move) || !move->slot->file.lines.count)
			continue;
		move->slot->shared = have_other_lines(&move->slot->file, &move->first->slot->file);
		merged++;
		unlike += move->slot->shared;
	}
	for (size_t i = 0; i < count && 2 * unlike <= merged; i++)
		moves[i].slot->shared = false;
}

void cov_place_all(struct cov_set *set)
{
	struct placing placing = { .set = set };
	size_t *order = table_sorted(&set->unplaced);
	VECTOR(struct move) moves = { 0 };
	struct buf name = BUF_INIT;

	placing.namesakes = cov_namesakes_new(cov_paths_tree(set->paths));
	for (size_t i = 0; i < set->sources.count && set->unplaced.count; i++)
		VECTOR_PUSH(placing.sources)->path = table_key(&set->sources, i);
	cov_fits_sort_by_end(&placing.sources);
	for (size_t i = 0; i < set->unplaced.count; i++) {
		const struct cov_unplaced *group = table_value(&set->unplaced, order[i]);
		size_t count = group->files.count;

		for (size_t n = 0; n < count; n++)
			*VECTOR_PUSH(moves) =
				(struct move){ .group = group,
					       .path = table_key(&group->files, n),
					       .slot = table_value(&group->files, n) };
		if (count)
			place_group(&placing, moves.items + moves.count - count, count);
	}
	if (moves.count)
		keep_apart(moves.items, moves.count);
	for (size_t i = 0; i < moves.count; i += moves.items[i].group->files.count)
		mark_shared(&moves.items[i], moves.items[i].group->files.count);
	for (size_t i = 0; i < moves.count; i++) {
		struct move *move = &moves.items[i];

		cov_paths_rename(set->paths, move->path,
				 move->target
					 ? move->target
					 : cov_namesakes_less_module(placing.namesakes, move->path),
				 &name);
		cov_slot_move(table_put(&set->sources, buf_text(&name)), move->slot);
		free(move->target);
	}
	free(placing.sources.items);
	cov_namesakes_free(placing.namesakes);
	buf_release(&name);
	free(moves.items);
	free(order);
}
