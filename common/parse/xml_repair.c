#include "parse/xml_repair.h"

#include "base/scan.h"
#include "base/text.h"
#include "base/utf8.h"

#define CDATA_PIECE_BYTES ((size_t)64 * 1024)
#define MAX_REFERENCE_DIGITS 10

SCAN_DEFINE(find_in_markup, (c == '&') | (c == '!') | (c == ']'))
SCAN_DEFINE(find_in_comment, (c == '-') | (c == '\n'))

struct piece {
	struct buf *out;
	const char *start;
	const char *kept; /* From here to at, text goes out as it is. */
	const char *at, *end;
};

static bool is_at(const struct piece *piece, const char *text)
{
	return !strncmp(piece->at, text, strlen(text));
}

/* Leaves out the next len bytes; what stands for them is then added to out. */
static void drop(struct piece *piece, size_t len)
{
	buf_add(piece->out, piece->kept, (size_t)(piece->at - piece->kept));
	piece->kept = piece->at += len;
}

/* The length of the numeric reference at text, or 0. */
static size_t read_reference(const char *text, uint32_t *code)
{
	const char *at = text + 2;
	uint64_t value = 0;
	int base, count = 0, digit;

	if (text[0] != '&' || text[1] != '#')
		return 0;
	base = *at == 'x' ? 16 : 10;
	at += base == 16;
	for (; count < MAX_REFERENCE_DIGITS && (digit = ascii_hex_value(*at)) >= 0 && digit < base;
	     count++, at++)
		value = value * (uint64_t)base + (uint64_t)digit;
	*code = (uint32_t)MIN(value, UINT32_MAX);
	return count && *at == ';' ? (size_t)(at + 1 - text) : 0;
}

static void mend_reference(struct piece *piece)
{
	uint32_t code = 0, low = 0;
	size_t len, low_len;

	if (is_at(piece, "&lt;") || is_at(piece, "&gt;") || is_at(piece, "&quot;") ||
	    is_at(piece, "&amp;") || is_at(piece, "&apos;")) {
		piece->at += strlen("&lt;");
		return;
	}
	len = read_reference(piece->at, &code);
	if (!len) {
		drop(piece, 1);
		buf_puts(piece->out, "&amp;");
		return;
	}
	if (code < ' ' && code != '\t' && code != '\n' && code != '\r') {
		code = utf8_control_picture(code);
	} else if (utf16_is_surrogate(code) || (code | 1) == 0xFFFF || code > UTF8_MAX_CODE) {
		low_len = read_reference(piece->at + len, &low);
		if (low_len && utf16_join(code, low, &code) && (code | 1) != 0xFFFF)
			len += low_len;
		else
			code = UTF8_REPLACEMENT;
	} else {
		piece->at += len;
		return;
	}
	drop(piece, len);
	utf8_add(piece->out, code);
}

/* The length of a comment's text that is only a few words or numbers, else 0. */
static size_t plain_comment_length(const char *text)
{
	size_t len = 0;

	while (len < XML_REPAIR_KEPT_COMMENT_BYTES &&
	       (ascii_is_alnum(text[len]) || text[len] == ' '))
		len++;
	return text_starts_with(text + len, "-->") ? len : 0;
}

static void step_in_markup(struct xml_repair *repair, struct piece *piece)
{
	bool after_angle;

	piece->at = find_in_markup(piece->at, piece->end);
	if (piece->at == piece->end)
		return;
	after_angle = piece->at > piece->start ? piece->at[-1] == '<' : repair->after_angle;
	if (*piece->at == '&') {
		mend_reference(piece);
	} else if (piece->at[1] == ']' && is_at(piece, "]]>")) {
		drop(piece, strlen("]]>"));
		buf_puts(piece->out, "]]&gt;");
	} else if (after_angle && is_at(piece, "![CDATA[")) {
		piece->at += strlen("![CDATA[");
		repair->place = XML_IN_CDATA;
		repair->cdata_bytes = 0;
	} else if (after_angle && is_at(piece, "!--")) {
		piece->at += strlen("!--");
		piece->at += plain_comment_length(piece->at);
		repair->place = XML_IN_COMMENT;
	} else {
		piece->at++;
	}
}

static void step_in_cdata(struct xml_repair *repair, struct piece *piece)
{
	const char *from = piece->at;

	/* Neither a character nor a CRLF may be split. */
	if (repair->cdata_bytes >= CDATA_PIECE_BYTES && !utf8_is_continuation(*from) &&
	    (*from != '\n' || from[1] == '\n')) {
		drop(piece, 0);
		buf_puts(piece->out, "]]><![CDATA[");
		repair->cdata_bytes = 0;
	}
	piece->at = text_or(memchr(from, ']', (size_t)(piece->end - from)), piece->end);
	if (piece->at < piece->end && is_at(piece, "]]>")) {
		piece->at += strlen("]]>");
		repair->place = XML_IN_MARKUP;
	} else if (piece->at < piece->end) {
		piece->at++;
	}
	repair->cdata_bytes += (size_t)(piece->at - from);
}

/* Only the newlines of any other comment are kept, for the sake of line numbers. */
static void step_in_comment(struct xml_repair *repair, struct piece *piece)
{
	drop(piece, (size_t)(find_in_comment(piece->at, piece->end) - piece->at));
	if (piece->at == piece->end)
		return;
	if (is_at(piece, "-->")) {
		piece->at += strlen("-->");
		repair->place = XML_IN_MARKUP;
	} else if (*piece->at == '\n') {
		piece->at++;
	} else {
		drop(piece, 1);
	}
}

size_t xml_repair_add(struct xml_repair *repair, struct buf *out, const char *text, size_t len)
{
	struct piece piece = { out, text, text, text, text + len };

	while (piece.at < piece.end) {
		if (repair->place == XML_IN_MARKUP)
			step_in_markup(repair, &piece);
		else if (repair->place == XML_IN_CDATA)
			step_in_cdata(repair, &piece);
		else
			step_in_comment(repair, &piece);
	}
	drop(&piece, 0);
	if (len)
		repair->after_angle = piece.at[-1] == '<';
	return (size_t)(piece.at - text);
}
