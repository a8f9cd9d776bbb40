#include "checkout/declaration.h"

#include <strings.h>

#include "base/table.h"

#define MAX_NESTED_CLASSES 16
#define MAX_NESTED_BODIES 64
/* The ends of a name that are tried as its own title. */
#define MAX_TITLE_WORDS 64

enum kind { FUNCTION, TITLE, CLASS, NAMESPACE };

struct span {
	const char *start, *end;
};

struct declaration {
	int64_t line, last_line; /* Of its body. */
	size_t indent;
	size_t outer_test; /* The test whose body it is in, or 0. */
	bool is_test;
};

/* The declarations of one name in one class, or in the whole text. */
struct sightings {
	size_t first, count;
};

struct declarations {
	VECTOR(struct declaration) all; /* By line, from 1; 0 stands for the whole text. */
	struct table names;
	int64_t lines;
	struct buf key;
};

struct scan {
	struct declarations *found;
	size_t indent;
	size_t classes[MAX_NESTED_CLASSES], class_count;
	size_t bodies[MAX_NESTED_BODIES], body_count;
	bool awaits_title; /* The line before ended in "it(". */
};

static const char *const function_words[] = { "def",	  "void",	 "Task", "func",
					      "function", "fn",		 "fun",	 "sub",
					      "Sub",	  "IEnumerator", NULL };
static const char *const namespace_words[] = { "namespace", "Namespace", "package", NULL };
static const char *const test_words[] = { "it",	    "fit",   "xit",	    "It",	 "test",
					  "Test",   "xtest", "specify",	    "example",	 "scenario",
					  "should", "fun",   "testWidgets", "TEST_CASE", NULL };
static const char *const group_words[] = {
	"describe", "Describe", "context", "Context",	       "suite",	      "group",	 "Run",
	"SCENARIO", "SECTION",	"SUBCASE", "TEST_CASE_METHOD", "DisplayName", "subtest", "testset",
	NULL
};
static const char *const test_macros[] = { "TEST", "TEST_F", "TEST_P", "TYPED_TEST", NULL };

static bool is_word_byte(char c)
{
	return ascii_is_alnum(c) || c == '_' || (unsigned char)c >= 0x80;
}

static size_t span_len(struct span span)
{
	return (size_t)(span.end - span.start);
}

static struct span word_at(const char *at)
{
	struct span word = { at, at };

	while (is_word_byte(*word.end))
		word.end++;
	return word;
}

/* words end in a NULL. */
static bool is_one_of(struct span word, const char *const *words)
{
	for (; *words; words++)
		if (**words == *word.start && text_after(word.start, *words) == word.end)
			return true;
	return false;
}

static const struct buf *key_of(struct declarations *found, enum kind kind, size_t scope,
				struct span name)
{
	buf_clear(&found->key);
	buf_putc(&found->key, (char)kind);
	buf_add(&found->key, &scope, sizeof(scope));
	buf_add(&found->key, name.start, span_len(name));
	return &found->key;
}

static void enter(struct declarations *found, enum kind kind, size_t scope, struct span name)
{
	const struct buf *key = key_of(found, kind, scope, name);
	struct sightings *seen =
		table_value(&found->names, table_add(&found->names, key->data, key->len, NULL));

	if (!seen->count++)
		seen->first = found->all.count - 1;
}

static void declare(struct scan *scan, enum kind kind, struct span name, bool is_test)
{
	struct declarations *found = scan->found;
	struct declaration added = { found->lines, found->lines, scan->indent, 0, is_test };

	if (!span_len(name))
		return;
	/* A class ends where something is declared no deeper than it. */
	for (; scan->class_count; scan->class_count--) {
		const struct declaration *class =
			&found->all.items[scan->classes[scan->class_count - 1]];

		if (class->indent < scan->indent || class->line == found->lines)
			break;
	}
	for (size_t i = 0; i < scan->body_count; i++)
		if (found->all.items[scan->bodies[i]].is_test)
			added.outer_test = scan->bodies[i];
	*VECTOR_PUSH(found->all) = added;
	enter(found, kind, 0, name);
	for (size_t i = 0; kind != CLASS && i < scan->class_count; i++)
		enter(found, kind, scan->classes[i], name);
	if (kind == CLASS && scan->class_count < MAX_NESTED_CLASSES)
		scan->classes[scan->class_count++] = found->all.count - 1;
	if (kind <= TITLE && scan->body_count < MAX_NESTED_BODIES)
		scan->bodies[scan->body_count++] = found->all.count - 1;
}

