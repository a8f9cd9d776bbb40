/* A source, where one piece of its bytes ends and the next begins. */
#include "parse/source.h"

#include "unit.h"

/* Reads opening, filler and bytes, for each place of bytes around the end of the first piece. */
static void assert_reads(const char *opening, const char *kept, const char *bytes, const char *text)
{
	struct buf given = BUF_INIT, expected = BUF_INIT, got = BUF_INIT;
	struct error err;

	for (size_t before = 0; before <= strlen(bytes); before++) {
		size_t filler = SOURCE_HEAD_BYTES - strlen(opening) - before;
		struct source *source;

		buf_set(&given, opening);
		buf_repeat(&given, 'a', filler);
		buf_puts(&given, bytes);
		buf_set(&expected, kept);
		buf_repeat(&expected, 'a', filler);
		buf_puts(&expected, text);
		buf_clear(&got);
		source = source_from_memory(given.data, given.len);
		assert_int_equal(source_read_all(source, SIZE_MAX, &got, &err), 0);
		assert_string_equal(got.data, expected.data);
		source_free(source);
	}
	buf_release(&given);
	buf_release(&expected);
	buf_release(&got);
}

TEST(a_character_is_kept_whole)
{
	assert_reads("", "", "é✓😀z", "é✓😀z");
	assert_reads("\xEF\xBB\xBF", "", "é✓😀z", "é✓😀z");
}

TEST(what_is_no_text_is_replaced)
{
	assert_reads("", "", "\x1Bé\xEF\xBF\xBFz\xE9z\xE2\x9C", "␛é\uFFFDzézâœ");
	assert_reads("\x1B", "␛", "✓\x1B✓", "✓␛✓");
}

TEST(a_declared_encoding_holds_in_every_piece)
{
	static const char latin[] = "<?xml version='1.0' encoding='ISO-8859-1'?>";
	static const char japanese[] = "<?xml version='1.0' encoding='Shift_JIS'?>";

	assert_reads(latin, latin, "\xC3\xA9z", "Ã©z");
	assert_reads(japanese, japanese, "\x82\xA0\x82\xA2z", "あいz");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_character_is_kept_whole),
		cmocka_unit_test(what_is_no_text_is_replaced),
		cmocka_unit_test(a_declared_encoding_holds_in_every_piece),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
