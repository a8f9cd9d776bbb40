#include "stream/json_scan.h"

#include "base/scan.h"
#include "base/text.h"
#include "base/utf8.h"

#define UNICODE_ESCAPE_BYTES 6

SCAN_DEFINE(find_unusual, (c < ' ') | (c == '"') | (c == '\\'))

int json_unexpected(struct json_scan *scan, const char *expected)
{
	return error_set(scan->err, "expected %s at column %td", expected,
			 scan->at - scan->start + 1);
}

bool json_take_word(struct json_scan *scan, const char *word)
{
	size_t len = strlen(word);

	if (json_peek(scan) != *word || (size_t)(scan->end - scan->at) < len ||
	    memcmp(scan->at, word, len) != 0)
		return false;
	scan->at += len;
	return true;
}

static bool read_unicode_escape(const char *at, const char *end, uint32_t *unit)
{
	if (end - at < UNICODE_ESCAPE_BYTES || at[0] != '\\' || at[1] != 'u')
		return false;
	*unit = 0;
	for (int i = 2; i < UNICODE_ESCAPE_BYTES; i++) {
		int digit = ascii_hex_value(at[i]);

		if (digit < 0)
			return false;
		*unit = *unit << 4 | (uint32_t)digit;
	}
	return true;
}

static int take_escape(struct json_scan *scan)
{
	static const char meanings[256] = {
		['"'] = '"',  ['\\'] = '\\', ['/'] = '/',  ['b'] = '\b',
		['f'] = '\f', ['n'] = '\n',  ['r'] = '\r', ['t'] = '\t',
	};
	uint32_t code, low;

	if (scan->end - scan->at >= 2 && meanings[(unsigned char)scan->at[1]]) {
		*scan->strings++ = meanings[(unsigned char)scan->at[1]];
		scan->at += 2;
		return 0;
	}
	if (!read_unicode_escape(scan->at, scan->end, &code))
		return json_unexpected(scan, "a valid escape");
	scan->at += UNICODE_ESCAPE_BYTES;
	if (read_unicode_escape(scan->at, scan->end, &low) && utf16_join(code, low, &code))
		scan->at += UNICODE_ESCAPE_BYTES;
	if (!code || utf16_is_surrogate(code))
		code = UTF8_REPLACEMENT;
	scan->strings += utf8_encode(scan->strings, code);
	return 0;
}

static void copy(struct json_scan *scan, size_t len)
{
	memcpy(scan->strings, scan->at, len);
	scan->strings += len;
	scan->at += len;
}

/* Takes what is left of a string, and its closing quote. */
__attribute__((noinline)) static int take_rest(struct json_scan *scan)
{
	for (;;) {
		uint32_t code;
		size_t len;

		copy(scan, (size_t)(find_unusual(scan->at, scan->end) - scan->at));
		if (scan->at == scan->end)
			return json_unexpected(scan, "the end of a string");
		if (*scan->at == '"')
			break;
		if (*scan->at == '\\') {
			if (take_escape(scan) < 0)
				return -1;
			continue;
		}
		len = utf8_decode(scan->at, scan->end, &code);
		if (len < 2)
			return json_unexpected(scan, len ? "an escaped control" : "valid UTF-8");
		copy(scan, len);
	}
	scan->at++;
	*scan->strings++ = '\0';
	return 0;
}

/* Fewer bytes are left than a block holds. Most lines end in a short string and a brace. */
__attribute__((noinline)) static int take_last_string(struct json_scan *scan)
{
	const char *quote = scan->end - MIN(scan->end - scan->at, 2);

	if (quote == scan->end || *quote != '"' || find_unusual(scan->at, quote) != quote)
		return take_rest(scan);
	copy(scan, (size_t)(quote - scan->at));
	scan->at++;
	*scan->strings++ = '\0';
	return 0;
}

/*
 * A plain string is copied in whole blocks, which saves a call. What is copied too much is written
 * over later, and fits: strings has at least as much room left as the input has bytes.
 */
int json_take_string(struct json_scan *scan, const char **text)
{
	const char *from, *end = scan->end;
	char *to = scan->strings;

	*text = to;
	if (!json_take(scan, '"'))
		return json_unexpected(scan, "a string");
	for (from = scan->at; end - from >= SCAN_BLOCK_BYTES;
	     from += SCAN_BLOCK_BYTES, to += SCAN_BLOCK_BYTES) {
		scan_block block = scan_load(from);
		ptrdiff_t plain = find_unusual_in_block(block);

		memcpy(to, &block, sizeof(block));
		if (plain == SCAN_BLOCK_BYTES)
			continue;
		if (from[plain] != '"')
			break;
		to[plain] = '\0';
		scan->at = from + plain + 1;
		scan->strings = to + plain + 1;
		return 0;
	}
	scan->at = from;
	scan->strings = to;
	return end - from < SCAN_BLOCK_BYTES ? take_last_string(scan) : take_rest(scan);
}

int json_take_key(struct json_scan *scan, const char **key)
{
	if (json_take_string(scan, key) < 0)
		return -1;
	return json_take(scan, ':') ? 0 : json_unexpected(scan, "':'");
}

static bool take_either(struct json_scan *scan, char one, char other)
{
	if (scan->at == scan->end || (*scan->at != one && *scan->at != other))
		return false;
	scan->at++;
	return true;
}

static bool take_digits(struct json_scan *scan)
{
	const char *first = scan->at;

	while (scan->at < scan->end && ascii_is_digit(*scan->at))
		scan->at++;
	return scan->at > first;
}

int json_take_number(struct json_scan *scan, const char **digits, size_t *len)
{
	bool valid;

	json_peek(scan);
	*digits = scan->at;
	take_either(scan, '-', '-');
	valid = take_either(scan, '0', '0') || take_digits(scan);
	if (valid && take_either(scan, '.', '.'))
		valid = take_digits(scan);
	if (valid && take_either(scan, 'e', 'E')) {
		take_either(scan, '+', '-');
		valid = take_digits(scan);
	}
	*len = (size_t)(scan->at - *digits);
	return valid ? 0 : json_unexpected(scan, "a value");
}

static int skip_members(struct json_scan *scan, char closer, size_t depth)
{
	const char *key;

	if (depth >= JSON_MAX_DEPTH)
		return error_set(scan->err, "values nest more than %d deep", JSON_MAX_DEPTH);
	scan->at++;
	if (json_take(scan, closer))
		return 0;
	do {
		if ((closer == '}' && json_take_key(scan, &key) < 0) ||
		    json_skip_value(scan, depth + 1) < 0)
			return -1;
	} while (json_take(scan, ','));
	return json_take(scan, closer) ? 0 : json_unexpected(scan, "',' or a closing bracket");
}

int json_skip_value(struct json_scan *scan, size_t depth)
{
	const char *text;
	size_t len;

	switch (json_peek(scan)) {
	case '"':
		return json_take_string(scan, &text);
	case '{':
		return skip_members(scan, '}', depth);
	case '[':
		return skip_members(scan, ']', depth);
	default:
		if (json_take_word(scan, "true") || json_take_word(scan, "false") ||
		    json_take_word(scan, "null"))
			return 0;
		return json_take_number(scan, &text, &len);
	}
}
