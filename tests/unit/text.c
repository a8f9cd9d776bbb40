#include "base/text.h"

#include "base/utf8.h"
#include "parse/source.h"
#include "unit.h"

TEST(utf8_is_strict)
{
	static const char *const invalid[] = { "\xC0\x80",	   "\xE0\x9F\xBF", "\xED\xA0\x80",
					       "\xF4\x90\x80\x80", "\xE2\x82",	   "\x80" };
	char bytes[UTF8_MAX_BYTES];

	for (size_t i = 0; i < ARRAY_LEN(invalid); i++)
		assert_false(utf8_is_valid(invalid[i]));
	for (uint32_t code = 0, again; code <= UTF8_MAX_CODE; code++) {
		size_t len = utf16_is_surrogate(code) ? 0 : utf8_encode(bytes, code);

		assert_true(!len ||
			    (utf8_decode(bytes, bytes + len, &again) == len && again == code));
	}
}

TEST(a_text_in_pieces_is_shortened_as_the_whole_is)
{
	struct buf whole = BUF_INIT, pieces = BUF_INIT;

	for (int i = 0; i < 5000; i++)
		buf_printf(&whole, "%dé€", i);
	for (size_t at = 0; at < whole.len; at += 37) {
		text_add_bounded(&pieces, whole.data + at, MIN(37, whole.len - at), 100);
		assert_true(pieces.len <= 204);
	}
	text_shorten(&whole, 100);
	text_shorten(&pieces, 100);
	assert_string_equal(pieces.data, whole.data);
	assert_true(whole.len <= 100 && utf8_is_valid(whole.data));
	assert_true(text_starts_with(whole.data, "0é€1") && text_ends_with(whole.data, "4999é€"));
	buf_release(&whole);
	buf_release(&pieces);
}

TEST(inert_text_gives_no_orders)
{
	ASSERT_ADDS(": :error::a::b", text_add_inert, "::error::a::b");
	ASSERT_ADDS("\xC2\xA0 : :stop", text_add_inert, "\xC2\xA0\t::stop");
	ASSERT_ADDS("x ### [group]", text_add_inert, "x ###[group]");
	ASSERT_ADDS("␛[2J␊␍���", text_add_inert, "\033[2J\n\r\xC2\x9B\xFF\xE2\x80\xA8");
	ASSERT_ADDS("  a\n  : :b\n", text_add_indented, "a\r\n::b", "  ");
}

TEST(text_is_fitted_by_columns)
{
	assert_int_equal(text_width("e\xCC\x81测😀"), 5);
	ASSERT_ADDS("abcd", text_add_fitted, "abcd\nmore", 4);
	ASSERT_ADDS("测…", text_add_fitted, "测试测", 4);
}

TEST(a_source_gives_lines_across_its_pieces)
{
	struct buf text = BUF_INIT;
	struct source_line line;
	struct source *source;
	struct error err;

	buf_puts(&text, UTF8_BOM);
	for (int i = 0; i < 50000; i++)
		buf_puts(&text, "€😀\r\n");
	buf_puts(&text, "last\xE2");
	source = source_from_memory(text.data, text.len);
	while (source_line(source, &line, &err) > 0 && line.ended)
		assert_string_equal(line.text, "€😀");
	assert_string_equal(line.text, "lastâ");
	assert_int_equal(line.number, 50001);
	assert_int_equal(source_line(source, &line, &err), 0);
	source_free(source);
	buf_release(&text);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(utf8_is_strict),
		cmocka_unit_test(a_text_in_pieces_is_shortened_as_the_whole_is),
		cmocka_unit_test(inert_text_gives_no_orders),
		cmocka_unit_test(text_is_fitted_by_columns),
		cmocka_unit_test(a_source_gives_lines_across_its_pieces),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
