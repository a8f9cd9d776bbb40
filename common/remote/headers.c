#include "remote/headers.h"

#include <strings.h>

#include "base/text.h"
#include "remote/url.h"

void headers_add_line(struct headers *headers, const char *line, size_t len)
{
	struct buf copy = BUF_INIT;

	buf_add(&copy, line, strnlen(line, len));
	text_trim(&copy);
	if (text_starts_with(copy.data, "HTTP/"))
		buf_clear(&headers->lines);
	else if (copy.len)
		buf_add(&headers->lines, copy.data, copy.len + 1);
	buf_release(&copy);
}

/* The next value of name from the line at *offset on. */
static const char *find_value(const struct headers *headers, const char *name, size_t *offset)
{
	size_t len = strlen(name);

	while (*offset < headers->lines.len) {
		const char *line = headers->lines.data + *offset;

		*offset += strlen(line) + 1;
		if (strncasecmp(line, name, len) == 0 && line[len] == ':')
			return text_skip_space(line + len + 1);
	}
	return NULL;
}

const char *headers_get(const struct headers *headers, const char *name)
{
	size_t offset = 0;

	return find_value(headers, name, &offset);
}

/* Takes a quoted string, or else all before one of stops. */
static const char *take_word(const char *at, const char *stops, struct buf *word)
{
	buf_clear(word);
	at = text_skip_space(at);
	if (*at != '"') {
		size_t len = strcspn(at, stops);

		buf_add(word, at, len);
		text_trim(word);
		return at + len;
	}
	for (at++; *at && *at != '"'; at++) {
		at += at[0] == '\\' && at[1];
		buf_putc(word, *at);
	}
	return at + strcspn(at, stops);
}

/* Passes the parameters, "; name=value", at *text and keeps the value of the one that is wanted. */
static bool take_parameters(const char **text, const char *wanted, struct buf *value)
{
	struct buf name = BUF_INIT, unwanted = BUF_INIT;
	const char *at = text_skip_space(*text);
	bool found = false;

	buf_clear(value);
	while (*at == ';') {
		bool is_wanted;

		at = take_word(at + 1, "=;,", &name);
		if (*at != '=')
			continue;
		is_wanted = !found && text_equals_nocase(name.data, wanted);
		at = take_word(at + 1, ";,", is_wanted ? value : &unwanted);
		found |= is_wanted;
	}
	*text = at;
	buf_release(&name);
	buf_release(&unwanted);
	return found;
}

/* A link may have several relations, as in rel="next last". */
static bool has_word(const char *words, const char *word)
{
	for (size_t len; *(words = text_skip_space(words)); words += len) {
		len = strcspn(words, " \t\n\v\f\r");
		if (len == strlen(word) && strncasecmp(words, word, len) == 0)
			return true;
	}
	return false;
}

static bool add_next_of(const char *links, struct buf *out)
{
	struct buf relations = BUF_INIT;
	const char *start, *end;
	bool found = false;

	while (!found && (start = strchr(links, '<')) && (end = strchr(start, '>'))) {
		links = end + 1;
		found = take_parameters(&links, "rel", &relations) &&
			has_word(buf_text(&relations), "next");
		if (found)
			buf_add(out, start + 1, (size_t)(end - start - 1));
	}
	buf_release(&relations);
	return found;
}

bool headers_add_next_link(const struct headers *headers, struct buf *out)
{
	size_t offset = 0;

	for (const char *links; (links = find_value(headers, "link", &offset));)
		if (add_next_of(links, out))
			return true;
	return false;
}

static bool find_disposition(const struct headers *headers, const char *wanted, struct buf *value)
{
	const char *parameters =
		strchr(text_or(headers_get(headers, "content-disposition"), ""), ';');

	return parameters && take_parameters(&parameters, wanted, value);
}

bool headers_add_file_name(const struct headers *headers, struct buf *out)
{
	struct buf encoded = BUF_INIT, name = BUF_INIT;
	size_t start;
	bool found;

	if (find_disposition(headers, "filename*", &encoded)) {
		/* The form is CHARSET'LANGUAGE'NAME. */
		const char *quote = strrchr(buf_text(&encoded), '\'');
		const char *text = quote ? quote + 1 : buf_text(&encoded);

		url_add_decoded(&name, text, strlen(text), false);
	}
	if (!name.len)
		find_disposition(headers, "filename", &name);
	for (start = name.len; start && !strchr("/\\", name.data[start - 1]);)
		start--;
	found = start < name.len;
	buf_puts(out, buf_text(&name) + start);
	buf_release(&encoded);
	buf_release(&name);
	return found;
}
