#include "coverage/file.h"

#include "base/number.h"
#include "base/text.h"
#include "coverage/branches.h"
#include "coverage/regions.h"

static int compare_lines(const void *left, const void *right)
{
	const struct cov_line *a = left, *b = right;

	return COMPARE(a->number, b->number);
}

static void sum_lines(void *into, void *from)
{
	struct cov_line *a = into, *b = from;

	a->flags |= b->flags;
	a->hits = number_sum(a->hits, b->hits);
}

static void keep_greater_line(void *into, void *from)
{
	struct cov_line *a = into, *b = from;

	a->flags |= b->flags;
	a->hits = MAX(a->hits, b->hits);
}

static int compare_branches(const void *left, const void *right)
{
	const struct cov_branch *a = left, *b = right;

	if (a->line != b->line)
		return COMPARE(a->line, b->line);
	if (a->scheme != b->scheme)
		return COMPARE(a->scheme, b->scheme);
	return a->block != b->block ? COMPARE(a->block, b->block) : COMPARE(a->id, b->id);
}

static void sum_branches(void *into, void *from)
{
	struct cov_branch *a = into, *b = from;

	a->hits = number_sum(a->hits, b->hits);
}

static int compare_blocks(const void *left, const void *right)
{
	const struct cov_block *a = left, *b = right;

	if (a->line != b->line)
		return COMPARE(a->line, b->line);
	if (a->column != b->column)
		return COMPARE(a->column, b->column);
	return a->end_line != b->end_line ? COMPARE(a->end_line, b->end_line)
					  : COMPARE(a->end_column, b->end_column);
}

static void sum_blocks(void *into, void *from)
{
	struct cov_block *a = into, *b = from;

	a->statements = MAX(a->statements, b->statements);
	a->hits = number_sum(a->hits, b->hits);
}

static int compare_members(const void *left, const void *right)
{
	const int32_t *a = left, *b = right;

	return COMPARE(*a, *b);
}

static int compare_shapes(const void *left, const void *right)
{
	const struct cov_shape *a = left, *b = right;

	return a->key != b->key ? COMPARE(a->key, b->key) : COMPARE(a->value, b->value);
}

static void keep_member(void *into, void *from)
{
	(void)into, (void)from;
}

static const struct keyed_vector_kind line_kind = { sizeof(struct cov_line), compare_lines,
						    sum_lines };
static const struct keyed_vector_kind branch_kind = { sizeof(struct cov_branch), compare_branches,
						      sum_branches };
static const struct keyed_vector_kind block_kind = { sizeof(struct cov_block), compare_blocks,
						     sum_blocks };
static const struct keyed_vector_kind member_kind = { sizeof(int32_t), compare_members,
						      keep_member };

static const struct keyed_vector_kind shape_kind = { sizeof(struct cov_shape), compare_shapes,
						     keep_member };

static int compare_names(const struct cov_function *a, const struct cov_function *b)
{
	return a->is_class != b->is_class ? COMPARE(a->is_class, b->is_class)
					  : strcmp(a->name, b->name);
}

static int compare_names_then_ordinals(const void *left, const void *right)
{
	const struct cov_function *a = left, *b = right;
	int order = compare_names(a, b);

	return order ? order : COMPARE(a->ordinal, b->ordinal);
}

static int compare_names_then_lines(const void *left, const void *right)
{
	const struct cov_function *a = left, *b = right;
	int order = compare_names(a, b);

	return order ? order : COMPARE(a->line, b->line);
}

static int compare_lines_then_names(const void *left, const void *right)
{
	const struct cov_function *a = left, *b = right;

	return a->line != b->line ? COMPARE(a->line, b->line) : compare_names_then_ordinals(a, b);
}

static void release_function(struct cov_function *function)
{
	free(function->name);
	free(function->title);
	free(function->members.items);
}

