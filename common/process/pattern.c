#include "process/pattern.h"

#include <regex.h>

#include "base/text.h"

#include "base/os.h"

#define WINDOW_BYTES (4 * PATTERN_MAX_SPAN_BYTES)

struct pattern {
	const char *expression;
	regex_t compiled;
	bool is_anchored; /* It holds "^" or "$", so a line may match where the whole does not. */
};

static int compile(regex_t *compiled, const char *expression, struct error *err)
{
	int code = regcomp(compiled, expression, REG_EXTENDED | REG_NOSUB);

	if (!code)
		return 0;
	regerror(code, compiled, err->message, sizeof(err->message));
	return -1;
}

/* Some libraries would take "\d" for a plain "d", and it would quietly never match. */
static int check_escapes(const char *expression, struct error *err)
{
	for (const char *at = strchr(expression, '\\'); at && at[1]; at = strchr(at + 2, '\\'))
		if (ascii_is_alnum(at[1]) && !strchr("wWsSbB", at[1]))
			return error_set(err, "POSIX has no \\%c%s", at[1],
					 at[1] == 'd' ? "; write [0-9]" : "");
	return 0;
}

/* A stray ")" is a plain character by itself, and would close the group that we put around it. */
static int check_syntax(const char *expression, struct error *err)
{
	char *opened = xasprintf("(%s", expression);
	regex_t trial;
	int rc = compile(&trial, expression, err);

	if (rc == 0) {
		regfree(&trial);
		if (compile(&trial, opened, err) == 0) {
			regfree(&trial);
			rc = error_set(err, "Unmatched )");
		}
	}
	free(opened);
	return rc;
}

int patterns_add(struct patterns *patterns, const char *expression, struct error *err)
{
	struct pattern *pattern = xmalloc(sizeof(*pattern));
	/* Unanchored, glibc starts afresh at each byte, and "a.*b" takes quadratic time. */
	char *in_one_pass = xasprintf("^.*(%s)", expression);
	int rc = -1;

	pattern->expression = expression;
	pattern->is_anchored = strpbrk(expression, "^$") != NULL;
	if (check_escapes(expression, err) == 0 && check_syntax(expression, err) == 0)
		rc = compile(&pattern->compiled, in_one_pass, err);
	free(in_one_pass);
	if (rc < 0) {
		free(pattern);
		return error_set(err, "'%s' is not a regular expression: %s", expression,
				 err->message);
	}
	*VECTOR_PUSH(patterns->list) = pattern;
	return 0;
}

void patterns_release(struct patterns *patterns)
{
	for (size_t i = 0; i < patterns->list.count; i++) {
		regfree(&patterns->list.items[i]->compiled);
		free(patterns->list.items[i]);
	}
	free(patterns->list.items);
	buf_release(&patterns->window);
}

static bool matches_up_to(const struct pattern *pattern, const char *text, char *end, int flags)
{
	char kept = *end;
	bool found;

	*end = '\0';
	found = regexec(&pattern->compiled, text, 0, NULL, flags) == 0;
	*end = kept;
	return found;
}

static bool matches_a_line(const struct pattern *pattern, char *text, char *end, int last_flags)
{
	for (char *line = text, *newline; line < end; line = newline + 1) {
		newline = memchr(line, '\n', (size_t)(end - line));
		if (!newline)
			return matches_up_to(pattern, line, end, last_flags);
		if (matches_up_to(pattern, line, newline - (newline > line && newline[-1] == '\r'),
				  0))
			return true;
	}
	return false;
}

static void search(struct patterns *patterns, int flags)
{
	char *end = buf_reserve(&patterns->window, 0), *text = patterns->window.data;

	for (size_t i = 0; i < patterns->list.count && !patterns->matched; i++) {
		const struct pattern *pattern = patterns->list.items[i];

		if (matches_up_to(pattern, text, end, flags) ||
		    (pattern->is_anchored && matches_a_line(pattern, text, end, flags)))
			patterns->matched = pattern->expression;
	}
}

/* Keeps the last span, and if it can the rest of the line in which that starts. */
static void slide(struct buf *window)
{
	size_t cut = window->len - PATTERN_MAX_SPAN_BYTES;
	const char *newline =
		memrchr(window->data + cut - PATTERN_MAX_SPAN_BYTES, '\n', PATTERN_MAX_SPAN_BYTES);

	buf_remove(window, 0, newline ? (size_t)(newline + 1 - window->data) : cut);
}

void patterns_restart(struct patterns *patterns)
{
	buf_clear(&patterns->window);
	patterns->matched = NULL;
}

void patterns_feed(struct patterns *patterns, const char *data, size_t len)
{
	struct buf *window = &patterns->window;
	char *added;

	if (!patterns->list.count || patterns->matched)
		return;
	added = buf_reserve(window, len);
	for (size_t i = 0; i < len; i++)
		added[i] = (char)(data[i] ? data[i] : ' ');
	buf_advance(window, len);
	if (window->len >= WINDOW_BYTES) {
		search(patterns, REG_NOTEOL);
		slide(window);
	}
}

const char *patterns_finish(struct patterns *patterns)
{
	search(patterns, 0);
	buf_release(&patterns->window);
	return patterns->matched;
}

void patterns_add_quoted(struct buf *out, const struct patterns *patterns)
{
	for (size_t i = 0; i < patterns->list.count; i++)
		buf_printf(out, "%s'%s'", i ? " or " : "", patterns->list.items[i]->expression);
}
