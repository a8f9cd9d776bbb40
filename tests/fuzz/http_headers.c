/* The headers of a reply, a line at a time, and the values that are parsed out of them. */
#include "base/text.h"
#include "fuzz.h"
#include "remote/headers.h"
#include "remote/retry.h"

static void check_values(const struct headers *headers)
{
	struct buf next = BUF_INIT, name = BUF_INIT;

	if (headers_add_next_link(headers, &next))
		FUZZ_REQUIRE(headers_get(headers, "LINK") && !text_contains(next.data, ">"));
	else
		FUZZ_REQUIRE(!next.len);
	FUZZ_REQUIRE(headers_add_file_name(headers, &name) == (name.len > 0));
	FUZZ_REQUIRE(strcspn(buf_text(&name), "/\\") == name.len);
	buf_release(&next);
	buf_release(&name);
}

/* Whatever time a server names, the pause is neither skipped nor negative. */
static void check_pauses(const struct headers *headers)
{
	static const struct retry_options options = RETRY_OPTIONS_INIT;
	struct retry retry = { .policy = retry_policy_new(&options) };
	int64_t reset;

	if (retry_heed_retry_after(&retry, headers))
		FUZZ_REQUIRE(retry.pause_ms > 0);
	if (number_parse_int(headers_get(headers, "x-ratelimit-reset"), &reset)) {
		retry_pause_until(&retry, headers, reset);
		FUZZ_REQUIRE(retry.pause_ms > 0);
	}
	retry_policy_free(retry.policy);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct headers headers = { 0 };

	for (size_t len; size; data += len, size -= len) {
		const uint8_t *end = memchr(data, '\n', size);

		len = end ? (size_t)(end - data) + 1 : size;
		headers_add_line(&headers, (const char *)data, len);
	}
	check_values(&headers);
	check_pauses(&headers);
	buf_release(&headers.lines);
	return 0;
}
