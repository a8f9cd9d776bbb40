/*
 * Any message and trace give a signature or none, a masked line shows no number, any skip gives
 * counts, and a trace loses nothing by being folded.
 */
#include "checkout/error_lines.h"
#include "checkout/trace_parts.h"
#include "fuzz.h"
#include "judge/reenable.h"
#include "verdict/masking.h"
#include "verdict/signature.h"

/* 0 is left alone, as "0x" opens an address. */
static void change_digits(char *text)
{
	for (; *text; text++)
		if (*text >= '1' && *text <= '9')
			*text = '7';
}

static void take_apart(const char *trace)
{
	struct trace_parts parts = { 0 };
	struct buf text = BUF_INIT;
	size_t len = 0;

	trace_parts_split(&parts, trace);
	for (size_t i = 0; i < parts.count; i++)
		len += parts.items[i].len;
	FUZZ_REQUIRE(len == strlen(trace));
	trace_add_folded(&text, trace, NULL);
	error_lines_pick(&text, trace);
	FUZZ_REQUIRE(text.len <= len);
	free(parts.items);
	buf_release(&text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct buf text = BUF_INIT, first = BUF_INIT, second = BUF_INIT;
	struct test_record test = { .name = "test_a[x]" };
	struct tries tries;

	/* The message ends at the first NUL, and the trace follows it. */
	buf_add(&text, data, size);
	buf_add(&text, "\0", 2);
	test.message = text.data;
	test.details = text.data + strlen(text.data) + 1;
	reenable_read_skip(test.message, &tries);
	FUZZ_REQUIRE(tries.green >= 0 && tries.red >= 0);

	take_apart(test.details);
	signature_make(&first, &test);
	FUZZ_REQUIRE(!first.len || signature_is_token(first.data));

	buf_clear(&first);
	masking_add_line(&first, test.message, test.name);
	change_digits(text.data);
	masking_add_line(&second, test.message, test.name);
	FUZZ_REQUIRE(!strcmp(buf_text(&first), buf_text(&second)));
	buf_release(&text);
	buf_release(&first);
	buf_release(&second);
	return 0;
}
