/*
 * Languages lay their traces out differently, but a frame is always a source file's name and then
 * a number. So this looks for a known extension, forwards for the line and backwards for the path.
 */
#include "checkout/stack_trace.h"

#include "base/number.h"
#include "base/path.h"
#include "base/text.h"

#define MAX_EXTENSION_BYTES 7
/* Of .NET's "line", in whatever language its machine speaks. */
#define MAX_LINE_WORD_BYTES 16

enum dialect { NO_SOURCE, PLAIN, PYTHON, JVM, DOTNET, GO, DART };

static const struct {
	const char *extensions;
	enum dialect dialect;
} languages[] = {
	{ " py pyx ", PYTHON },
	{ " java kt scala groovy clj ", JVM },
	{ " cs fs vb ", DOTNET },
	{ " go ", GO },
	{ " dart ", DART },
	{ " js jsx mjs cjs ts tsx mts cts vue svelte ", PLAIN },
	{ " c cc cpp cxx cu h hh hpp hxx cuh m mm rs swift zig ", PLAIN },
	{ " rb php pl pm t sh bash bats ps1 lua ex exs jl feature ", PLAIN },
};

/* A file's name in a line of a trace. */
struct mention {
	const char *floor; /* The start of the line, or the end of the line's last frame. */
	const char *start, *end;
	enum dialect dialect;
};

static enum dialect dialect_of(const char *extension, size_t len)
{
	char word[MAX_EXTENSION_BYTES + sizeof("  ")] = " ";

	if (!len || len > MAX_EXTENSION_BYTES || memchr(extension, ' ', len))
		return NO_SOURCE;
	memcpy(word + 1, extension, len);
	word[len + 1] = ' ';
	for (size_t i = 0; i < ARRAY_LEN(languages); i++)
		if (strstr(languages[i].extensions, word))
			return languages[i].dialect;
	return NO_SOURCE;
}

bool stack_trace_is_source(const char *path)
{
	const char *dot = strrchr(path, '.');

	return dot && dialect_of(dot + 1, strlen(dot + 1)) != NO_SOURCE;
}

/* Where the line number would start, after a file's name; NULL if nothing leads to one. */
static const char *find_number(const struct mention *mention)
{
	static const char *const leads[] = { "\", line ", ", line ", " line ", ": line ", "(" };
	const char *at = mention->end;

	for (size_t i = 0; i < ARRAY_LEN(leads); i++)
		if (text_starts_with(at, leads[i]))
			return at + strlen(leads[i]);
	if (*at == ' ' && mention->dialect == DART)
		return at + 1;
	if (*at++ != ':')
		return NULL;
	if (mention->dialect != DOTNET || ascii_is_digit(*at))
		return at;
	at = memchr(at, ' ', strnlen(at, MAX_LINE_WORD_BYTES));
	return at ? at + 1 : NULL;
}

static bool is_slash(char c)
{
	return c == '/' || c == '\\';
}

/* A bracket after a slash is a part of a folder's name, as in "app/(shop)/[id]". */
static bool opens_path(const char *at, const char *floor)
{
	if (*at == '(' || *at == '[')
		return at == floor || !is_slash(at[-1]);
	return ascii_is_space(*at) || strchr("\"'`<>=,", *at);
}

static const char *find_start(const char *at, const char *floor)
{
	while (at > floor && !opens_path(at - 1, floor))
		at--;
	return at;
}

static bool follows(const char *at, const char *floor, const char *word)
{
	size_t len = strlen(word);

	return (size_t)(at - floor) >= len && !memcmp(at - len, word, len);
}

/* Where the path starts if it holds spaces: after a quote, a bracket, "at" or "in". */
static const char *find_spaced_start(const struct mention *mention)
{
	const char *at = mention->start, *floor = mention->floor;

	while (at > floor && !follows(at, floor, "\"") && !follows(at, floor, " in ") &&
	       !follows(at, floor, " at ") && !(follows(at, floor, " (") && path_is_absolute(at)))
		at--;
	return text_skip_space(at);
}

/* "at app//com.x.Foo$1.run(Foo.java:3)" names com/x/Foo.java. */
static void add_jvm_package(struct buf *path, const struct mention *mention)
{
	const char *end = mention->start - 1, *start = end;

	while (start > mention->floor && !strchr("/\t", start[-1]) &&
	       !follows(start, mention->floor, " at "))
		start--;
	start = text_or(text_after(start, "at "), start);
	for (int parts = 0; parts < 2 && end > start;)
		parts += *--end == '.';
	for (const char *at = start; end > start && at <= end; at++)
		buf_putc(path, (char)(*at == '.' ? '/' : *at));
}

/* pytest opens a line with a frame. Elsewhere "a.py:3" is in a message or in quoted source. */
static bool is_python_frame(const struct mention *mention, const char *spaced_start)
{
	return *mention->end != ':' ||
	       (!ascii_is_space(*mention->floor) && spaced_start == mention->floor &&
		!text_starts_with(spaced_start, "E ") && !text_starts_with(spaced_start, "> "));
}

static bool runs_inward(const struct mention *mention, const char *after_number)
{
	/* faulthandler has no comma there, and starts with the innermost frame. */
	if (mention->dialect == PYTHON)
		return *after_number != ' ';
	/* What a Go test logs comes before what fails it. */
	return mention->dialect == GO && *after_number == ':';
}

static bool take_frame(struct stack_trace *trace, struct mention *mention)
{
	const char *number = find_number(mention);
	const char *spaced_start;

	if (!number || !number_take(&number, &trace->line) || !trace->line)
		return false;
	if (mention->end - mention->floor > STACK_TRACE_MAX_PATH_BYTES)
		mention->floor = mention->end - STACK_TRACE_MAX_PATH_BYTES;
	mention->start = find_start(mention->end, mention->floor);
	spaced_start = find_spaced_start(mention);
	if (mention->dialect == PYTHON && !is_python_frame(mention, spaced_start))
		return false;

	buf_clear(&trace->path);
	buf_clear(&trace->spaced_path);
	if (mention->dialect == JVM && follows(mention->start, mention->floor, "("))
		add_jvm_package(&trace->path, mention);
	else if (spaced_start < mention->start)
		buf_add(&trace->spaced_path, spaced_start, (size_t)(mention->end - spaced_start));
	buf_add(&trace->path, mention->start, (size_t)(mention->end - mention->start));
	trace->runs_inward = runs_inward(mention, number);
	trace->at = number;
	return true;
}

bool stack_trace_next(struct stack_trace *trace)
{
	const char *floor = trace->at;

	for (const char *at = trace->at; at && (at = strpbrk(at, ".\n"));) {
		const char *extension = ++at;
		struct mention mention = { .floor = floor };

		if (at[-1] == '\n') {
			floor = at;
			continue;
		}
		while (ascii_is_alnum(*at))
			at++;
		mention.end = at;
		mention.dialect = dialect_of(extension, (size_t)(at - extension));
		if (mention.dialect != NO_SOURCE && take_frame(trace, &mention))
			return true;
	}
	trace->at = NULL;
	return false;
}

void stack_trace_release(struct stack_trace *trace)
{
	buf_release(&trace->path);
	buf_release(&trace->spaced_path);
}
