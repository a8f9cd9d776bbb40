/* The part of base/text.h that prepares untrusted text for people's eyes. */
#include "base/text.h"

#include "base/scan.h"
#include "base/utf8.h"

struct code_range {
	uint32_t first, last;
};

static const struct code_range unicode_spaces[] = {
	{ 0x20, 0x20 },	    { 0xA0, 0xA0 },	{ 0x1680, 0x1680 },
	{ 0x180E, 0x180E }, { 0x2000, 0x200F }, { 0x202F, 0x202F },
	{ 0x205F, 0x2060 }, { 0x3000, 0x3000 }, { 0xFEFF, 0xFEFF },
};

/* DEL, the C1 controls, line separators, and the marks that reorder what follows them. */
static const struct code_range unprintable[] = {
	{ 0x7F, 0x9F },
	{ 0x2028, 0x202E },
	{ 0x2066, 0x2069 },
};

static const struct code_range zero_width[] = {
	{ 0x300, 0x36F },
	{ 0x200B, 0x200F },
	{ 0xFE00, 0xFE0F },
};

/* East Asian scripts and emoji; wcwidth() would need a locale that containers often lack. */
static const struct code_range double_width[] = {
	{ 0x1100, 0x115F }, { 0x2E80, 0xA4CF },	  { 0xAC00, 0xD7A3 },	{ 0xF900, 0xFAFF },
	{ 0xFF00, 0xFF60 }, { 0x1F300, 0x1FAFF }, { 0x20000, 0x3FFFD },
};

#define IS_AMONG(code, ranges) is_among(code, ranges, ARRAY_LEN(ranges))

static bool is_among(uint32_t code, const struct code_range *ranges, size_t count)
{
	for (size_t i = 0; i < count && code >= ranges[i].first; i++)
		if (code <= ranges[i].last)
			return true;
	return false;
}

/* Takes one character off *text and gives what is shown for it. */
static uint32_t take_visible(const char **text, const char *end)
{
	uint32_t code = UTF8_REPLACEMENT;
	size_t len = utf8_decode(*text, end, &code);

	*text += len ? len : 1;
	if (code == '\t')
		return ' ';
	if (code < ' ')
		return utf8_control_picture(code);
	return IS_AMONG(code, unprintable) ? UTF8_REPLACEMENT : code;
}

static size_t code_width(uint32_t code)
{
	return IS_AMONG(code, zero_width) ? 0 : IS_AMONG(code, double_width) ? 2 : 1;
}

/* Is the last line of out only white space and a colon? The runner skips Unicode spaces too. */
static bool line_opens_with_colon(const struct buf *out)
{
	size_t len = out->len;

	if (!len || out->data[--len] != ':')
		return false;
	while (len && out->data[len - 1] != '\n') {
		size_t start = utf8_floor(out->data, len - 1);
		uint32_t code = 0;

		utf8_decode(out->data + start, out->data + len, &code);
		if (code != '\t' && !IS_AMONG(code, unicode_spaces))
			return false;
		len = start;
	}
	return true;
}

static void add_inert(struct buf *out, const char *text, const char *end)
{
	while (text < end) {
		uint32_t code = take_visible(&text, end);

		if (code == '[' && out->len >= 2 && !memcmp(out->data + out->len - 2, "##", 2))
			buf_putc(out, ' ');
		if (code == ':' && line_opens_with_colon(out))
			buf_putc(out, ' ');
		utf8_add(out, code);
	}
}

void text_add_inert(struct buf *out, const char *text)
{
	if (text)
		add_inert(out, text, text + strlen(text));
}

/* Where the longest start of text that fits in columns ends. */
static const char *fitting_end(const char *text, const char *end, size_t columns)
{
	for (const char *next = text; text < end; text = next) {
		size_t width = code_width(take_visible(&next, end));

		if (width > columns)
			break;
		columns -= width;
	}
	return text;
}

void text_add_fitted(struct buf *out, const char *text, size_t columns)
{
	const char *end;

	if (!text || !columns)
		return;
	end = text + strcspn(text, "\r\n");
	if (fitting_end(text, end, columns) == end) {
		add_inert(out, text, end);
		return;
	}
	add_inert(out, text, fitting_end(text, end, columns - 1));
	buf_puts(out, "…");
}

void text_add_indented(struct buf *out, const char *text, const char *indent)
{
	while (text && *text) {
		const char *end = text + strcspn(text, "\n");

		buf_puts(out, indent);
		add_inert(out, text, end > text && end[-1] == '\r' ? end - 1 : end);
		buf_putc(out, '\n');
		text = *end ? end + 1 : end;
	}
}

size_t text_width(const char *text)
{
	const char *end = text + strlen(text);
	size_t width = 0;

	while (text < end)
		width += code_width(take_visible(&text, end));
	return width;
}

/* ESC as JSON holds it, as parse/source.h shows it, and as pytest spells it. */
static const char *const escapes[] = { "\033[", "\xE2\x90\x9B[", "#x1B[" };

SCAN_DEFINE(find_unusual, (c == '\033') | (c == (signed char)0xE2) | (c == '#') | (c == '\r'))

/* The length of the colour or cursor sequence at text, or of the CR of a CRLF; else 0. */
static size_t noise_len(const char *text)
{
	for (size_t i = 0; i < ARRAY_LEN(escapes); i++) {
		const char *end = text_after(text, escapes[i]);

		if (end) {
			end += strspn(end, "0123456789;:?");
			return ascii_is_alpha(*end) ? (size_t)(end + 1 - text) : 0;
		}
	}
	return text[0] == '\r' && text[1] == '\n';
}

void text_add_plain(struct buf *out, const char *text)
{
	for (const char *end = text + strlen(text); text < end;) {
		const char *stop = find_unusual(text, end);
		size_t noise = noise_len(stop);
		size_t kept = (size_t)(stop - text) + (!noise && stop < end);

		buf_add(out, text, kept);
		text += kept + noise;
	}
}
