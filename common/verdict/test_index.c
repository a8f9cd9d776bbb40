#include "verdict/test_index.h"

#include "base/table.h"
#include "testid/identity.h"

struct scope {
	const char *classname;
	size_t tests;
};

struct roster {
	struct table scopes;
	struct table tests; /* Keyed by the scope's number, as a uint32_t, and the name. */
	struct arena memory;
	struct buf scratch;
	size_t last_scope, last_test;
};

struct roster *roster_new(void)
{
	struct roster *roster = xcalloc(1, sizeof(*roster));

	roster->scopes = (struct table)TABLE_INIT(struct scope);
	return roster;
}

void roster_free(struct roster *roster)
{
	if (!roster)
		return;
	table_release(&roster->scopes);
	table_release(&roster->tests);
	arena_release(&roster->memory);
	buf_release(&roster->scratch);
	free(roster);
}

static uint32_t scope_of(const struct roster *roster, size_t test)
{
	uint32_t scope;

	memcpy(&scope, table_key(&roster->tests, test), sizeof(scope));
	return scope;
}

static const char *name_of(const struct roster *roster, size_t test)
{
	return table_key(&roster->tests, test) + sizeof(uint32_t);
}

size_t roster_add_scope(struct roster *roster, const char *text)
{
	if (!roster->scopes.count ||
	    strcmp(table_key(&roster->scopes, roster->last_scope), text) != 0)
		roster->last_scope = table_add(&roster->scopes, text, strlen(text), NULL);
	return roster->last_scope;
}

size_t roster_add(struct roster *roster, size_t scope, const char *name)
{
	size_t next = roster->last_test + 1;
	bool added;

	/* Tests come in much the same order each time, which spares most searches. */
	if (next < roster->tests.count && scope_of(roster, next) == scope &&
	    !strcmp(name_of(roster, next), name))
		return roster->last_test = next;
	buf_clear(&roster->scratch);
	buf_add(&roster->scratch, &(uint32_t){ (uint32_t)scope }, sizeof(uint32_t));
	buf_puts(&roster->scratch, name);
	roster->last_test =
		table_add(&roster->tests, roster->scratch.data, roster->scratch.len, &added);
	((struct scope *)table_value(&roster->scopes, scope))->tests += added;
	return roster->last_test;
}

size_t roster_add_case(struct roster *roster, const struct case_record *execution)
{
	const char *classname = identity_class(execution);
	struct scope *scope;
	size_t number;

	buf_clear(&roster->scratch);
	identity_add_scope(&roster->scratch, execution);
	number = roster_add_scope(roster, buf_text(&roster->scratch));
	scope = table_value(&roster->scopes, number);
	if (classname && !scope->classname)
		scope->classname = arena_strdup(&roster->memory, classname);
	return roster_add(roster, number, text_or(execution->name, ""));
}

struct test_name roster_name(const struct roster *roster, size_t test)
{
	uint32_t entry = scope_of(roster, test);
	const struct scope *scope = table_value(&roster->scopes, entry);

	return (struct test_name){ table_key(&roster->scopes, entry), name_of(roster, test),
				   scope->classname };
}

void roster_prefetch(const struct roster *roster, size_t test)
{
	__builtin_prefetch(table_key(&roster->tests, test));
}

const char *roster_id(const struct roster *roster, size_t test, struct buf *out)
{
	struct test_name name = roster_name(roster, test);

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
uint32_t *roster_sorted(const struct roster *roster)
{
	size_t *scopes = table_sorted(&roster->scopes);
	size_t *next = xcalloc(roster->scopes.count, sizeof(*next));
	struct named_test *named = xcalloc(roster->tests.count, sizeof(*named));
	uint32_t *sorted = xcalloc(roster->tests.count, sizeof(*sorted));

	for (size_t i = 0, start = 0; i < roster->scopes.count; i++) {
		next[scopes[i]] = start;
		start += ((const struct scope *)table_value(&roster->scopes, scopes[i]))->tests;
	}
	for (uint32_t test = 0; test < roster->tests.count; test++)
		named[next[scope_of(roster, test)]++] =
			(struct named_test){ name_of(roster, test), test };
	for (size_t i = 0, start = 0; i < roster->scopes.count; start = next[scopes[i++]])
		sort_by_name(named + start, next[scopes[i]] - start);
	for (size_t i = 0; i < roster->tests.count; i++)
		sorted[i] = named[i].test;
	free(named);
	free(next);
	free(scopes);
	return sorted;
}