/* A body takes the lines that are deeper than its head, and those at its depth that only bracket
 * it. */
static void extend_bodies(struct scan *scan, char first)
{
	for (size_t i = 0; i < scan->body_count; i++) {
		struct declaration *body = &scan->found->all.items[scan->bodies[i]];

		if (scan->indent > body->indent ||
		    (scan->indent == body->indent && strchr("{})", first)))
			body->last_line = scan->found->lines;
		else
			scan->body_count = i;
	}
}

static void take_word(struct scan *scan, struct span word, const char *end)
{
	struct span next = word_at(word.end + (*word.end == ' '));
	const char *comma;

	if (*word.end == '(' && is_one_of(word, test_macros)) {
		comma = word_at(word.end + 1).end;
		if (*comma == ',')
			declare(scan, FUNCTION, word_at(comma + 1 + (comma[1] == ' ')), true);
	} else if (*word.end != ' ') {
		return;
	} else if (is_one_of(word, function_words)) {
		declare(scan, FUNCTION, next, !strncasecmp(next.start, "test", strlen("test")));
	} else if (text_after(word.start, "class") == word.end) {
		declare(scan, CLASS, next, false);
	} else if (is_one_of(word, namespace_words)) {
		while (next.end < end && (*next.end == '.' || *next.end == '\\'))
			next.end = word_at(next.end + 1).end;
		declare(scan, NAMESPACE, next, false);
	}
}

/* A title that is filled in when the test runs may be that of any test. */
static bool is_template(struct span title)
{
	for (const char *at = title.start; at < title.end; at++)
		if (strchr("%${\\", *at))
			return true;
	return false;
}

/* As in it("title", ...), @test "title", fun `title`() and "title" in {; but no other string. */
static void scan_line(struct scan *scan, const char *start, const char *end)
{
	bool is_test = scan->awaits_title && strchr("\"'`", *start), is_group = false;
	size_t words = 0;

	for (const char *at = start; at < end;) {
		struct span word = word_at(at);
		const char *close = NULL;

		if (span_len(word)) {
			take_word(scan, word, end);
			is_test |= words < 2 && is_one_of(word, test_words);
			is_group |= words++ < 2 && is_one_of(word, group_words);
		} else if (strchr("\"'`", *at) && (at == start || strchr("( ", at[-1]))) {
			close = memchr(at + 1, *at, (size_t)(end - at - 1));
		}
		if (close) {
			struct span title = { at + 1, close };

			is_test |= at == start && (text_starts_with(close + 1, " in {") ||
						   text_starts_with(close + 1, " {"));
			if (is_test || is_group)
				declare(scan, TITLE, title,
					is_test && !is_group && !is_template(title));
			is_test = is_group = false;
			words = 2;
		}
		at = close ? close + 1 : MAX(word.end, at + 1);
	}
	scan->awaits_title = is_test && end[-1 - (end[-1] == '\r')] == '(';
}

struct declarations *declarations_new(const char *text)
{
	struct declarations *found = xcalloc(1, sizeof(*found));
	struct scan scan = { .found = found };

