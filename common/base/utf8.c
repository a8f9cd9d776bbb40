#include "base/utf8.h"

size_t utf8_decode(const char *text, const char *end, uint32_t *code)
{
	static const uint32_t smallest[] = { 0, 0, 0x80, 0x800, 0x10000 };
	unsigned char lead = (unsigned char)*text;
	size_t len = lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : 2;
	uint32_t value = lead & (0x7FU >> len);

	if (lead < 0x80) {
		*code = lead;
		return 1;
	}
	if (lead < 0xC2 || lead > 0xF4 || (size_t)(end - text) < len)
		return 0;
	for (size_t i = 1; i < len; i++) {
		if (!utf8_is_continuation(text[i]))
			return 0;
		value = value << 6 | ((unsigned char)text[i] & 0x3FU);
	}
	if (value < smallest[len] || value > UTF8_MAX_CODE || utf16_is_surrogate(value))
		return 0;
	*code = value;
	return len;
}

size_t utf8_encode(char *out, uint32_t code)
{
	static const unsigned char leads[] = { 0, 0x00, 0xC0, 0xE0, 0xF0 };
	size_t len = code < 0x80 ? 1 : code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;

	for (size_t i = len - 1; i > 0; i--) {
		out[i] = (char)(0x80 | (code & 0x3F));
		code >>= 6;
	}
	out[0] = (char)(leads[len] | code);
	return len;
}

void utf8_add(struct buf *out, uint32_t code)
{
	buf_advance(out, utf8_encode(buf_reserve(out, UTF8_MAX_BYTES), code));
}

size_t utf8_floor(const char *text, size_t len)
{
	for (int steps = 1; steps < UTF8_MAX_BYTES && len && utf8_is_continuation(text[len]);
	     steps++)
		len--;
	return len;
}

bool utf8_is_valid(const char *text)
{
	const char *end = text + strlen(text);
	size_t len = 1;
	uint32_t code;

	for (; text < end && len; text += len)
		len = utf8_decode(text, end, &code);
	return len != 0;
}

const char *utf8_skip_bom(const char *text)
{
	return text + utf8_bom_len(text, strnlen(text, strlen(UTF8_BOM)));
}
