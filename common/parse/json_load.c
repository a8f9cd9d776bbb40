#include "parse/json_load.h"

#include <pthread.h>

#include "base/fs.h"
#include "base/text.h"
#include "base/utf8.h"

#define ESCAPE_BYTES (sizeof("\\u0000") - 1)

struct feed {
	struct source *source;
	struct error *err;
	size_t total;
	bool failed;
};

static size_t feed_jansson(void *data, size_t size, void *context)
{
	struct feed *feed = context;
	ssize_t got = source_read(feed->source, data, size, feed->err);

	if (got > 0 && (feed->total += (size_t)got) > JSON_MAX_DOCUMENT_BYTES)
		got = error_set(feed->err, "the JSON is longer than %zu MiB",
				JSON_MAX_DOCUMENT_BYTES >> 20);
	feed->failed |= got < 0;
	return (size_t)got;
}

static void seed_jansson(void)
{
	json_object_seed(0);
}

void json_prepare(void)
{
	static pthread_once_t seeded = PTHREAD_ONCE_INIT;

	pthread_once(&seeded, seed_jansson);
}

json_t *json_from_source(struct source *source, struct error *err)
{
	struct feed feed = { source, err, 0, false };
	json_error_t trouble;
	json_t *document;

	json_prepare();
	document = json_load_callback(feed_jansson, &feed, JSON_ALLOW_NUL, &trouble);
	if (feed.failed) {
		json_decref(document);
		return NULL;
	}
	if (document)
		return document;
	if (!feed.total)
		error_format(err, "it is empty");
	else if (json_error_code(&trouble) == json_error_premature_end_of_input)
		error_format(err, "the JSON is cut off at line %d", trouble.line);
	else
		error_format(err, "line %d: not valid JSON: %s", trouble.line, trouble.text);
	return NULL;
}

json_t *json_from_file(const char *path, struct error *err)
{
	struct source *source = source_open(path, err);
	json_t *document = source ? json_from_source(source, err) : NULL;

	source_free(source);
	if (!document)
		error_format(err, "%s: %s", fs_display_name(path), err->message);
	return document;
}

/* The code of the "\uXXXX" at text, or UINT32_MAX. */
static uint32_t escaped_code(const char *text)
{
	uint32_t code = 0;

	if (!text_starts_with(text, "\\u"))
		return UINT32_MAX;
	for (size_t i = strlen("\\u"); i < ESCAPE_BYTES; i++) {
		if (ascii_hex_value(text[i]) < 0)
			return UINT32_MAX;
		code = code << 4 | (uint32_t)ascii_hex_value(text[i]);
	}
	return code;
}

static void mend_escapes(char *at)
{
	for (; (at = strchr(at, '\\')) && at[1]; at += 2) {
		uint32_t code = escaped_code(at);

		if (!code)
			memcpy(at, "\\u2400", ESCAPE_BYTES);
		else if (!utf16_is_surrogate(code))
			continue;
		else if (utf16_join(code, escaped_code(at + ESCAPE_BYTES), &code))
			at += ESCAPE_BYTES;
		else
			memcpy(at, "\\uFFFD", ESCAPE_BYTES);
	}
}

json_t *json_from_text(const char *text, size_t len, json_error_t *trouble)
{
	json_t *value;
	char *mended;

	json_prepare();
	value = json_loadb(text, len, JSON_DECODE_ANY, trouble);
	if (value)
		return value;
	mended = xstrndup(text, len);
	mend_escapes(mended);
	value = json_loads(mended, JSON_DECODE_ANY, trouble);
	if (!value && json_error_code(trouble) == json_error_numeric_overflow)
		value = json_loads(mended, JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL, trouble);
	free(mended);
	return value;
}
