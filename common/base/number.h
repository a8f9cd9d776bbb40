/* Numbers to and from text, whatever the locale. */
#ifndef BASE_NUMBER_H
#define BASE_NUMBER_H

#include <stdbool.h>
#include <stdint.h>

#include "base/buf.h"

/* Values for which zero means something. All zeros is unknown. */
struct maybe_int {
	bool known;
	int64_t value;
};

struct maybe_real {
	bool known;
	double value;
};

static inline struct maybe_int known_int(int64_t value)
{
	return (struct maybe_int){ true, value };
}

static inline struct maybe_real known_real(double value)
{
	return (struct maybe_real){ true, value };
}

/* Takes the digits at *text and moves past them. False, and no move, if none or too many. */
bool number_take(const char **text, int64_t *value);

/* The whole of text, which may be NULL, as a number with an optional sign and spaces around it. */
bool number_parse_int(const char *text, int64_t *value);

/* The same for a finite decimal number such as 0.25 or 1.7e-05. */
bool number_parse_real(const char *text, double *value);

/* The same for the len bytes at text, with no spaces. */
bool number_parse_real_span(const char *text, size_t len, double *value);

/* Reads as much as is plainly "12" or "0.25", but at most 15 bytes, and gives where it stopped. */
const char *number_take_decimal(const char *text, const char *end, double *value);

/*
 * A duration in seconds as reports write it: "1,234.56", "1.234,56", "0,288", "1.7e-05". A lone
 * comma is a decimal mark. Unknown if text is NULL, unreadable or negative.
 */
struct maybe_real number_parse_seconds(const char *text);

/* A size with an optional K, M, G or T, in powers of 1024. */
bool number_parse_bytes(const char *text, int64_t *bytes);

void number_add_int(struct buf *out, int64_t value);

/* A finite value in as few digits as read back exactly, always with a point or an exponent. */
void number_add_real(struct buf *out, double value);

/* For people: "1,234,567"; "850ms", "12.3s", "4m05s", "2h03m"; "1.5 MiB". */
void number_add_grouped(struct buf *out, int64_t value);
void number_add_duration(struct buf *out, double seconds);
void number_add_bytes(struct buf *out, int64_t bytes);

/* Sums kept in whole microseconds do not depend on the order of their terms. Both saturate. */
int64_t number_to_micros(double seconds);
int64_t number_sum(int64_t a, int64_t b);

static inline double number_from_micros(int64_t micros)
{
	return (double)micros / 1e6;
}

#endif
