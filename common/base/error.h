/* What went wrong, in words for the user: the thing, the cause and, where known, the remedy. */
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

#include "base/alloc.h"

struct error {
	char message[1024];
};

#define ERROR_INIT \
	{          \
		"" \
	}

PRINTF_LIKE(2, 3) void error_format(struct error *err, const char *format, ...);
PRINTF_LIKE(2, 3) void error_format_errno(struct error *err, const char *format, ...);

static inline int error_result(void)
{
	return -1;
}

/*
 * Both fill err and give -1, for `return error_set(...)`; they are macros so that compilers see
 * the -1. The arguments may include err->message. error_errno() adds ": " and the text of errno,
 * which it preserves.
 */
#define error_set(...) (error_format(__VA_ARGS__), error_result())
#define error_errno(...) (error_format_errno(__VA_ARGS__), error_result())

#endif