static void sum_functions(void *into, void *from)
{
	struct cov_function *a = into, *b = from;

	if (text_compare(b->title, a->title) > 0) {
		free(a->title);
		a->title = xstrdup(b->title);
	}
	a->line = a->line && b->line ? MIN(a->line, b->line) : MAX(a->line, b->line);
	a->end_line = MAX(a->end_line, b->end_line);
	a->hits = number_sum(a->hits, b->hits);
	a->stated_branches = MAX(a->stated_branches, b->stated_branches);
	a->lists_lines |= b->lists_lines;
	move_items(&a->members.any, &b->members.any, &member_kind);
	release_function(b);
}

static const struct keyed_vector_kind function_kind = { sizeof(struct cov_function),
							compare_names_then_ordinals,
							sum_functions };

void cov_file_clear(struct cov_file *file)
{
	for (size_t i = 0; i < file->functions.count; i++)
		release_function(&file->functions.items[i]);
	file->lines.count = file->branches.count = file->blocks.count = file->functions.count = 0;
	file->regions.count = file->shapes.count = 0;
	file->branches_uncertain = false;
	file->depth = COV_MENTIONED;
	file->measures_branches = file->garbled = file->lists_stray_arcs = false;
	file->non_statements = file->stated_branches = 0;
}

void cov_file_release(struct cov_file *file)
{
	cov_file_clear(file);
	free(file->lines.items);
	free(file->branches.items);
	free(file->regions.items);
	free(file->shapes.items);
	free(file->blocks.items);
	free(file->functions.items);
	*file = (struct cov_file){ 0 };
}

void cov_file_merge(struct cov_file *into, struct cov_file *from)
{
	into->depth = MAX(into->depth, from->depth);
	into->measures_branches |= from->measures_branches;
	into->branches_uncertain |= from->branches_uncertain;
	into->lists_stray_arcs |= from->lists_stray_arcs;
	into->non_statements = MAX(into->non_statements, from->non_statements);
	into->stated_branches = MAX(into->stated_branches, from->stated_branches);
	move_items(&into->lines.any, &from->lines.any, &line_kind);
	move_items(&into->branches.any, &from->branches.any, &branch_kind);
	move_items(&into->regions.any, &from->regions.any, &cov_region_kind);
	move_items(&into->shapes.any, &from->shapes.any, &shape_kind);
	move_items(&into->blocks.any, &from->blocks.any, &block_kind);
	move_items(&into->functions.any, &from->functions.any, &function_kind);
	cov_file_clear(from);
}

static void copy_items(struct keyed_vector *vector, size_t size)
{
	void *items = vector->count ? xreallocarray(NULL, vector->count, size) : NULL;

	vector->items = items ? memcpy(items, vector->items, vector->count * size) : NULL;
	vector->room = vector->count;
}

struct cov_file cov_file_copy(const struct cov_file *file)
{
	struct cov_file copy = *file;

	copy_items(&copy.lines.any, line_kind.size);
	copy_items(&copy.branches.any, branch_kind.size);
	copy_items(&copy.regions.any, cov_region_kind.size);
	copy_items(&copy.shapes.any, shape_kind.size);
	copy_items(&copy.blocks.any, block_kind.size);
	copy_items(&copy.functions.any, function_kind.size);
	for (size_t i = 0; i < copy.functions.count; i++) {
		struct cov_function *function = &copy.functions.items[i];

		function->name = xstrdup(function->name);
		function->title = xstrdup(function->title);
		copy_items(&function->members.any, member_kind.size);
	}
	return copy;
}

void cov_file_sort_lines(struct cov_file *file)
{
	keyed_vector_tidy(&file->lines.any, &line_kind);
}

void cov_file_keep_greatest_hits(struct cov_file *file)
{
	static const struct keyed_vector_kind kind = { sizeof(struct cov_line), compare_lines,
						       keep_greater_line };

	keyed_vector_tidy(&file->lines.any, &kind);
}

void cov_file_sum_functions(struct cov_file *file)
{
	keyed_vector_tidy(&file->functions.any, &function_kind);
}

/* Sums the functions that have the same name and line, and gives the rest their ordinals. */
static void number_functions(struct cov_file *file)
{
	static const struct keyed_vector_kind kind = { sizeof(struct cov_function),
						       compare_names_then_lines, sum_functions };

	keyed_vector_tidy(&file->functions.any, &kind);
	for (size_t i = 0; i < file->functions.count; i++) {
		struct cov_function *function = &file->functions.items[i];
		bool repeats = i && compare_names(function - 1, function) == 0;

		function->ordinal = repeats ? function[-1].ordinal + 1 : 0;
	}
}

