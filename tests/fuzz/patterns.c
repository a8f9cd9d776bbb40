/* A pattern finds in any output, fed in any two pieces, what a plain search finds. */
#include "base/alloc.h"
#include "fuzz.h"
#include "process/pattern.h"

static bool matches(const char *expression, const char *text, size_t size)
{
	size_t first = size ? (unsigned char)*text % size : 0;
	struct patterns patterns = { 0 };
	struct error err;
	bool found;

	FUZZ_REQUIRE(patterns_add(&patterns, expression, &err) == 0);
	patterns_feed(&patterns, text, first);
	patterns_feed(&patterns, text + first, size - first);
	found = patterns_finish(&patterns) != NULL;
	patterns_release(&patterns);
	return found;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const char *text = (const char *)data;
	const char *word = memmem(text, size, "OK", 2);
	bool starts_a_line = word == text || memmem(text, size, "\nOK", 3);

	FUZZ_REQUIRE(matches("OK", text, size) == (word != NULL));
	FUZZ_REQUIRE(matches("^OK", text, size) == starts_a_line);
	FUZZ_REQUIRE(matches("OK.*!", text, size) ==
		     (word && memchr(word, '!', size - (size_t)(word - text))));
	return 0;
}
