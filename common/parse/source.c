#include "parse/source.h"

#include "base/fs.h"
#include "parse/encoding.h"
#include "parse/gunzip.h"

#define PIECE_BYTES SOURCE_HEAD_BYTES

struct source {
	struct gunzip *bytes;
	struct encoding decoder;
	bool started, at_end;
	struct buf raw;
	struct buf text;
	size_t taken; /* Of text. */
	int64_t lines;
	/* A failure is told once the text before it has been taken. */
	bool failed;
	struct error failure;
};

struct source *source_from_bytes(struct gunzip *bytes)
{
	struct source *source = xcalloc(1, sizeof(*source));

	source->bytes = bytes;
	buf_reserve(&source->text, 2 * PIECE_BYTES);
	buf_advance(&source->text, 0);
	return source;
}

struct source *source_open(const char *path, struct error *err)
{
	struct gunzip *bytes = gunzip_open(path, err);

	return bytes ? source_from_bytes(bytes) : NULL;
}

struct source *source_from_memory(const void *data, size_t len)
{
	return source_from_bytes(gunzip_from_memory(data, len));
}

void source_free(struct source *source)
{
	if (!source)
		return;
	gunzip_free(source->bytes);
	encoding_release(&source->decoder);
	buf_release(&source->raw);
	buf_release(&source->text);
	free(source);
}

static size_t shown(const struct source *source)
{
	return source->text.len - source->taken;
}

static void read_piece(struct source *source, struct buf *out)
{
	ssize_t got = gunzip_read(source->bytes, buf_reserve(out, PIECE_BYTES), PIECE_BYTES,
				  &source->failure);

	if (gunzip_inflated(source->bytes) > SOURCE_MAX_INFLATED_BYTES)
		got = error_set(&source->failure, "it inflates to more than %d GiB",
				(int)(SOURCE_MAX_INFLATED_BYTES >> 30));
	source->failed = got < 0;
	source->at_end = got <= 0;
	buf_advance(out, (size_t)MAX(got, 0));
}

/* Most pieces are clean, so each is read into its place, and only what is not is taken back. */
static void decode_piece(struct source *source)
{
	struct buf *raw = &source->raw, *text = &source->text;
	size_t ready;

	buf_remove(text, 0, source->taken);
	source->taken = 0;
	ready = text->len;
	buf_add(text, raw->data, raw->len);
	buf_clear(raw);
	read_piece(source, text);
	if (!source->started)
		buf_remove(text, ready,
			   encoding_init(&source->decoder, text->data + ready, text->len - ready));
	source->started = true;
	ready += encoding_clean_len(&source->decoder, text->data + ready, text->len - ready);
	buf_add(raw, text->data + ready, text->len - ready);
	buf_truncate(text, ready);
	buf_remove(raw, 0,
		   encoding_add(&source->decoder, text, buf_text(raw), raw->len, source->at_end));
}

const char *source_peek(struct source *source, size_t want, size_t *len, struct error *err)
{
	while (shown(source) < want && !source->at_end)
		decode_piece(source);
	*len = shown(source);
	if (source->failed && !*len) {
		*err = source->failure;
		return NULL;
	}
	return source->text.data + source->taken;
}

void source_skip(struct source *source, size_t len)
{
	source->taken += len;
}

void source_unread(struct source *source, const char *text, size_t len)
{
	if (len > source->taken) {
		size_t gap = len - source->taken;

		buf_reserve(&source->text, gap);
		memmove(source->text.data + len, source->text.data + source->taken, shown(source));
		buf_advance(&source->text, gap);
		source->taken = len;
	}
	source->taken -= len;
	memcpy(source->text.data + source->taken, text, len);
}

const char *source_head(struct source *source, size_t *len, struct error *err)
{
	/* A BOM and a character left for the next piece must not cost a second read. */
	return source_peek(source, SOURCE_HEAD_BYTES - 16, len, err);
}

ssize_t source_read(struct source *source, char *data, size_t size, struct error *err)
{
	size_t len;
	const char *text = source_peek(source, 1, &len, err);

	if (!text)
		return -1;
	len = MIN(len, size);
	memcpy(data, text, len);
	source_skip(source, len);
	return (ssize_t)len;
}

int source_line(struct source *source, struct source_line *line, struct error *err)
{
	const char *text = source->text.data + source->taken, *newline;
	size_t searched = 0, len = shown(source);

	while (!(newline = memchr(text + searched, '\n', len - searched))) {
		if (len > SOURCE_MAX_LINE_BYTES)
			return error_set(err, "line %lld is longer than %zu MiB",
					 (long long)source->lines + 1, SOURCE_MAX_LINE_BYTES >> 20);
		searched = len;
		text = source_peek(source, searched + 1, &len, err);
		if (!text || !len)
			return text ? 0 : -1;
		if (len == searched)
			break;
	}
	len = newline ? (size_t)(newline - text) : len;
	*line = (struct source_line){ source->text.data + source->taken, len, ++source->lines,
				      newline != NULL };
	source_skip(source, len + line->ended);
	while (line->len && line->text[line->len - 1] == '\r')
		line->len--;
	line->text[line->len] = '\0';
	return 1;
}

int source_read_all(struct source *source, size_t max_bytes, struct buf *out, struct error *err)
{
	for (size_t total = 0;;) {
		size_t len;
		const char *text = source_peek(source, 1, &len, err);

		if (!text || !len)
			return text ? 0 : -1;
		total += len;
		if (total > max_bytes)
			return error_set(err, "it is longer than %zu bytes", max_bytes);
		buf_add(out, text, len);
		source_skip(source, len);
	}
}

int source_read_file(const char *path, size_t max_bytes, struct buf *out, struct error *err)
{
	struct source *source = source_open(path, err);
	int rc = source ? source_read_all(source, max_bytes, out, err) : -1;

	source_free(source);
	return rc < 0 ? error_set(err, "%s: %s", fs_display_name(path), err->message) : 0;
}
