#include "render/markdown.h"

#include "base/text.h"

#define MAX_PROSE_BYTES 1024
#define MIN_FENCE 3
/* cmark-gfm takes a longer run of backticks for text in a line, and miscounts it in a fence. */
#define MAX_BACKTICKS 32

/* Breaks up runs of backticks that could not be outdone, and gives the longest that is left. */
static size_t limit_backticks(struct buf *text)
{
	size_t longest = 0, run = 0;

	for (size_t i = 0; i < text->len; i++) {
		run = text->data[i] == '`' ? run + 1 : 0;
		if (run > MAX_BACKTICKS) {
			text->data[i] = '\'';
			run = 0;
		}
		longest = MAX(longest, run);
	}
	return longest;
}

void markdown_add_code(struct buf *out, const char *text, size_t columns)
{
	struct buf line = BUF_INIT;
	size_t ticks;

	text_add_fitted(&line, text, columns);
	text_shorten(&line, MAX_PROSE_BYTES); /* Combining marks take no columns. */
	text_trim(&line);
	ticks = limit_backticks(&line) + 1;
	if (line.len) {
		buf_repeat(out, '`', ticks);
		buf_printf(out, ticks > 1 ? " %s " : "%s", line.data);
		buf_repeat(out, '`', ticks);
	}
	buf_release(&line);
}

void markdown_add_linked_code(struct buf *out, const char *text, size_t columns,
			      const struct buf *url)
{
	if (url->len)
		buf_putc(out, '[');
	markdown_add_code(out, text, columns);
	if (url->len)
		buf_printf(out, "](%s)", url->data);
}

void markdown_add_names(struct buf *out, const char *lead, struct texts names, size_t most,
			size_t columns)
{
	for (size_t i = 0; i < MIN(names.count, most); i++) {
		buf_puts(out, i ? ", " : lead);
		markdown_add_code(out, text_or(names.items[i], "(unnamed)"), columns);
	}
	if (names.count > most)
		buf_printf(out, " and %zu more", names.count - most);
}

void markdown_add_commit(struct buf *out, const struct origin *run, const char *sha)
{
	char *start = xstrndup(sha, strnlen(sha, SHORT_SHA_LEN));
	struct buf url = BUF_INIT;

	link_to_commit(&url, run, sha);
	markdown_add_linked_code(out, start, SHORT_SHA_LEN, &url);
	buf_release(&url);
	free(start);
}

/* Letters with inner hyphens and apostrophes, or a number with its unit. */
static bool is_plain_word(const char *word, size_t len)
{
	size_t digits = ascii_is_digit(*word) ? strspn(word, "0123456789.,%") : 0;

	for (size_t i = digits; i < len; i++)
		if (!ascii_is_alpha(word[i]) && !(i > digits && strchr("-'", word[i])))
			return false;
	return true;
}

/* The quote that closes a phrase, or NULL. An apostrophe within a word closes none. */
static const char *closing_quote(const char *text)
{
	const char stops[] = { *text, '\r', '\n', '\0' };
	const char *at = *text == '"' || *text == '\'' ? strpbrk(text + 1, stops) : NULL;

	while (at && *at == '\'' && ascii_is_alnum(at[1]))
		at = strpbrk(at + 1, stops);
	return at && *at == *text ? at : NULL;
}

/* The length of the word at text. A phrase in quotes counts as one. */
static size_t word_len(const char *text)
{
	const char *closing = closing_quote(text + (*text == '('));
	size_t quoted = closing ? (size_t)(closing - text) : 0;

	return quoted + strcspn(text + quoted, " \t\r\n");
}

static void add_word(struct buf *out, const char *word, size_t len)
{
	size_t start = *word == '(', end = len;
	char *core;

	while (end > start && strchr(".,;:", word[end - 1]))
		end--;
	if (end > start && word[end - 1] == ')' && !memchr(word + start, '(', end - start))
		end--;
	core = xstrndup(word + start, end - start);
	buf_add(out, word, start);
	if (is_plain_word(core, end - start)) {
		buf_puts(out, core);
	} else if (end - start > 2 && *core == '\'' && core[end - start - 1] == '\'') {
		/* Code sets a name off well enough. */
		core[end - start - 1] = '\0';
		markdown_add_code(out, core + 1, MAX_PROSE_BYTES);
	} else {
		markdown_add_code(out, core, MAX_PROSE_BYTES);
	}
	buf_add(out, word + end, len - end);
	free(core);
}

void markdown_add_prose(struct buf *out, const char *text)
{
	struct buf sentence = BUF_INIT;

	buf_puts(&sentence, text);
	text_shorten(&sentence, MAX_PROSE_BYTES);
	for (const char *at = text_skip_space(buf_text(&sentence)); *at;) {
		size_t len = word_len(at);

		add_word(out, at, len);
		at = text_skip_space(at + len);
		if (*at)
			buf_putc(out, ' ');
	}
	buf_release(&sentence);
}

void markdown_add_block(struct buf *out, const char *text, size_t max_bytes)
{
	struct buf raw = BUF_INIT, lines = BUF_INIT;
	size_t ticks;

	buf_puts(&raw, text);
	text_shorten(&raw, max_bytes);
	text_add_indented(&lines, buf_text(&raw), "");
	ticks = limit_backticks(&lines) + 1;
	ticks = MAX(ticks, MIN_FENCE);
	buf_repeat(out, '`', ticks);
	buf_printf(out, "text\n%s", buf_text(&lines));
	buf_repeat(out, '`', ticks);
	buf_puts(out, "\n\n");
	buf_release(&raw);
	buf_release(&lines);
}

/* A table is split at bars before code is looked for, so even code needs them escaped. */
void markdown_end_cell(struct buf *out, size_t start)
{
	char *cell = xstrdup(buf_text(out) + start);

	buf_truncate(out, start);
	for (const char *at = cell; *at; at++) {
		if (*at == '|')
			buf_putc(out, '\\');
		buf_putc(out, *at);
	}
	buf_puts(out, " | ");
	free(cell);
}
