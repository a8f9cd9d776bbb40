/*
 * Linked into the static release with --wrap, in place of musl's string functions. Those compare a
 * byte at a time, and copy with a string instruction that is slow to start, while nearly all of our
 * strings are a name or a number.
 */
#include "base/scan.h"

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names. */
void *__real_memcpy(void *to, const void *from, size_t len);
void *__wrap_memcpy(void *to, const void *from, size_t len);
void *__wrap_memchr(const void *data, int wanted, size_t len);
int __wrap_memcmp(const void *left, const void *right, size_t len);
size_t __wrap_strlen(const char *text);
char *__wrap_strchr(const char *text, int wanted);
int __wrap_strcmp(const char *left, const char *right);
int __wrap_strncmp(const char *left, const char *right, size_t len);

#define SMALLEST_PAGE_BYTES 4096
#define SHORT_BYTES 256

/* Copies the first and the last size bytes, which may overlap. */
#define COPY_ENDS(size)                   \
	(__builtin_memcpy(out, in, size), \
	 __builtin_memcpy(out + len - (size), in + len - (size), size))

void *__wrap_memcpy(void *to, const void *from, size_t len)
{
	const char *in = from;
	char *out = to;

	if (len > SHORT_BYTES)
		return __real_memcpy(to, from, len);
	if (len >= 16) {
		for (size_t at = 16; at + 16 < len; at += 16)
			__builtin_memcpy(out + at, in + at, 16);
		COPY_ENDS(16);
	} else if (len >= 8) {
		COPY_ENDS(8);
	} else if (len >= 4) {
		COPY_ENDS(4);
	} else if (len) {
		out[len / 2] = in[len / 2];
		COPY_ENDS(1);
	}
	return to;
}

/* A block may reach past the end of a string, but not into the next page. */
static inline int fits(const char *at)
{
	return (uintptr_t)at % SMALLEST_PAGE_BYTES <= SMALLEST_PAGE_BYTES - SCAN_BLOCK_BYTES;
}

static inline scan_block load(const char *at)
{
	scan_block block;

	__builtin_memcpy(&block, at, sizeof(block));
	return block;
}

/* The place of the first byte that is one or the other; len or more if there is none before that.
 */
static inline size_t find(const char *text, signed char one, signed char other, size_t len)
{
	size_t at = 0;

	while (at < len) {
		if (fits(text + at)) {
			scan_block block = load(text + at);
			ptrdiff_t lane =
				scan_first((scan_block)((block == one) | (block == other)));

			if (lane < SCAN_BLOCK_BYTES)
				return at + (size_t)lane;
			at += SCAN_BLOCK_BYTES;
		} else if ((signed char)text[at] == one || (signed char)text[at] == other) {
			break;
		} else {
			at++;
		}
	}
	return at;
}

/* ends is all ones if a NUL ends the comparison, else 0. */
static inline int compare(const char *left, const char *right, size_t len, signed char ends)
{
	size_t at = 0;

	while (at < len) {
		if (fits(left + at) && fits(right + at)) {
			scan_block block = load(left + at);
			ptrdiff_t lane = scan_first(
				(scan_block)((block != load(right + at)) | ((block == 0) & ends)));

			if (lane < SCAN_BLOCK_BYTES) {
				at += (size_t)lane;
				break;
			}
			at += SCAN_BLOCK_BYTES;
		} else if (left[at] != right[at] || (ends && !left[at])) {
			break;
		} else {
			at++;
		}
	}
	return at < len ? (unsigned char)left[at] - (unsigned char)right[at] : 0;
}

void *__wrap_memchr(const void *data, int wanted, size_t len)
{
	size_t at = find(data, (signed char)wanted, (signed char)wanted, len);

	return at < len ? (char *)data + at : NULL;
}

int __wrap_memcmp(const void *left, const void *right, size_t len)
{
	return compare(left, right, len, 0);
}

size_t __wrap_strlen(const char *text)
{
	return find(text, 0, 0, SIZE_MAX);
}

char *__wrap_strchr(const char *text, int wanted)
{
	text += find(text, (signed char)wanted, 0, SIZE_MAX);
	return *text == (char)wanted ? (char *)text : NULL;
}

int __wrap_strcmp(const char *left, const char *right)
{
	return compare(left, right, SIZE_MAX, -1);
}

int __wrap_strncmp(const char *left, const char *right, size_t len)
{
	return compare(left, right, len, -1);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
