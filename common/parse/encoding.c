#include "parse/encoding.h"

#include <errno.h>

#include "base/scan.h"
#include "base/text.h"
#include "base/utf8.h"

#define DECLARATION_SEARCH_BYTES 4096
#define ENCODING_NAME_BYTES 40

SCAN_DEFINE(find_unusual, (c < ' ') & (c != '\n') & (c != '\t') & (c != '\r'))

static uint32_t from_windows_1252(unsigned char byte)
{
	static const uint16_t row[] = {
		0x20AC, 0x0081, 0x201A, 0x0192, 0x201E, 0x2026, 0x2020, 0x2021,
		0x02C6, 0x2030, 0x0160, 0x2039, 0x0152, 0x008D, 0x017D, 0x008F,
		0x0090, 0x2018, 0x2019, 0x201C, 0x201D, 0x2022, 0x2013, 0x2014,
		0x02DC, 0x2122, 0x0161, 0x203A, 0x0153, 0x009D, 0x017E, 0x0178,
	};

	return byte >= 0x80 && byte < 0xA0 ? row[byte - 0x80] : byte;
}

/* The first byte that cannot stay as it is, or end. */
static const char *skip_clean(const char *at, const char *end, bool single_bytes)
{
	while ((at = find_unusual(at, end)) < end && !single_bytes) {
		uint32_t code = 0;
		size_t len = utf8_decode(at, end, &code);

		/* XML has no place for U+FFFE and U+FFFF. */
		if (len < 2 || (code | 1) == 0xFFFF)
			break;
		at += len;
	}
	return at;
}

static size_t clean(struct buf *out, const char *data, size_t len, bool single_bytes, bool last)
{
	const char *end = data + len;
	const char *kept = data, *at = data;

	while ((at = skip_clean(at, end, single_bytes)) < end) {
		unsigned char byte = (unsigned char)*at;
		uint32_t code = 0;
		size_t taken = byte < ' ' || single_bytes ? 0 : utf8_decode(at, end, &code);

		if (!taken && !last && end - at < UTF8_MAX_BYTES)
			break;
		buf_add(out, kept, (size_t)(at - kept));
		if (taken)
			utf8_add(out, UTF8_REPLACEMENT);
		else
			utf8_add(out,
				 byte < ' ' ? utf8_control_picture(byte) : from_windows_1252(byte));
		kept = at += MAX(taken, 1);
	}
	buf_add(out, kept, (size_t)(at - kept));
	return (size_t)(at - data);
}

static size_t convert(struct encoding *decoder, const char *data, size_t len, bool last)
{
	char *in = (char *)data;
	size_t in_left = len;

	while (in_left) {
		size_t room = (in_left + 1) * UTF8_MAX_BYTES, out_left = room;
		char *out = buf_reserve(&decoder->converted, room);
		int trouble =
			iconv(decoder->converter, &in, &in_left, &out, &out_left) == (size_t)-1
				? errno
				: 0;
		size_t skipped = MIN(decoder->unit_bytes, in_left);

		buf_advance(&decoder->converted, room - out_left);
		if (trouble == EINVAL && !last)
			break;
		if (trouble && trouble != E2BIG) {
			utf8_add(&decoder->converted, UTF8_REPLACEMENT);
			in += skipped;
			in_left -= skipped;
		}
	}
	return len - in_left;
}

size_t encoding_clean_len(const struct encoding *decoder, const char *data, size_t len)
{
	if (decoder->converts)
		return 0;
	return (size_t)(skip_clean(data, data + len, decoder->single_bytes) - data);
}

size_t encoding_add(struct encoding *decoder, struct buf *out, const char *data, size_t len,
		    bool last)
{
	size_t used;

	if (!decoder->converts)
		return clean(out, data, len, decoder->single_bytes, last);
	buf_clear(&decoder->converted);
	used = convert(decoder, data, len, last);
	clean(out, buf_text(&decoder->converted), decoder->converted.len, false, true);
	return used;
}