	found->names = (struct table)TABLE_INIT(struct sightings);
	(void)VECTOR_PUSH(found->all);
	while (*text) {
		const char *end = text + strcspn(text, "\n");

		found->lines++;
		scan.indent = strspn(text, " \t\r");
		text += scan.indent;
		if (text < end && *text != '#' && !text_starts_with(text, "//")) {
			extend_bodies(&scan, *text);
			scan_line(&scan, text, end);
		}
		text = end + (*end != '\0');
	}
	return found;
}

void declarations_free(struct declarations *declarations)
{
	if (!declarations)
		return;
	free(declarations->all.items);
	table_release(&declarations->names);
	buf_release(&declarations->key);
	free(declarations);
}

int64_t declarations_line_count(const struct declarations *declarations)
{
	return declarations->lines;
}

static struct sightings look_for(struct declarations *found, enum kind kind, size_t scope,
				 struct span name)
{
	const struct buf *key = key_of(found, kind, scope, name);
	size_t entry = table_find(&found->names, key->data, key->len);

	return entry == TABLE_ABSENT ? (struct sightings){ 0 }
				     : *(struct sightings *)table_value(&found->names, entry);
}

static struct span whole(const char *text)
{
	return (struct span){ text, text + strlen(text) };
}

/* The last word of a qualified name, before any parameters or the name of a Go subtest. */
static struct span last_word(const char *name)
{
	struct span word = { name, name + strcspn(name, "[(</ ") };

	for (const char *at = name; at < word.end; at++)
		if (!is_word_byte(*at))
			word.start = at + 1;
	return word;
}

/* The test's class, or 0 for the whole text. */
static size_t scope_of(struct declarations *found, const struct case_record *test)
{
	struct sightings class = look_for(found, CLASS, 0, last_word(text_or(test->classname, "")));

	return class.count == 1 ? class.first : 0;
}

static struct sightings look_for_test(struct declarations *found, size_t scope,
				      const struct case_record *test)
{
	const char *name = text_or(test->name, "");
	struct span word = last_word(name);
	struct sightings seen = { 0 };

	/* The first word of a sentence names no function. */
	if (*word.end != ' ' || strchr("([#", word.end[1]) ||
	    text_starts_with(word.end, " with data set"))
		seen = look_for(found, FUNCTION, scope, word);
	return seen.count ? seen : look_for(found, TITLE, scope, whole(name));
}

int64_t declaration_line(struct declarations *declarations, const struct case_record *test)
{
	struct sightings seen = look_for_test(declarations, scope_of(declarations, test), test);

	return seen.count == 1 ? declarations->all.items[seen.first].line : 0;
}

bool declaration_exists(struct declarations *declarations, const struct case_record *test)
{
	return look_for_test(declarations, 0, test).count > 0;
}

bool declaration_of_namespace(struct declarations *declarations, const char *name, size_t len)
{
	return look_for(declarations, NAMESPACE, 0, (struct span){ name, name + len }).count;
}

/* The innermost test whose body holds line, or NULL. */
static const struct declaration *test_around(const struct declarations *found, int64_t line)
{
	const struct declaration *all = found->all.items;
	size_t at;

	VECTOR_BISECT(at, found->all, all[at].line <= line);
	at = at ? at - 1 : 0;
	while (at && !(all[at].is_test && line <= all[at].last_line))
		at = all[at].outer_test;
	return at ? &all[at] : NULL;
}

bool declaration_is_anothers(struct declarations *declarations, int64_t line,
			     const struct case_record *test)
{
	const struct declaration *around = test_around(declarations, line), *own;
	struct sightings seen = look_for_test(declarations, scope_of(declarations, test), test);
	const char *rest = text_or(test->name, "");

	/* A name may start with the titles of its groups. */
	for (int i = 0; around && !seen.count && i < MAX_TITLE_WORDS && (rest = strchr(rest, ' '));
	     i++)
		seen = look_for(declarations, TITLE, 0, whole(++rest));
	if (!around || seen.count != 1)
		return false;
	own = &declarations->all.items[seen.first];
	return (line < own->line || line > own->last_line) &&
	       (own->line < around->line || own->line > around->last_line);
}
