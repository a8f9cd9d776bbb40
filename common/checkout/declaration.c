#include "checkout/declaration.h"

struct span {
	const char *start, *end;
};

struct sightings {
	const char *first;
	size_t count;
};

/* Decides whether a name that stands in text is being declared. */
typedef bool declares_fn(const char *text, struct span name);

static bool is_word_byte(char c)
{
	return ascii_is_alnum(c) || c == '_' || (unsigned char)c >= 0x80;
}

static size_t span_len(struct span span)
{
	return (size_t)(span.end - span.start);
}

/* Is one of the words, which end in a NULL, the last thing before at but for a space? */
static bool follows_word(const char *text, const char *at, const char *const *words)
{
	const char *start;

	if (at == text || *--at != ' ')
		return false;
	for (start = at; start > text && is_word_byte(start[-1]);)
		start--;
	for (; *words; words++)
		if (text_after(start, *words) == at)
			return true;
	return false;
}

static bool declares_function(const char *text, struct span name)
{
	static const char *const words[] = { "def", "void", "Task", "func",	   "function", "fn",
					     "fun", "sub",  "Sub",  "IEnumerator", NULL };

	return !is_word_byte(*name.end) && follows_word(text, name.start, words);
}

static bool declares_class(const char *text, struct span name)
{
	static const char *const words[] = { "class", NULL };

	return !is_word_byte(*name.end) && follows_word(text, name.start, words);
}

static bool declares_namespace(const char *text, struct span name)
{
	static const char *const words[] = { "namespace", "Namespace", "package", NULL };

	return !is_word_byte(*name.end) && *name.end != '.' && *name.end != '\\' &&
	       follows_word(text, name.start, words);
}

/* As in it("title", ...), @test "title" and fun `title`(). */
static bool declares_title(const char *text, struct span name)
{
	return name.start - text >= 2 && strchr("\"'`", name.start[-1]) &&
	       *name.end == name.start[-1] && strchr("( ", name.start[-2]);
}

static struct sightings look_for(struct span within, struct span name, declares_fn *declares)
{
	struct sightings seen = { NULL, 0 };
	size_t len = span_len(name);
	const char *at = within.start;

	for (; len && (at = memmem(at, (size_t)(within.end - at), name.start, len)); at += len)
		if (declares(within.start, (struct span){ at, at + len }) && !seen.count++)
			seen.first = at;
	return seen;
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

/* The part of text where the test's class is, or all of it. */
static struct span scope_of(const char *text, const struct case_record *test)
{
	struct span scope = whole(text);
	struct sightings class =
		look_for(scope, last_word(text_or(test->classname, "")), declares_class);

	if (class.count == 1) {
		scope.start = class.first;
		scope.end = text_or(strstr(class.first, "\nclass "), scope.end);
	}
	return scope;
}

static struct sightings look_for_test(struct span scope, const struct case_record *test)
{
	const char *name = text_or(test->name, "");
	struct sightings seen = look_for(scope, last_word(name), declares_function);

	return seen.count ? seen : look_for(scope, whole(name), declares_title);
}

int64_t declaration_line(const char *text, const struct case_record *test)
{
	struct sightings seen = look_for_test(scope_of(text, test), test);
	int64_t line = 1;

	if (seen.count != 1)
		return 0;
	for (; text < seen.first; text++)
		line += *text == '\n';
	return line;
}

bool declaration_exists(const char *text, const struct case_record *test)
{
	return look_for_test(whole(text), test).count > 0;
}

bool declaration_of_namespace(const char *text, const char *name, size_t len)
{
	return look_for(whole(text), (struct span){ name, name + len }, declares_namespace).count;
}