/* An encoding that iconv does not know is read as UTF-8. */
static void convert_from(struct encoding *decoder, const char *encoding, size_t unit_bytes)
{
	decoder->converter = iconv_open("UTF-8", encoding);
	decoder->converts = (intptr_t)decoder->converter != -1;
	decoder->unit_bytes = unit_bytes;
}

/* Copies the encoding of an XML declaration that opens a line, or leaves name as it is. */
static void find_declared(const char *head, size_t len, char name[ENCODING_NAME_BYTES])
{
	const char *start = memmem(head, MIN(len, DECLARATION_SEARCH_BYTES), "<?xml ", 6);
	const char *end = start ? memchr(start, '>', len - (size_t)(start - head)) : NULL;
	const char *at = end ? memmem(start, (size_t)(end - start), "encoding", 8) : NULL;

	if (!at || (start > head && !ascii_is_space(start[-1])))
		return;
	for (at += 8; at < end && !ascii_is_alnum(*at);)
		at++;
	for (size_t i = 0;
	     i + 1 < ENCODING_NAME_BYTES && (ascii_is_alnum(*at) || *at == '-' || *at == '_'); i++)
		name[i] = (char)(ascii_is_alpha(*at) ? *at++ | 0x20 : *at++);
}

static void follow_declaration(struct encoding *decoder, const char *head, size_t len)
{
	/* Writers of "ISO-8859-1" mean windows-1252, which differs only where it has controls. */
	static const char *const western[] = { "iso-8859-1", "iso8859-1",    "iso_8859-1", "latin1",
					       "latin-1",    "windows-1252", "cp1252" };
	char name[ENCODING_NAME_BYTES] = "";

	find_declared(head, len, name);
	/* A declaration that could be read as ASCII is not in UTF-16, whatever it says. */
	if (!*name || text_starts_with(name, "utf") || text_starts_with(name, "ucs") ||
	    text_starts_with(name, "unicode") || text_contains(name, "ascii"))
		return;
	decoder->single_bytes = texts_contain((struct texts){ western, ARRAY_LEN(western) }, name);
	if (!decoder->single_bytes)
		convert_from(decoder, name, 1);
}

/* In a shape, "a" stands for any ASCII character. */
static bool has_shape(const char *head, size_t len, const char *shape, size_t shape_len)
{
	for (size_t i = 0; i < shape_len; i++)
		if (i == len || (shape[i] == 'a' ? (signed char)head[i] <= 0 : head[i] != shape[i]))
			return false;
	return true;
}

size_t encoding_init(struct encoding *decoder, const char *head, size_t len)
{
	static const struct {
		const char *shape, *encoding;
		size_t shape_len, bom_bytes, unit_bytes;
	} wide[] = {
		{ "\xFF\xFE\0\0", "UTF-32LE", 4, 4, 4 },
		{ "\0\0\xFE\xFF", "UTF-32BE", 4, 4, 4 },
		{ "\xFF\xFE", "UTF-16LE", 2, 2, 2 },
		{ "\xFE\xFF", "UTF-16BE", 2, 2, 2 },
		{ "a\0\0\0a\0\0\0", "UTF-32LE", 8, 0, 4 },
		{ "\0\0\0a\0\0\0a", "UTF-32BE", 8, 0, 4 },
		{ "a\0a\0", "UTF-16LE", 4, 0, 2 },
		{ "\0a\0a", "UTF-16BE", 4, 0, 2 },
	};

	*decoder = (struct encoding){ 0 };
	if (has_shape(head, len, UTF8_BOM, strlen(UTF8_BOM)))
		return strlen(UTF8_BOM);
	for (size_t i = 0; i < ARRAY_LEN(wide); i++) {
		if (has_shape(head, len, wide[i].shape, wide[i].shape_len)) {
			convert_from(decoder, wide[i].encoding, wide[i].unit_bytes);
			return wide[i].bom_bytes;
		}
	}
	follow_declaration(decoder, head, len);
	return 0;
}

void encoding_release(struct encoding *decoder)
{
	if (decoder->converts)
		iconv_close(decoder->converter);
	buf_release(&decoder->converted);
	*decoder = (struct encoding){ 0 };
}
