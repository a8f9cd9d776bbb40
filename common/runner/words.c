#include "runner/words.h"

#include <stdlib.h>

void words_release(struct words *words)
{
	free(words->list.items);
	arena_release(&words->memory);
	*words = (struct words){ 0 };
}

void words_add(struct words *words, const char *word)
{
	words_insert(words, words->list.count, word);
}

void words_add_all(struct words *words, struct texts more)
{
	for (size_t i = 0; i < more.count; i++)
		words_add(words, more.items[i]);
}

void words_addf(struct words *words, const char *format, ...)
{
	struct buf word = BUF_INIT;
	va_list args;

	va_start(args, format);
	buf_vprintf(&word, format, args);
	va_end(args);
	words_add(words, buf_text(&word));
	buf_release(&word);
}

void words_insert(struct words *words, size_t at, const char *word)
{
	(void)VECTOR_PUSH(words->list);
	for (size_t i = words->list.count - 1; i > at; i--)
		words->list.items[i] = words->list.items[i - 1];
	words->list.items[at] = arena_strdup(&words->memory, word);
}

static bool needs_quotes(const char *word)
{
	for (const char *at = word; *at; at++)
		if (!ascii_is_alnum(*at) && !strchr("%+,-./:=@_", *at))
			return true;
	return !*word || *word == '=';
}

void words_add_quoted(struct buf *out, struct texts words)
{
	for (size_t i = 0; i < words.count; i++) {
		const char *word = words.items[i];
		/* A first word with "=" in it would set a variable. */
		const char *quote = needs_quotes(word) || (!i && strchr(word, '=')) ? "'" : "";

		buf_printf(out, "%s%s", i ? " " : "", quote);
		for (; *word; word++)
			if (*word == '\'')
				buf_puts(out, "'\\''");
			else
				buf_putc(out, *word);
		buf_puts(out, quote);
	}
}

void words_add_regex_literal(struct buf *out, const char *text)
{
	for (; *text; text++) {
		if (strchr("\\^$.|?*+()[]{}", *text))
			buf_putc(out, '\\');
		buf_putc(out, *text);
	}
}
