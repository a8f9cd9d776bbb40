/* The block scanner, at every length and place where it changes its way of reading. */
#include "base/scan.h"

#include "base/alloc.h"
#include "unit.h"

#define LONGEST 70

SCAN_DEFINE(find_unusual, (c == '"') | (c < ' '))

TEST(finds_the_first_unusual_byte_and_reads_no_other)
{
	for (size_t len = 0; len <= LONGEST; len++) {
		/* On the heap and of the exact size, so that ASan sees a read past either end. */
		char *text = xmalloc(len);

		for (size_t place = 0; place <= len; place++) {
			memset(text, 'a', len);
			if (place < len) {
				text[len - 1] = '"';
				text[place] = (char)0xC3;
			}
			assert_int_equal(find_unusual(text, text + len) - text, place);
			if (place + 1 < len)
				text[len - 1] = 'a';
			assert_int_equal(find_unusual(text, text + len) - text, place);
		}
		free(text);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(finds_the_first_unusual_byte_and_reads_no_other),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
