#include "base/number.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/text.h"

/* A double holds any number of this many digits, and ten to this power, exactly. */
#define EXACT_DIGITS 15
#define LONGEST_SECONDS_TEXT 63

static const double powers_of_ten[EXACT_DIGITS + 1] = {
	1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15
};

bool number_take(const char **text, int64_t *value)
{
	const char *at = *text;
	int64_t sum = 0;

	for (; ascii_is_digit(*at); at++)
		if (__builtin_mul_overflow(sum, 10, &sum) ||
		    __builtin_add_overflow(sum, *at - '0', &sum))
			return false;
	if (at == *text)
		return false;
	*text = at;
	*value = sum;
	return true;
}

bool number_parse_int(const char *text, int64_t *value)
{
	int64_t magnitude;
	bool negative;

	if (!text)
		return false;
	text = text_skip_space(text);
	negative = *text == '-';
	text += negative || *text == '+';
	if (!number_take(&text, &magnitude) || *text_skip_space(text))
		return false;
	*value = negative ? -magnitude : magnitude;
	return true;
}

/* Dividing two exact doubles rounds as strtod() does. */
const char *number_take_decimal(const char *text, const char *end, double *value)
{
	const char *at = text, *point = NULL, *last = text + MIN(end - text, EXACT_DIGITS);
	int64_t digits = 0;

	for (; at < last && ascii_is_digit(*at); at++)
		digits = digits * 10 + (*at - '0');
	if (at > text && last - at > 1 && *at == '.' && ascii_is_digit(at[1]))
		for (point = ++at; at < last && ascii_is_digit(*at); at++)
			digits = digits * 10 + (*at - '0');
	*value = (double)digits / powers_of_ten[point ? at - point : 0];
	return at;
}

bool number_parse_real_span(const char *text, size_t len, double *value)
{
	char *copy, *end;
	double parsed;
	bool valid;

	if (!len)
		return false;
	if (number_take_decimal(text, text + len, &parsed) == text + len) {
		*value = parsed;
		return true;
	}
	/* The tools never set LC_NUMERIC. strspn() keeps out "inf", "nan" and hexadecimal. */
	copy = xstrndup(text, len);
	parsed = strtod(copy, &end);
	valid = strspn(copy, "0123456789+-.eE") == len && !*end && isfinite(parsed);
	free(copy);
	if (valid)
		*value = parsed;
	return valid;
}

bool number_parse_real(const char *text, double *value)
{
	size_t len;

	if (!text)
		return false;
	text = text_skip_space(text);
	for (len = strlen(text); len && ascii_is_space(text[len - 1]); len--)
		;
	return number_parse_real_span(text, len, value);
}

/* The last comma or point is the decimal mark unless it repeats; the others group digits. */
static bool parse_with_separators(const char *text, double *value)
{
	char plain[LONGEST_SECONDS_TEXT + 1];
	const char *mark = NULL;
	size_t len = 0;

	for (const char *at = text; *at; at++)
		if (*at == ',' || *at == '.')
			mark = at;
	if (mark && strchr(text, *mark) != mark)
		mark = NULL;
	for (const char *at = text; *at; at++) {
		if (len == sizeof(plain))
			return false;
		if (at == mark)
			plain[len++] = '.';
		else if (!strchr(",.' \xC2\xA0\xE2\x80\xAF", *at)) /* With the no-break spaces. */
			plain[len++] = *at;
	}
	return number_parse_real_span(plain, len, value);
}

struct maybe_real number_parse_seconds(const char *text)
{
	double value = -1;

	if (text && !number_parse_real(text, &value) && !parse_with_separators(text, &value))
		value = -1;
	return value >= 0 ? known_real(fabs(value)) : (struct maybe_real){ 0 };
}

bool number_parse_bytes(const char *text, int64_t *bytes)
{
	static const char units[] = "kmgt";
	const char *unit;
	int64_t scale = 1;

	if (!number_take(&text, bytes))
		return false;
	unit = *text ? strchr(units, *text | 0x20) : NULL;
	if (unit) {
		scale <<= 10 * (unit - units + 1);
		text += text[1] == 'i' ? 2 : 1;
	}
	return (!*text || text_equals_nocase(text, "B")) &&
	       !__builtin_mul_overflow(*bytes, scale, bytes);
}

