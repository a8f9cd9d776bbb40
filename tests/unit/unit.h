/* cmocka, with the headers that it needs first. */
#ifndef TESTS_UNIT_H
#define TESTS_UNIT_H

/* clang-format off */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
/* clang-format on */

#include "base/buf.h"

#define TEST(name) static void name(void **state __attribute__((unused)))

/* Calls function with an empty buffer and the other arguments, and checks what it leaves there. */
#define ASSERT_ADDS(expected, function, ...)                     \
	do {                                                     \
		struct buf added = BUF_INIT;                     \
                                                                 \
		function(&added, __VA_ARGS__);                   \
		assert_string_equal(buf_text(&added), expected); \
		buf_release(&added);                             \
	} while (0)

#endif
