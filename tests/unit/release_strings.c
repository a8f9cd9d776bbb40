/* The static release's string functions agree with this system's, and stay within their pages. */
#include <sys/mman.h>
#include <unistd.h>

#include "unit.h"

/* NOLINTNEXTLINE(bugprone-suspicious-include): it is no part of the library. */
#include "../../scripts/release/strings.c"

#define MAX_LEN 40

/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's name. */
void *__real_memcpy(void *to, const void *from, size_t len)
{
	return memcpy(to, from, len);
}

/* The end of a page, beyond which nothing can be read. */
static char *new_edge(void)
{
	size_t page = (size_t)sysconf(_SC_PAGESIZE);
	char *pages =
		mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	assert_int_equal(mprotect(pages + page, page, PROT_NONE), 0);
	return pages + page;
}

static int sign(int order)
{
	return (order > 0) - (order < 0);
}

static void check(const char *left, const char *right, size_t len)
{
	assert_int_equal(__wrap_strlen(right), strlen(right));
	assert_int_equal(sign(__wrap_strcmp(left, right)), sign(strcmp(left, right)));
	assert_int_equal(sign(__wrap_strcmp(right, left)), sign(strcmp(right, left)));
	assert_ptr_equal(__wrap_strchr(right, 0xE9), strchr(right, 0xE9));
	assert_ptr_equal(__wrap_strchr(right, 0), strchr(right, 0));
	for (size_t part = 0; part <= len + 1; part++) {
		assert_int_equal(sign(__wrap_memcmp(left, right, part)),
				 sign(memcmp(left, right, part)));
		assert_int_equal(sign(__wrap_strncmp(left, right, part)),
				 sign(strncmp(left, right, part)));
		assert_ptr_equal(__wrap_memchr(right, 0xE9, part), memchr(right, 0xE9, part));
	}
}

static void strings_that_differ_at_each_place(void **state)
{
	char *left_edge = new_edge(), *right_edge = new_edge();

	(void)state;
	for (size_t len = 0; len <= MAX_LEN; len++) {
		for (size_t gap = 0; gap <= 20; gap += 5) {
			char *left = left_edge - len - 1 - gap, *right = right_edge - len - 1;

			memset(left, 'a', len + 1 + gap);
			left[len] = '\0';
			for (size_t at = 0; at < 2 * len; at++) {
				__wrap_memcpy(right, left, len + 1);
				check(left, right, len);
				right[at / 2] = at % 2 ? '\xE9' : '\0';
				check(left, right, len);
				check(right, left, len);
			}
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(strings_that_differ_at_each_place) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
