/* Any text as a URL, as the address of a run, and as a place in S3 with placeholders. */
#include "fuzz.h"
#include "remote/github_run.h"
#include "remote/placeholders.h"
#include "remote/s3/address.h"
#include "remote/url.h"

static void check_encoding(const char *text)
{
	struct buf encoded = BUF_INIT, decoded = BUF_INIT;

	url_add_encoded_path(&encoded, text);
	FUZZ_REQUIRE(!strpbrk(buf_text(&encoded), " +?#&=\r\n"));
	url_add_decoded(&decoded, buf_text(&encoded), encoded.len, true);
	FUZZ_REQUIRE(text_equals(buf_text(&decoded), text));
	buf_clear(&decoded);
	url_add_decoded(&decoded, text, strlen(text), false);
	FUZZ_REQUIRE(strlen(buf_text(&decoded)) == decoded.len);
	buf_release(&encoded);
	buf_release(&decoded);
}

/* This decides who gets the token. */
static void check_origin(const char *url)
{
	char *host = url_host(url);

	if (url_same_origin(url, "https://api.example"))
		FUZZ_REQUIRE(url_is_https(url) && (text_equals_nocase(host, "api.example") ||
						   text_equals_nocase(host, "api.example:443")));
	free(host);
}

static void check_run_url(const char *url)
{
	struct arena memory = { 0 };
	struct origin run = { 0 };

	if (github_parse_run_url(url, &run, &memory)) {
		FUZZ_REQUIRE(run.run_id > 0 && run.attempt <= GITHUB_MAX_ATTEMPTS);
		FUZZ_REQUIRE(!strpbrk(run.repo, " ?#%\\") && !text_starts_with(run.repo, "../"));
	}
	arena_release(&memory);
}

static void check_place(const char *pattern)
{
	static const struct origin run = { .repo = "o/r", .run_id = 7, .attempt = 2 };
	struct buf filled = BUF_INIT;
	struct error err;

	if (placeholders_fill(&filled, pattern, &run, &err) == 0) {
		FUZZ_REQUIRE(!text_contains(filled.data, PLACEHOLDER_RUN_ID));
		FUZZ_REQUIRE(!s3_url_key(pattern) || s3_url_key(filled.data));
	}
	buf_release(&filled);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = xstrndup((const char *)data, size);

	check_encoding(text);
	check_origin(text);
	check_run_url(text);
	check_place(text);
	free(text);
	return 0;
}
