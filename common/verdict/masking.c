#include "verdict/masking.h"

#include <strings.h>

#include "base/number.h"
#include "base/text.h"

/* A shorter run of hexadecimal letters may well be a word. */
#define MIN_HEX_WORD_BYTES 8

#define MAX_CODE_DIGITS 3

#define WORD_BREAKS " \t'\"`()[]{}<>,;="

static const char *const temporary_folders[] = {
	"/tmp/", "/var/folders/", "/_temp/", "/Temp/", "\\Temp\\", "\\_temp\\", "/dev/shm/",
};

/* A time is written in whichever of these suits its size. */
static const char *const time_units[] = {
	"ns",	  "us",	     "µs",     "ms",	  "s",		 "m",
	"h",	  "sec",     "secs",   "min",	  "millisecond", "milliseconds",
	"second", "seconds", "minute", "minutes", "AM",		 "PM",
};

static const char *const date_words[] = {
	"Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun", "Jan", "Feb", "Mar",
	"Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec",
};

/* The words that a code follows, in any case. */
static const char *const code_words[] = {
	"status",      "status code", "status_code", "statuscode",  "exit code",
	"exited with", "with code",   "returncode",  "return code", "error code",
	"errno",       "signal",      "http",	     "http error",
};

/* An address, a digest or a piece of a UUID. */
static bool is_hexadecimal(const char *text, size_t len)
{
	bool digits = false;

	if (len > 2 && text[0] == '0' && text[1] == 'x')
		return true;
	for (size_t i = 0; i < len; i++) {
		if (ascii_hex_value(text[i]) < 0)
			return false;
		digits |= ascii_is_digit(text[i]);
	}
	return digits || len >= MIN_HEX_WORD_BYTES;
}

/* Neighbouring numbers share one mask, so that "-1.5e-07", "3" and a UUID all read the same. */
static void add_mask(struct buf *out)
{
	while (out->len && strchr("#.-+", out->data[out->len - 1]))
		buf_truncate(out, out->len - 1);
	buf_putc(out, '#');
}

/* pytest shortens a long value anywhere, as in "<a.Bag obj...x7f2be44c7e90>". */
static bool ends_cut_address(const struct buf *before, const char *text, size_t len)
{
	size_t prefix = *text == 'x';

	return before->len >= 3 && !memcmp(before->data + before->len - 3, "...", 3) &&
	       strspn(text + prefix, "0123456789abcdef") == len - prefix;
}

static void add_masked_word(struct buf *out, const char *at, const char *end)
{
	while (at < end) {
		const char *stop = at;
		bool in_uuid = out->len >= 2 && !memcmp(out->data + out->len - 2, "#-", 2);
		bool in_java_address = out->len && out->data[out->len - 1] == '@';

		while (stop < end && ascii_is_alnum(*stop))
			stop++;
		if (stop == at) {
			buf_putc(out, *at++);
		} else if (is_hexadecimal(at, (size_t)(stop - at)) ||
			   ends_cut_address(out, at, (size_t)(stop - at)) ||
			   ((in_uuid || in_java_address) &&
			    strspn(at, "abcdefABCDEF") >= (size_t)(stop - at))) {
			add_mask(out);
			at = stop;
		}
		for (; at < stop; at++) {
			if (ascii_is_digit(*at))
				add_mask(out);
			else
				buf_putc(out, *at);
		}
	}
}

static bool is_ipv6_address(const char *word, size_t len)
{
	const char *colon = memchr(word, ':', len);

	return colon && memchr(colon + 1, ':', len - (size_t)(colon + 1 - word)) &&
	       strcspn(word, "0123456789") < len && strspn(word, "0123456789abcdefABCDEF:.") >= len;
}

/* The length of the one of words that text opens with as a whole word, or 0. */
static size_t opening_word(const char *text, const char *const *words, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		const char *end = *text == *words[i] ? text_after(text, words[i]) : NULL;

		if (end && !ascii_is_alnum(*end))
			return (size_t)(end - text);
	}
	return 0;
}

