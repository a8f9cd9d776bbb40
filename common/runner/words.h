/* A list of words that is being built, such as a command's. */
#ifndef RUNNER_WORDS_H
#define RUNNER_WORDS_H

#include "base/arena.h"
#include "base/text.h"

/* All zeros is empty. */
struct words {
	VECTOR(const char *) list;
	struct arena memory;
};

void words_release(struct words *words);

/* These copy what they add. */
void words_add(struct words *words, const char *word);
void words_add_all(struct words *words, struct texts more);
PRINTF_LIKE(2, 3) void words_addf(struct words *words, const char *format, ...);
void words_insert(struct words *words, size_t at, const char *word);

/* Valid until the next change. */
static inline struct texts words_list(const struct words *words)
{
	return (struct texts){ words->list.items, words->list.count };
}

/* Adds them with blanks between, quoted where a POSIX shell needs that. */
void words_add_quoted(struct buf *out, struct texts words);

/* Adds text with a backslash before each character that is special in a regular expression. */
void words_add_regex_literal(struct buf *out, const char *text);

#endif