void cov_file_seal(struct cov_file *file)
{
	number_functions(file);
	keyed_vector_tidy(&file->branches.any, &branch_kind);
	cov_branches_seal(file);
	cov_regions_seal(file);
}

static void settle_guessed_lines(struct cov_file *file)
{
	bool ran = false;

	for (size_t i = 0; i < file->lines.count && !ran; i++)
		ran = file->lines.items[i].hits;
	for (size_t i = 0; i < file->lines.count; i++) {
		struct cov_line *line = &file->lines.items[i];

		if (line->flags & COV_IGNORED)
			*line = (struct cov_line){ line->number, COV_EXCLUDED, 0 };
		else if ((line->flags & COV_GUESSED) && !ran)
			line->flags |= COV_EXECUTABLE;
	}
}

/* Another shard has loaded the file if it knows any other function of it, or ran a line. */
static void drop_placeholder_function(struct cov_file *file)
{
	bool loaded = file->functions.count > 1;

	for (size_t i = 0; i < file->lines.count && !loaded && file->functions.count; i++)
		loaded = file->lines.items[i].hits;
	for (size_t i = 0; i < file->functions.count && loaded; i++) {
		if (text_equals(file->functions.items[i].name, COV_NEVER_LOADED)) {
			release_function(&file->functions.items[i]);
			file->functions.items[i--] = file->functions.items[--file->functions.count];
		}
	}
}

/*
 * coverage.py says how many of the doubtful lines are no statements, but not which. They are
 * docstrings, so unless another shard has shown which they are, the first lines stand for them.
 */
static void settle_doubtful_lines(struct cov_file *file)
{
	int64_t left = file->non_statements;

	for (size_t i = 0; i < file->lines.count; i++) {
		struct cov_line *line = &file->lines.items[i];

		if ((line->flags & (COV_DOUBTFUL | COV_EXECUTABLE)) == COV_DOUBTFUL && left-- <= 0)
			line->flags |= COV_EXECUTABLE;
	}
}

static void settle_function(const struct cov_file *file, struct cov_function *function)
{
	keyed_vector_tidy(&function->members.any, &member_kind);
	for (size_t i = 0; i < function->members.count && !function->hits; i++) {
		const struct cov_line *line = cov_file_line(file, function->members.items[i]);

		function->hits = line && line->hits;
	}
}

void cov_file_settle(struct cov_file *file)
{
	keyed_vector_tidy(&file->lines.any, &line_kind);
	cov_regions_settle(file);
	keyed_vector_tidy(&file->branches.any, &branch_kind);
	keyed_vector_tidy(&file->shapes.any, &shape_kind);
	keyed_vector_tidy(&file->blocks.any, &block_kind);
	cov_file_sum_functions(file);
	drop_placeholder_function(file);
	settle_guessed_lines(file);
	settle_doubtful_lines(file);
	cov_branches_settle(file);
	for (size_t i = 0; i < file->functions.count; i++)
		settle_function(file, &file->functions.items[i]);
	VECTOR_SORT(file->functions, compare_lines_then_names);
}

size_t cov_file_seek(const struct cov_file *file, int32_t number)
{
	size_t at;

	VECTOR_BISECT(at, file->lines, file->lines.items[at].number < number);
	return at;
}

const struct cov_line *cov_file_line(const struct cov_file *file, int32_t number)
{
	size_t at = cov_file_seek(file, number);

	if (at == file->lines.count || file->lines.items[at].number != number)
		return NULL;
	return &file->lines.items[at];
}

bool cov_function_counts(const struct cov_file *file, const struct cov_function *function)
{
	if (function->is_class || !*function->name)
		return false;
	for (size_t i = 0; i < function->members.count; i++) {
		const struct cov_line *line = cov_file_line(file, function->members.items[i]);

		if (line && (line->flags & COV_EXECUTABLE))
			return true;
	}
	return !function->lists_lines;
}
