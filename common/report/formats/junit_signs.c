#include "report/formats/junit_signs.h"

#include "report/format.h"

void junit_signs_take_header(struct junit_signs *signs, const struct xml_element *element)
{
	signs->is_vitest |= !element->depth && vitest_format.wrote_junit(element);
	signs->is_untimed = text_equals(xml_attr(element, "time"), "0");
	signs->is_bats = text_ends_with(xml_attr(element, "name"), ".bats");
}

/* Bats writes a test whose shell was killed as passed, and warns in the output of the last. */
static void end_line(struct junit_signs *signs)
{
	const char *at;
	int64_t executed, expected;

	signs->line[signs->line_len] = '\0';
	signs->line_len = 0;
	at = text_after(signs->line, "bats warning: Executed ");
	if (at && number_take(&at, &executed) && (at = text_after(at, " instead of expected ")) &&
	    number_take(&at, &expected)) {
		signs->executed = executed;
		signs->expected = expected;
	}
}

void junit_signs_take_text(struct junit_signs *signs, const char *data, size_t len)
{
	for (size_t i = 0; signs->is_bats && i < len; i++) {
		if (data[i] == '\n')
			end_line(signs);
		else if (signs->line_len < sizeof(signs->line) - 1 &&
			 (signs->line_len || !ascii_is_space(data[i])))
			signs->line[signs->line_len++] = data[i];
	}
}

void junit_signs_take_case(struct junit_signs *signs, const struct case_record *record)
{
	if (signs->is_bats)
		end_line(signs);
	signs->untimed_passes += record->status == CASE_PASSED && record->seconds.known &&
				 record->seconds.value == 0;
}

/* Vitest times a file when it ends, and writes the tests of one whose worker died as passed. */
void junit_signs_check(const struct junit_signs *signs, const char *suite, struct report *report)
{
	if (signs->is_vitest && signs->is_untimed && signs->untimed_passes)
		report_unfinished(report, "Vitest never ended %s; its worker may have died",
				  text_or(suite, "a file"));
	if (signs->executed < signs->expected)
		report_unfinished(report, "Bats ran %lld of %lld tests", (long long)signs->executed,
				  (long long)signs->expected);
}