void masking_join_times(struct buf *text)
{
	char *to = text->data, previous = ' ';

	for (const char *at = text->data; *at; previous = to[-1]) {
		size_t gap = *at == ' ';
		size_t unit = previous == '#'
				      ? opening_word(at + gap, time_units, ARRAY_LEN(time_units))
				      : 0;
		size_t date = ascii_is_alnum(previous)
				      ? 0
				      : opening_word(at, date_words, ARRAY_LEN(date_words));

		if (unit) {
			at += gap + unit;
		} else if (previous == '#' && (*at == '#' || text_starts_with(at, ":#"))) {
			at++;
		} else if (date) {
			at += date;
			*to++ = '#';
		} else {
			*to++ = *at++;
		}
	}
	buf_truncate(text, (size_t)(to - text->data));
}

void masking_add_line(struct buf *out, const char *line, const char *name)
{
	const char *end = line + strcspn(line, "\r\n");
	size_t name_len = strcspn(name, "[(");

	while (line < end) {
		size_t len = MIN(strcspn(line, WORD_BREAKS "\r\n"), (size_t)(end - line));

		if (!len)
			buf_putc(out, *line++);
		else if (text_contains_any(line, len, temporary_folders,
					   ARRAY_LEN(temporary_folders)))
			buf_puts(out, "TEMPORARY");
		else if (len == name_len && !memcmp(line, name, len))
			buf_puts(out, "TEST");
		else if (is_ipv6_address(line, len))
			add_mask(out);
		else
			add_masked_word(out, line, line + len);
		line += len;
	}
	buf_putc(out, '\n');
}

/* Is the number from start to end a word, and no part of a name, address, fraction or time? */
static bool stands_alone(const char *line, const char *start, const char *end)
{
	return (start == line || !(ascii_is_alnum(start[-1]) || strchr("._/", start[-1]))) &&
	       !ascii_is_alpha(*end) &&
	       !(*end && strchr(".,:-/", *end) && ascii_is_digit(end[1])) &&
	       !opening_word(end + (*end == ' '), time_units, ARRAY_LEN(time_units));
}

static bool follows_code_word(const char *line, const char *at)
{
	while (at > line && strchr(" :=-\"'", at[-1]))
		at--;
	for (size_t i = 0; i < ARRAY_LEN(code_words); i++) {
		size_t len = strlen(code_words[i]), before = (size_t)(at - line);

		if (before >= len && !strncasecmp(at - len, code_words[i], len) &&
		    (before == len || !ascii_is_alpha(*(at - len - 1))))
			return true;
	}
	return false;
}

/* Takes the next number from *at on that could be a code, and gives its start; else NULL. */
static const char *next_code(const char *line, const char **at, int64_t *code)
{
	while (*(*at += strcspn(*at, "0123456789"))) {
		const char *start = *at, *digits = start;

		*at += strspn(start, "0123456789");
		if (*at - start <= MAX_CODE_DIGITS && stands_alone(line, start, *at) &&
		    number_take(&digits, code))
			return start;
	}
	return NULL;
}

/* "assert 404 == 200" does, if it or its statement speaks of a status. */
static bool compares_http_statuses(const char *line, const char *frame)
{
	const char *at = line;
	int64_t code;

	while (next_code(line, &at, &code))
		if (code >= 200 && code <= 204)
			return text_contains_nocase(line, "status") ||
			       text_contains_nocase(frame, "status");
	return false;
}

static bool is_http_error(int64_t code)
{
	return (code >= 400 && code <= 431) || (code >= 500 && code <= 511);
}

/* A server that is busy or out of reach gives any of these. */
static bool is_transient(int64_t code)
{
	return code == 408 || code == 429 || (code >= 502 && code <= 504);
}

void masking_add_codes(struct buf *out, const char *line, const char *frame)
{
	bool of_http = compares_http_statuses(line, frame);
	const char *at = line, *start;
	int64_t code;

	while ((start = next_code(line, &at, &code)))
		if (!is_transient(code) &&
		    (follows_code_word(line, start) || (of_http && is_http_error(code))))
			buf_printf(out, " %d", (int)code);
}
