#include "timing/duration_file.h"

#include <errno.h>
#include <unistd.h>

#include "base/fs.h"
#include "base/number.h"
#include "base/utf8.h"
#include "parse/json_load.h"
#include "stream/encode.h"
#include "stream/json_scan.h"

/*
 * A baseline may hold a million entries, for which jansson's tree costs several times the time
 * and memory of this scan. jansson also refuses the NaN and Infinity that Python writes.
 */
static int take_seconds(struct json_scan *scan, struct maybe_real *seconds)
{
	const char *digits;
	size_t len;

	*seconds = (struct maybe_real){ 0 };
	if (json_take_word(scan, "NaN") || json_take_word(scan, "Infinity") ||
	    json_take_word(scan, "-Infinity"))
		return 0;
	if (!ascii_is_digit(json_peek(scan)))
		return json_skip_value(scan, 1);
	if (json_take_number(scan, &digits, &len) < 0)
		return -1;
	seconds->known = number_parse_real_span(digits, len, &seconds->value) &&
			 seconds->value <= DURATION_MAX_SECONDS;
	return 0;
}

static bool take_entry(struct json_scan *scan, bool paired, struct duration_sink *sink)
{
	struct maybe_real seconds;
	const char *name;

	if ((paired && !json_take(scan, '[')) || json_take_string(scan, &name) < 0 ||
	    !json_take(scan, paired ? ',' : ':') || take_seconds(scan, &seconds) < 0 ||
	    (paired && !json_take(scan, ']')))
		return false;
	if (seconds.known)
		sink->take(name, seconds.value, sink->context);
	else
		sink->skipped++;
	return true;
}

static bool take_entries(struct json_scan *scan, struct duration_sink *sink)
{
	bool paired = json_take(scan, '[');
	char closer = paired ? ']' : '}';
	char *strings = scan->strings;

	if (!paired && !json_take(scan, '{'))
		return false;
	for (bool first = true; !json_take(scan, closer); first = false) {
		scan->strings = strings;
		if ((!first && !json_take(scan, ',')) || !take_entry(scan, paired, sink))
			return false;
	}
	return !json_peek(scan);
}

static int explain(const struct json_scan *scan, struct error *err)
{
	size_t line = 1;

	if (!*text_skip_space(scan->start))
		return error_set(err, "it is empty");
	for (const char *at = scan->start; at < scan->at; at++)
		line += *at == '\n';
	if (scan->at == scan->end)
		return error_set(err, "the JSON is cut off at line %zu", line);
	return error_set(err, "line %zu: not a JSON object from names to seconds", line);
}

int duration_file_parse(struct source *source, struct duration_sink *sink, struct error *err)
{
	struct buf text = BUF_INIT;
	int rc = source_read_all(source, JSON_MAX_DOCUMENT_BYTES, &text, err);

	if (rc == 0) {
		const char *start = buf_text(&text);
		char *strings = xmalloc(text.len + 1);
		struct json_scan scan = { start, start, start + text.len, strings, err };

		rc = take_entries(&scan, sink) ? 0 : explain(&scan, err);
		free(strings);
	}
	buf_release(&text);
	return rc;
}

enum duration_outcome duration_file_read(const char *path, struct duration_sink *sink,
					 struct error *err)
{
	bool absent = !text_equals(path, "-") && access(path, F_OK) < 0 && errno == ENOENT;
	struct source *source = source_open(path, err);
	bool read = source && duration_file_parse(source, sink, err) == 0;

	source_free(source);
	if (read)
		return DURATIONS_READ;
	error_format(err, "%s: %s", fs_display_name(path), err->message);
	return absent ? DURATIONS_ABSENT : DURATIONS_DAMAGED;
}

int duration_writer_open(struct duration_writer *writer, const char *path, size_t indent,
			 struct error *err)
{
	*writer = (struct duration_writer){ .file = outfile_new(path, err), .indent = indent };
	return writer->file ? 0 : -1;
}

/* Python reads these files in the locale's encoding, so only ASCII is safe. */
static void add_as_ascii(struct buf *out, const struct buf *json)
{
	const char *at = json->data, *end = at + json->len;

	while (at < end) {
		const char *plain = at;
		uint32_t code;

		while (at < end && (unsigned char)*at < 0x80)
			at++;
		buf_add(out, plain, (size_t)(at - plain));
		if (at == end)
			break;
		at += utf8_decode(at, end, &code);
		if (code > 0xFFFF) {
			buf_printf(out, "\\u%04x", 0xD800 + ((code - 0x10000) >> 10));
			code = 0xDC00 + (code & 0x3FF);
		}
		buf_printf(out, "\\u%04x", code);
	}
}

void duration_writer_add(struct duration_writer *writer, const char *name, double seconds)
{
	buf_clear(&writer->quoted);
	json_add_string(&writer->quoted, name);
	buf_set(&writer->line, writer->count++ ? ",\n" : "{\n");
	buf_repeat(&writer->line, ' ', writer->indent);
	add_as_ascii(&writer->line, &writer->quoted);
	buf_puts(&writer->line, ": ");
	number_add_real(&writer->line, seconds);
	outfile_write(writer->file, writer->line.data, writer->line.len);
}

int duration_writer_close(struct duration_writer *writer, struct error *err)
{
	const char *ending = writer->count ? "\n}" : "{}";
	int rc;

	outfile_write(writer->file, ending, strlen(ending));
	rc = outfile_commit(writer->file, err);
	outfile_free(writer->file);
	buf_release(&writer->quoted);
	buf_release(&writer->line);
	return rc;
}
