#include "split/units.h"

#include "base/env.h"
#include "base/number.h"
#include "base/path.h"
#include "base/text.h"
#include "testid/id_list.h"
#include "testid/selectors.h"

#define MICROS_WITHOUT_TIMES 1000000

struct recorded_time {
	int64_t micros;
	const char *group; /* With its "@", or NULL. */
};

/* A test, a class or a file. An xdist group joins several into a tree, whose root is the unit. */
struct piece {
	size_t parent;
	int64_t micros;
	size_t unit;
};

struct ranked_piece {
	int64_t micros;
	const char *key;
	size_t entry;
};

void split_times_init(struct split_times *times)
{
	*times = (struct split_times){ .by_id = TABLE_INIT(struct recorded_time) };
}

void split_times_release(struct split_times *times)
{
	table_release(&times->by_id);
	arena_release(&times->memory);
}

void split_times_add(const char *id, double seconds, void *context)
{
	struct split_times *times = context;
	size_t len = id_ungrouped_len(id);
	struct recorded_time *time =
		table_value(&times->by_id, table_add(&times->by_id, id, len, NULL));

	/* Tests that weighed nothing would all be dealt to one shard, and leave others empty. */
	time->micros = MAX(time->micros, MAX(number_to_micros(seconds), 1));
	if (id[len])
		time->group = arena_strdup(&times->memory, id + len);
}

/* The id's own group, else the recorded one: pytest lists ids without their groups. */
static struct recorded_time look_up(const struct split_times *times, const char *id)
{
	size_t len = id_ungrouped_len(id);
	size_t entry = table_find(&times->by_id, id, len);
	struct recorded_time time = { 0 };

	if (entry != TABLE_ABSENT)
		time = *(struct recorded_time *)table_value(&times->by_id, entry);
	if (id[len])
		time.group = id + len;
	return time;
}

/* The listed ids that may be files, classes or packages. */
struct sums {
	struct table by_name; /* Of struct sum. */
	struct buf name;
	char *checkout;
	size_t entry; /* Of the recorded time that is being added. */
	int64_t micros;
};

struct sum {
	int64_t micros;
	size_t last_entry; /* Plus one. A time counts once, by however many names it is known. */
};

/* A path may be spelt in many ways. */
static const char *sum_name(struct sums *sums, const char *id)
{
	if (strstr(id, "::") || !strpbrk(id, "/\\"))
		return selector_plain(id);
	path_from_checkout(&sums->name, id, sums->checkout);
	return buf_text(&sums->name);
}

static void add_to_sum(const char *name, size_t len, void *context)
{
	struct sums *sums = context;
	size_t at = table_find(&sums->by_name, name, len);
	struct sum *sum = at == TABLE_ABSENT ? NULL : table_value(&sums->by_name, at);

	if (sum && sum->last_entry != sums->entry + 1)
		*sum = (struct sum){ sum->micros + sums->micros, sums->entry + 1 };
}

/* A key is "FILE::CLASS::NAME", or lacks one of the first two. */
static void add_to_sums(struct sums *sums, const char *key)
{
	char *first = xstrdup(key), *name = strstr(first, "::"), *class = first, *next;

	selectors_around_id(key, add_to_sum, sums);
	if (name) {
		*name = '\0';
		name += strlen("::");
		if ((next = strstr(name, "::"))) {
			*next = '\0';
			class = name;
			name = next + strlen("::");
		}
		/* Unlike a folder, a package does not hold those below it. */
		selectors_guess(
			&(struct case_record){ .file = strchr(path_base(first), '.') ? first : NULL,
					       .classname = class,
					       .name = name },
			add_to_sum, sums);
	}
	free(first);
}

/* The time of "TestA" holds that of "TestA/sub". */
static bool is_subtest(const struct split_times *times, const char *key)
{
	const char *name = strstr(key, "::"), *slash = name ? strchr(name, '/') : NULL;

	return slash && table_find(&times->by_id, key, (size_t)(slash - key)) != TABLE_ABSENT;
}

static void sums_init(struct sums *sums, const struct split_units *units,
		      const struct split_times *times)
{
	*sums = (struct sums){ .by_name = TABLE_INIT(struct sum), .checkout = env_checkout() };
	for (size_t i = 0; times->by_id.count && i < units->test_count; i++) {
		const char *id = units->tests[i].id;

		/* pytest lists single tests. A file that once failed to load has a time of its own.
		 */
		if (!strstr(id, "::") || (!strstr(id, ".py::") && !look_up(times, id).micros))
			table_put(&sums->by_name, sum_name(sums, id));
	}
	for (; sums->by_name.count && sums->entry < times->by_id.count; sums->entry++) {
		const char *key = table_key(&times->by_id, sums->entry);

		sums->micros =
			((struct recorded_time *)table_value(&times->by_id, sums->entry))->micros;
		if (!is_subtest(times, key))
			add_to_sums(sums, key);
	}
}

static int64_t sum_of(struct sums *sums, const char *id)
{
	const struct sum *sum = table_get(&sums->by_name, sum_name(sums, id));

	return sum ? sum->micros : 0;
}

static void sums_release(struct sums *sums)
{
	table_release(&sums->by_name);
	buf_release(&sums->name);
	free(sums->checkout);
}

/* How much of id names its piece. A function outside any class is a class of its own. */
static size_t piece_len(const char *id, enum split_by by)
{
	const char *name = strstr(id, "::");
	const char *end;

	if (!name || by == SPLIT_BY_TEST)
		return strlen(id);
	if (by == SPLIT_BY_FILE)
		return (size_t)(name - id);
	name += strlen("::");
	for (end = name; *end && *end != '[' && *end != '@' && !text_starts_with(end, "::");)
		end++;
	return (size_t)(end - id);
}

