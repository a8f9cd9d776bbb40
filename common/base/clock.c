#include "base/clock.h"

#include <errno.h>
#include <time.h>

#include "base/text.h"

int64_t clock_monotonic_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

void clock_sleep_ms(int64_t ms)
{
	struct timespec left = { .tv_sec = (time_t)(ms / 1000), .tv_nsec = ms % 1000 * 1000000 };

	while (ms > 0 && nanosleep(&left, &left) < 0 && errno == EINTR)
		;
}

/* Takes one of the separators, if any are given, and then exactly width digits up to most. */
static bool take_field(const char **text, const char *separators, int width, int most, int *value)
{
	const char *at = *text;

	if (*separators && (!*at || !strchr(separators, *at++)))
		return false;
	for (*value = 0; width--; at++) {
		if (!ascii_is_digit(*at))
			return false;
		*value = *value * 10 + (*at - '0');
	}
	*text = at;
	return *value <= most;
}

static bool parse_zone(const char *text, int *offset_seconds)
{
	int sign = *text == '-' ? -1 : 1;
	int hours = 0, minutes = 0;

	if (*text && !text_equals(text, "Z") &&
	    !(take_field(&text, "+-", 2, 23, &hours) &&
	      take_field(&text, *text == ':' ? ":" : "", 2, 59, &minutes) && !*text))
		return false;
	*offset_seconds = sign * (hours * 60 + minutes) * 60;
	return true;
}

bool clock_parse(const char *text, int64_t *seconds)
{
	struct tm when = { 0 };
	int year, month, offset;
	time_t utc;

	if (!text || !take_field(&text, "", 4, 9999, &year) ||
	    !take_field(&text, "-", 2, 12, &month) || !take_field(&text, "-", 2, 31, &when.tm_mday))
		return false;
	if (*text && !(take_field(&text, "T ", 2, 23, &when.tm_hour) &&
		       take_field(&text, ":", 2, 59, &when.tm_min) &&
		       take_field(&text, ":", 2, 59, &when.tm_sec)))
		return false;
	if (*text == '.')
		text += 1 + strspn(text + 1, "0123456789");
	if (!parse_zone(text, &offset))
		return false;
	when.tm_year = year - 1900;
	when.tm_mon = month - 1;
	utc = timegm(&when);
	*seconds = (int64_t)utc - offset;
	/* timegm() carries a day that does not exist into another month. */
	return when.tm_mon == month - 1;
}

void clock_add(struct buf *out, int64_t seconds)
{
	const size_t room = 64;
	time_t utc = (time_t)seconds;
	struct tm when;

	if (gmtime_r(&utc, &when))
		buf_advance(out,
			    strftime(buf_reserve(out, room), room, "%Y-%m-%dT%H:%M:%SZ", &when));
}

void clock_add_date(struct buf *out, int64_t seconds)
{
	size_t start = out->len;

	clock_add(out, seconds);
	buf_truncate(out, start + strcspn(buf_text(out) + start, "T"));
}
