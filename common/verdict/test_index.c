#include "verdict/test_index.h"

#include "base/table.h"
#include "testid/identity.h"

struct scope {
	const char *classname;
	bool is_of_class_alone; /* No file is a part of it, whatever file a case names. */
	size_t tests;
};

struct test_index {
	struct table scopes;
	struct table tests; /* Keyed by the scope's number, as a uint32_t, and the name. */
	struct arena memory;
	struct buf scratch;
	size_t last_scope, last_test;
};

struct test_index *test_index_new(void)
{
	struct test_index *index = xcalloc(1, sizeof(*index));

	index->scopes = (struct table)TABLE_INIT(struct scope);
	return index;
}

void test_index_free(struct test_index *index)
{
	if (!index)
		return;
	table_release(&index->scopes);
	table_release(&index->tests);
	arena_release(&index->memory);
	buf_release(&index->scratch);
	free(index);
}

static uint32_t scope_of(const struct test_index *index, size_t test)
{
	uint32_t scope;

	memcpy(&scope, table_key(&index->tests, test), sizeof(scope));
	return scope;
}

static const char *name_of(const struct test_index *index, size_t test)
{
	return table_key(&index->tests, test) + sizeof(uint32_t);
}

size_t test_index_add_scope(struct test_index *index, const char *text)
{
	if (!index->scopes.count || strcmp(table_key(&index->scopes, index->last_scope), text) != 0)
		index->last_scope = table_add(&index->scopes, text, strlen(text), NULL);
	return index->last_scope;
}

size_t test_index_add(struct test_index *index, size_t scope, const char *name)
{
	size_t next = index->last_test + 1;
	bool added;

	/* Tests come in much the same order each time, which spares most searches. */
	if (next < index->tests.count && scope_of(index, next) == scope &&
	    !strcmp(name_of(index, next), name))
		return index->last_test = next;
	buf_clear(&index->scratch);
	buf_add(&index->scratch, &(uint32_t){ (uint32_t)scope }, sizeof(uint32_t));
	buf_puts(&index->scratch, name);
	index->last_test =
		table_add(&index->tests, index->scratch.data, index->scratch.len, &added);
	((struct scope *)table_value(&index->scopes, scope))->tests += added;
	return index->last_test;
}

static size_t add_scope_of(struct test_index *index, const struct case_record *execution)
{
	const char *classname = identity_class(execution);
	struct scope *scope =
		index->scopes.count ? table_value(&index->scopes, index->last_scope) : NULL;

	if (scope && scope->is_of_class_alone && text_equals(classname, scope->classname))
		return index->last_scope;
	buf_clear(&index->scratch);
	identity_add_scope(&index->scratch, execution);
	scope = table_value(&index->scopes, test_index_add_scope(index, buf_text(&index->scratch)));
	if (classname && !scope->classname) {
		scope->classname = arena_strdup(&index->memory, classname);
		scope->is_of_class_alone = !identity_needs_file(classname);
	}
	return index->last_scope;
}

size_t test_index_add_case(struct test_index *index, const struct case_record *execution)
{
	return test_index_add(index, add_scope_of(index, execution), text_or(execution->name, ""));
}

struct test_name test_index_name(const struct test_index *index, size_t test)
{
	uint32_t entry = scope_of(index, test);
	const struct scope *scope = table_value(&index->scopes, entry);

	return (struct test_name){ table_key(&index->scopes, entry), name_of(index, test),
				   scope->classname };
}

void test_index_prefetch(const struct test_index *index, size_t test)
{
	__builtin_prefetch(table_key(&index->tests, test));
}

const char *test_index_id(const struct test_index *index, size_t test, struct buf *out)
{
	struct test_name name = test_index_name(index, test);

	buf_set(out, name.scope);
	buf_puts(out, name.name);
	return buf_text(out);
}

struct named_test {
	const char *name;
	uint32_t test;
};

static int compare_names(const void *left, const void *right)
{
	const struct named_test *a = left, *b = right;

	return strcmp(a->name, b->name);
}

/* Asked for together, the names arrive side by side, where the sort would wait for each in turn. */
static void sort_by_name(struct named_test *named, size_t count)
{
	for (size_t i = 0; i < count; i++)
		__builtin_prefetch(named[i].name);
	sort_array(named, count, sizeof(*named), compare_names);
}

/* Deals the tests to their scopes first, which leaves many small sorts in place of a large one. */
uint32_t *test_index_sorted(const struct test_index *index)
{
	size_t *scopes = table_sorted(&index->scopes);
	size_t *next = xcalloc(index->scopes.count, sizeof(*next));
	struct named_test *named = xcalloc(index->tests.count, sizeof(*named));
	uint32_t *sorted = xcalloc(index->tests.count, sizeof(*sorted));

	for (size_t i = 0, start = 0; i < index->scopes.count; i++) {
		next[scopes[i]] = start;
		start += ((const struct scope *)table_value(&index->scopes, scopes[i]))->tests;
	}
	for (uint32_t test = 0; test < index->tests.count; test++)
		named[next[scope_of(index, test)]++] =
			(struct named_test){ name_of(index, test), test };
	for (size_t i = 0, start = 0; i < index->scopes.count; start = next[scopes[i++]])
		sort_by_name(named + start, next[scopes[i]] - start);
	for (size_t i = 0; i < index->tests.count; i++)
		sorted[i] = named[i].test;
	free(named);
	free(next);
	free(scopes);
	return sorted;
}
