#include "base/json_source.h"

#include <pthread.h>

#include "base/fs.h"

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
