#include "report/formats/go_output.h"

#include "base/text.h"
#include "parse/file_head.h"

bool go_output_is_framing(const char *line)
{
	static const char *const openings[] = {
		"=== RUN ",   "=== PAUSE ", "=== CONT ",  "=== NAME ",	 "=== ATTR ",
		"--- PASS: ", "--- FAIL: ", "--- SKIP: ", "--- BENCH: ", "FAIL\t",
	};

	line = text_skip_space(line);
	for (size_t i = 0; i < ARRAY_LEN(openings); i++)
		if (text_starts_with(line, openings[i]))
			return true;
	return text_equals(line, "FAIL\n");
}

bool go_output_is_silent(const char *output)
{
	for (const char *at = output; at && *(at = text_skip_space(at));
	     at = file_head_next_line(at))
		if (!go_output_is_framing(at))
			return false;
	return true;
}

bool go_output_shows_panic(const char *output)
{
	return (text_starts_with(output, "panic: ") || text_contains(output, "\npanic: ")) &&
	       text_contains(output, "\ntesting.tRunner.func1");
}
