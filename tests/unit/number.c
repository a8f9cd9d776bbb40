#include "base/number.h"

#include "base/clock.h"
#include "unit.h"

TEST(whole_numbers_are_taken_whole_or_not_at_all)
{
	static const char *const refused[] = { "",  "-", "1x", "1.0", "1 2", "9223372036854775808",
					       NULL };
	int64_t value = 0;

	assert_true(number_parse_int(" -42\n", &value) && value == -42);
	assert_true(number_parse_int("+9223372036854775807", &value) && value == INT64_MAX);
	for (size_t i = 0; i < ARRAY_LEN(refused); i++)
		assert_false(number_parse_int(refused[i], &value));
}

TEST(reals_round_as_strtod_does)
{
	static const char *const texts[] = { "0.1",
					     "123456.78901234",
					     "1.7e-05",
					     "-2.5",
					     "0.000000000000001",
					     "9007199254740993",
					     "4.9e-324",
					     "12.",
					     ".5",
					     "12345678901234.5" };
	static const char *const refused[] = { "", ".", "inf", "nan", "0x10", "1e999", "1.2.3" };
	double value;

	for (size_t i = 0; i < ARRAY_LEN(texts); i++)
		assert_true(number_parse_real(texts[i], &value) && value == strtod(texts[i], NULL));
	for (size_t i = 0; i < ARRAY_LEN(refused); i++)
		assert_false(number_parse_real(refused[i], &value));
}

TEST(seconds_take_either_separator)
{
	assert_true(number_parse_seconds("1,234").value == 1.234);
	assert_true(number_parse_seconds("1,234,567").value == 1234567);
	assert_true(number_parse_seconds("1'234.5").value == 1234.5);
	assert_true(number_parse_seconds("1\u00A0234,5").value == 1234.5);
	assert_false(number_parse_seconds("-0,5").known);
	assert_false(number_parse_seconds(NULL).known);
}

TEST(sizes_are_powers_of_1024)
{
	int64_t bytes;

	assert_true(number_parse_bytes("7", &bytes) && bytes == 7);
	assert_true(number_parse_bytes("2k", &bytes) && bytes == 2048);
	assert_true(number_parse_bytes("3GiB", &bytes) && bytes == (int64_t)3 << 30);
	assert_false(number_parse_bytes("1.5G", &bytes));
	assert_false(number_parse_bytes("99999999999T", &bytes));
}

TEST(numbers_are_written_for_machines)
{
	ASSERT_ADDS("-9223372036854775808", number_add_int, INT64_MIN);
	ASSERT_ADDS("-1", number_add_int, -1);
	ASSERT_ADDS("9", number_add_int, 9);
	ASSERT_ADDS("10", number_add_int, 10);
	ASSERT_ADDS("0.0", number_add_real, 0);
	ASSERT_ADDS("12.000001", number_add_real, 12.000001);
	ASSERT_ADDS("0.30000000000000004", number_add_real, 0.1 + 0.2);
	ASSERT_ADDS("-3.0", number_add_real, -3);
	ASSERT_ADDS("1e+100", number_add_real, 1e100);
}

TEST(numbers_are_written_for_people)
{
	ASSERT_ADDS("999", number_add_grouped, 999);
	ASSERT_ADDS("-123,456", number_add_grouped, -123456);
	ASSERT_ADDS("850ms", number_add_duration, 0.85);
	ASSERT_ADDS("1.0s", number_add_duration, 0.9999);
	ASSERT_ADDS("1m00s", number_add_duration, 59.99);
	ASSERT_ADDS("2h03m", number_add_duration, 7380);
	ASSERT_ADDS("1023 B", number_add_bytes, 1023);
	ASSERT_ADDS("1.5 MiB", number_add_bytes, 3 << 19);
}

TEST(sums_saturate)
{
	assert_true(number_sum(INT64_MAX, 1) == INT64_MAX);
	assert_true(number_sum(INT64_MIN, -1) == INT64_MIN);
	assert_true(number_to_micros(1e300) == INT64_MAX);
	assert_true(number_to_micros(-1) == 0);
}

TEST(times_are_read_in_any_zone_and_written_in_utc)
{
	static const char *const same[] = { "2024-02-29T23:59:22Z", "2024-02-29T23:59:22.999",
					    "2024-03-01T08:59:22+09:00" };
	static const char *const refused[] = { "2024-13-01", "2023-02-29", "2024-1-1", "today",
					       NULL };
	int64_t seconds;

	for (size_t i = 0; i < ARRAY_LEN(same); i++)
		assert_true(clock_parse(same[i], &seconds) && seconds == 1709251162);
	ASSERT_ADDS("2024-02-29T23:59:22Z", clock_add, 1709251162);
	assert_true(clock_parse("1970-01-02", &seconds) && seconds == 86400);
	for (size_t i = 0; i < ARRAY_LEN(refused); i++)
		assert_false(clock_parse(refused[i], &seconds));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(whole_numbers_are_taken_whole_or_not_at_all),
		cmocka_unit_test(reals_round_as_strtod_does),
		cmocka_unit_test(seconds_take_either_separator),
		cmocka_unit_test(sizes_are_powers_of_1024),
		cmocka_unit_test(numbers_are_written_for_machines),
		cmocka_unit_test(numbers_are_written_for_people),
		cmocka_unit_test(sums_saturate),
		cmocka_unit_test(times_are_read_in_any_zone_and_written_in_utc),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
