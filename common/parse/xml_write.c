#include "parse/xml_write.h"

#include "base/scan.h"
#include "base/utf8.h"

SCAN_DEFINE(find_unusual, (c < ' ') | (c == '<') | (c == '>') | (c == '&') | (c == '"'))

/* NULL for a control or a character beyond ASCII. A parser would change raw white space. */
static const char *reference_for(char c, bool in_attribute)
{
	switch (c) {
	case '<':
		return "&lt;";
	case '>':
		return "&gt;";
	case '&':
		return "&amp;";
	case '\r':
		return "&#13;";
	case '"':
		return in_attribute ? "&quot;" : "\"";
	case '\n':
		return in_attribute ? "&#10;" : "\n";
	case '\t':
		return in_attribute ? "&#9;" : "\t";
	default:
		return NULL;
	}
}

/* Gives the number of bytes dealt with. */
static size_t add_unusual(struct buf *out, const char *at, const char *end, bool in_attribute)
{
	const char *reference = reference_for(*at, in_attribute);
	uint32_t code;
	size_t len;

	if (reference) {
		buf_puts(out, reference);
		return 1;
	}
	len = utf8_decode(at, end, &code);
	if (!len || (code | 1) == 0xFFFF)
		code = UTF8_REPLACEMENT;
	utf8_add(out, code < ' ' ? utf8_control_picture(code) : code);
	return MAX(len, 1);
}

static void add_escaped(struct buf *out, const char *text, bool in_attribute)
{
	for (const char *end = text + strlen(text); text < end;) {
		const char *stop = find_unusual(text, end);

		buf_add(out, text, (size_t)(stop - text));
		text = stop < end ? stop + add_unusual(out, stop, end, in_attribute) : end;
	}
}

void xml_add_text(struct buf *out, const char *text)
{
	if (text)
		add_escaped(out, text, false);
}

void xml_add_attr(struct buf *out, const char *name, const char *value)
{
	if (!value)
		return;
	buf_putc(out, ' ');
	buf_puts(out, name);
	buf_puts(out, "=\"");
	add_escaped(out, value, true);
	buf_putc(out, '"');
}
