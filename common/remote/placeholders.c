#include "remote/placeholders.h"

#include "remote/github.h"

/* The length of the word in braces at text, or 0. */
static size_t placeholder_len(const char *text)
{
	size_t len = 1;

	if (*text != '{')
		return 0;
	while (ascii_is_alnum(text[len]) || text[len] == '_' || text[len] == '-')
		len++;
	return len > 1 && text[len] == '}' ? len + 1 : 0;
}

static int add_number(struct buf *out, int64_t number, const char *name, const char *option,
		      struct error *err)
{
	if (number <= 0)
		return error_set(err, "%s has no value; pass %s", name, option);
	number_add_int(out, number);
	return 0;
}

static int add_value(struct buf *out, const char *word, const struct origin *origin,
		     struct error *err)
{
	if (text_starts_with(word, PLACEHOLDER_RUN_ID))
		return add_number(out, origin->run_id, PLACEHOLDER_RUN_ID, "--run", err);
	if (text_starts_with(word, PLACEHOLDER_ATTEMPT))
		return add_number(out, origin->attempt, PLACEHOLDER_ATTEMPT, "--attempt", err);
	if (!text_starts_with(word, PLACEHOLDER_REPO))
		return error_set(err,
				 "%.*s is no placeholder; there are " PLACEHOLDER_REPO
				 ", " PLACEHOLDER_RUN_ID " and " PLACEHOLDER_ATTEMPT,
				 (int)placeholder_len(word), word);
	/* A name from a stream could otherwise lead out of a folder. */
	if (!github_is_repo(origin->repo))
		return error_set(err, PLACEHOLDER_REPO " has no value; pass --repo");
	buf_puts(out, origin->repo);
	return 0;
}

int placeholders_fill(struct buf *out, const char *pattern, const struct origin *origin,
		      struct error *err)
{
	for (size_t len; *pattern; pattern += MAX(len, 1)) {
		len = placeholder_len(pattern);
		if (!len)
			buf_putc(out, *pattern);
		else if (add_value(out, pattern, origin, err) < 0)
			return -1;
	}
	return 0;
}

int placeholders_check(const char *pattern, struct error *err)
{
	static const struct origin any = { .repo = "o/r", .run_id = 1, .attempt = 1 };
	struct buf filled = BUF_INIT;
	int rc = placeholders_fill(&filled, pattern, &any, err);

	buf_release(&filled);
	return rc;
}
