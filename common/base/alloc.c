#include "base/alloc.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/buf.h"
#include "base/diag.h"
#include "base/os.h"
#include "base/status.h"

#define KEPT_FREE_BYTES (4 * 1024 * 1024)

/*
 * Left to itself, glibc hands each file's buffers back to the kernel and faults them in again for
 * the next, which is a sixth of merge-junit's time.
 */
__attribute__((constructor)) static void keep_freed_memory(void)
{
#ifdef __GLIBC__
	mallopt(M_TRIM_THRESHOLD, KEPT_FREE_BYTES);
	mallopt(M_MMAP_THRESHOLD, KEPT_FREE_BYTES / 2);
#endif
}

_Noreturn void out_of_memory(void)
{
	/* Not diag_print(), which allocates. */
	fprintf(stderr, "%s: error: out of memory\n", diag_tool());
	_exit(STATUS_INCOMPLETE);
}

static void *checked(void *memory)
{
	if (!memory)
		out_of_memory();
	return memory;
}

void *xmalloc(size_t bytes)
{
	return checked(malloc(bytes ? bytes : 1));
}

void *xcalloc(size_t count, size_t size)
{
	return checked(calloc(count ? count : 1, size ? size : 1));
}

void *xreallocarray(void *old, size_t count, size_t size)
{
	size_t bytes;

	if (__builtin_mul_overflow(count, size, &bytes))
		out_of_memory();
	return checked(realloc(old, bytes ? bytes : 1));
}

char *xstrdup(const char *text)
{
	return text ? xstrndup(text, strlen(text)) : NULL;
}

char *xstrndup(const char *text, size_t len)
{
	char *copy = xmalloc(len + 1);

	memcpy(copy, text, len);
	copy[len] = '\0';
	return copy;
}

char *xasprintf(const char *format, ...)
{
	struct buf text = BUF_INIT;
	va_list args;

	va_start(args, format);
	buf_vprintf(&text, format, args);
	va_end(args);
	return buf_detach(&text);
}

void sort_array(void *items, size_t count, size_t size, int (*compare)(const void *, const void *))
{
	if (count > 1)
		qsort(items, count, size, compare);
}

void *vector_extend(void *items, size_t count, size_t *room, size_t size)
{
	if (count == *room) {
		*room = count + count / 2 + 4;
		items = xreallocarray(items, *room, size);
	}
	memset((char *)items + count * size, 0, size);
	return items;
}
