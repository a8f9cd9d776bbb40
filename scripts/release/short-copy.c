/*
 * Linked into the static release with --wrap=memcpy. musl's memcpy() for x86-64 is a string
 * instruction, which is slow to start, and nearly all of our copies are a name or a number.
 */
#include <stddef.h>

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names. */
void *__real_memcpy(void *to, const void *from, size_t len);
void *__wrap_memcpy(void *to, const void *from, size_t len);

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
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