static struct piece *piece_at(const struct table *pieces, size_t entry)
{
	return table_value(pieces, entry);
}

static size_t root_of(const struct table *pieces, size_t entry)
{
	while (piece_at(pieces, entry)->parent != entry) {
		struct piece *piece = piece_at(pieces, entry);

		piece->parent = piece_at(pieces, piece->parent)->parent;
		entry = piece->parent;
	}
	return entry;
}

/* The least key is the root, so that a unit's key does not depend on the order of the list. */
static void join(const struct table *pieces, size_t one, size_t other)
{
	one = root_of(pieces, one);
	other = root_of(pieces, other);
	if (strcmp(table_key(pieces, one), table_key(pieces, other)) < 0)
		piece_at(pieces, other)->parent = one;
	else
		piece_at(pieces, one)->parent = other;
}

static void join_group(const struct table *pieces, size_t entry, struct table *groups,
		       const char *group)
{
	bool added;
	size_t *first = table_value(groups, table_add(groups, group, strlen(group), &added));

	if (added)
		*first = entry;
	join(pieces, *first, entry);
}

/* Leaves each test's piece in its unit, and gives the time of a test that has none recorded. */
static int64_t gather_pieces(struct split_units *units, const struct split_times *times,
			     struct table *pieces)
{
	struct table groups = TABLE_INIT(size_t);
	int64_t total = 0, known = 0;
	struct sums sums;

	sums_init(&sums, units, times);
	for (size_t i = 0; i < units->test_count; i++) {
		struct split_test *test = &units->tests[i];
		struct recorded_time time = look_up(times, test->id);
		bool added;

		time.micros = MAX(time.micros, sum_of(&sums, test->id));
		test->unit = table_add(pieces, test->id, piece_len(test->id, units->by), &added);
		test->estimated = !time.micros;
		if (added)
			piece_at(pieces, test->unit)->parent = test->unit;
		piece_at(pieces, test->unit)->micros += time.micros;
		if (time.group)
			join_group(pieces, test->unit, &groups, time.group);
		total += time.micros;
		known += !test->estimated;
	}
	table_release(&groups);
	sums_release(&sums);
	units->estimated_count = units->test_count - (size_t)known;
	return known ? (total + known / 2) / known : MICROS_WITHOUT_TIMES;
}

static int compare_pieces(const void *left, const void *right)
{
	const struct ranked_piece *a = left, *b = right;

	return a->micros != b->micros ? COMPARE(b->micros, a->micros) : strcmp(a->key, b->key);
}

/* Makes a unit of each root. */
static void rank_roots(struct split_units *units, const struct table *pieces)
{
	struct ranked_piece *ranked = xcalloc(pieces->count, sizeof(*ranked));

	for (size_t i = 0; i < pieces->count; i++)
		if (root_of(pieces, i) != i)
			piece_at(pieces, root_of(pieces, i))->micros += piece_at(pieces, i)->micros;
	for (size_t i = 0; i < pieces->count; i++)
		if (root_of(pieces, i) == i)
			ranked[units->count++] = (struct ranked_piece){ piece_at(pieces, i)->micros,
									table_key(pieces, i), i };
	sort_array(ranked, units->count, sizeof(*ranked), compare_pieces);
	units->micros = xcalloc(units->count, sizeof(*units->micros));
	for (size_t unit = 0; unit < units->count; unit++) {
		units->micros[unit] = ranked[unit].micros;
		piece_at(pieces, ranked[unit].entry)->unit = unit;
	}
	free(ranked);
}

void split_units_init(struct split_units *units, const struct table *ids,
		      const struct split_times *times, enum split_by by)
{
	struct table pieces = TABLE_INIT(struct piece);
	struct split_test *tests = xcalloc(ids->count, sizeof(*tests));
	int64_t estimate;

	*units = (struct split_units){ .by = by, .tests = tests, .test_count = ids->count };
	for (size_t i = 0; i < ids->count; i++)
		tests[i].id = table_key(ids, i);
	estimate = gather_pieces(units, times, &pieces);
	for (size_t i = 0; i < ids->count; i++)
		if (tests[i].estimated)
			piece_at(&pieces, tests[i].unit)->micros += estimate;
	rank_roots(units, &pieces);
	for (size_t i = 0; i < ids->count; i++)
		tests[i].unit = piece_at(&pieces, root_of(&pieces, tests[i].unit))->unit;
	table_release(&pieces);
}

void split_units_release(struct split_units *units)
{
	free(units->tests);
	free(units->micros);
}

struct ranked_test {
	double risk;
	size_t place;
	struct split_test test;
};

static int compare_risks(const void *left, const void *right)
{
	const struct ranked_test *a = left, *b = right;

	if (a->risk > b->risk || a->risk < b->risk)
		return COMPARE(b->risk, a->risk);
	return COMPARE(a->place, b->place);
}

void split_units_order_by_risk(struct split_units *units)
{
	struct ranked_test *ranked = xcalloc(units->test_count, sizeof(*ranked));
	double *highest = xcalloc(units->count, sizeof(*highest));

	for (size_t i = 0; i < units->test_count; i++)
		highest[units->tests[i].unit] =
			MAX(highest[units->tests[i].unit], units->tests[i].risk);
	for (size_t i = 0; i < units->test_count; i++)
		ranked[i] =
			(struct ranked_test){ highest[units->tests[i].unit], i, units->tests[i] };
	sort_array(ranked, units->test_count, sizeof(*ranked), compare_risks);
	for (size_t i = 0; i < units->test_count; i++)
		units->tests[i] = ranked[i].test;
	free(highest);
	free(ranked);
}