static void add_any_int(struct buf *out, int64_t value)
{
	char *sign = buf_reserve(out, sizeof("-9223372036854775808")), *at;
	uint64_t magnitude = value < 0 ? -(uint64_t)value : (uint64_t)value;
	size_t len = 1 + (value < 0);

	for (uint64_t rest = magnitude; rest >= 10; rest /= 10)
		len++;
	*sign = '-';
	at = sign + len;
	do
		*--at = (char)('0' + magnitude % 10);
	while (magnitude /= 10);
	buf_advance(out, len);
}

void number_add_int(struct buf *out, int64_t value)
{
	if (value >= 0 && value <= 9)
		buf_putc(out, (char)('0' + value));
	else
		add_any_int(out, value);
}

static void add_micros(struct buf *out, int64_t micros)
{
	uint32_t rest = (uint32_t)(micros % 1000000);
	char *point, *at;

	number_add_int(out, micros / 1000000);
	at = point = buf_reserve(out, sizeof(".999999"));
	*at++ = '.';
	do {
		*at++ = (char)('0' + rest / 100000);
		rest = rest % 100000 * 10;
	} while (rest);
	buf_advance(out, (size_t)(at - point));
}

void number_add_real(struct buf *out, double value)
{
	char text[32];

	/* Nearly every duration is a whole number of microseconds, and snprintf() is slow. */
	if (value >= 0 && value < 1e9 && number_from_micros(number_to_micros(value)) == value) {
		add_micros(out, number_to_micros(value));
		return;
	}
	for (int digits = EXACT_DIGITS; digits <= 17; digits++) {
		snprintf(text, sizeof(text), "%.*g", digits, value);
		if (strtod(text, NULL) == value)
			break;
	}
	buf_puts(out, text);
	if (!strpbrk(text, ".e"))
		buf_puts(out, ".0");
}

void number_add_grouped(struct buf *out, int64_t value)
{
	char digits[sizeof("-9223372036854775808")];
	int len = snprintf(digits, sizeof(digits), "%" PRId64, value);

	for (int i = 0; i < len; i++) {
		if (i && (len - i) % 3 == 0 && digits[i - 1] != '-')
			buf_putc(out, ',');
		buf_putc(out, digits[i]);
	}
}

void number_add_duration(struct buf *out, double seconds)
{
	int64_t whole = number_to_micros(seconds + 0.5) / 1000000;

	if (seconds < 0.9995)
		buf_printf(out, "%.0fms", seconds * 1000);
	else if (seconds < 59.95)
		buf_printf(out, "%.1fs", seconds);
	else if (whole < 3600)
		buf_printf(out, "%" PRId64 "m%02" PRId64 "s", whole / 60, whole % 60);
	else
		buf_printf(out, "%" PRId64 "h%02" PRId64 "m", whole / 3600, whole / 60 % 60);
}

void number_add_bytes(struct buf *out, int64_t bytes)
{
	static const char *const units[] = { "B", "KiB", "MiB", "GiB", "TiB" };
	double scaled = (double)bytes;
	size_t unit = 0;

	for (; scaled >= 1024 && unit + 1 < ARRAY_LEN(units); unit++)
		scaled /= 1024;
	buf_printf(out, "%.*f %s", scaled == (double)(int64_t)scaled ? 0 : 1, scaled, units[unit]);
}

int64_t number_to_micros(double seconds)
{
	if (!(seconds > 0))
		return 0;
	return seconds < 9e12 ? (int64_t)(seconds * 1e6 + 0.5) : INT64_MAX;
}

int64_t number_sum(int64_t a, int64_t b)
{
	int64_t sum;

	if (__builtin_add_overflow(a, b, &sum))
		return a < 0 ? INT64_MIN : INT64_MAX;
	return sum;
}
