/* A stage's input: lines, their frame, and who gets each record. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <unistd.h>

#include "base/fs.h"
#include "base/utf8.h"
#include "stream/stage_private.h"

#define READ_BYTES ((size_t)128 * 1024)
/* How far into a first line we look for a type, before taking the input for a bare file. */
#define SNIFF_BYTES ((size_t)1024 * 1024)
#define MAX_BAD_LINES_SHOWN 10

struct reading {
	struct stage *stage;
	const struct stage_reader *reader;
	const char *path, *name;
	int fd;
	struct buf input;
	bool at_end;
	struct arena memory;
	struct buf record;
	int64_t line_number, bad_lines;
	bool unsettled; /* A handler may have left work running. */
	bool any_line, told_unframed;

	struct buf writer; /* The tool whose begin is open. */
	bool framed;
	int64_t errors_seen; /* Since the last marker. */
};

struct taker {
	const struct stage_handler *handler;
	void *context;
};

/* How hard it is to lower a problem of the stream. */
enum weight { WEIGHT_ORDINARY, WEIGHT_UNFORGIVEN, WEIGHT_UPSTREAM };

static void settle(struct reading *in)
{
	if (in->unsettled && in->reader->settle)
		in->reader->settle(in->reader->context);
	in->unsettled = false;
}

PRINTF_LIKE(4, 5)
static void complain(struct reading *in, enum weight weight, const char *kind, const char *format,
		     ...)
{
	const struct stage_options *options = &in->stage->options;
	struct problem_record problem = { .level = LEVEL_ERROR, .kind = kind };
	struct buf message = BUF_INIT;
	va_list args;

	buf_printf(&message, "%s: ", in->name);
	va_start(args, format);
	buf_vprintf(&message, format, args);
	va_end(args);
	problem.lowered = options->best_effort && weight != WEIGHT_UPSTREAM;
	if (problem.lowered || (options->forgiving && weight == WEIGHT_ORDINARY))
		problem.level = LEVEL_WARNING;
	problem.message = message.data;
	problem.path = text_equals(in->path, "-") ? NULL : in->path;
	settle(in);
	stage_raise(in->stage, &problem);
	buf_release(&message);
}

static void complain_of_line(struct reading *in, const char *cause)
{
	if (++in->bad_lines <= MAX_BAD_LINES_SHOWN)
		complain(in, WEIGHT_UNFORGIVEN, "bad-record", "line %" PRId64 " is no record: %s",
			 in->line_number, cause);
}

static void complain_if_open(struct reading *in)
{
	if (in->framed)
		complain(in, WEIGHT_UNFORGIVEN, "cut-stream",
			 "the output of %s stops before its end marker; it died or was cut off",
			 text_or(buf_text(&in->writer), "the stage before"));
}

static void take_begin(struct reading *in, const struct begin_record *begin)
{
	complain_if_open(in);
	in->framed = true;
	in->errors_seen = 0;
	buf_set(&in->writer, begin->tool);
	if (begin->schema > RECORD_SCHEMA)
		complain(in, WEIGHT_UNFORGIVEN, "newer-schema",
			 "the records have schema %" PRId64
			 " and this release reads %d; upgrade it",
			 begin->schema, RECORD_SCHEMA);
}

static void check_framed(struct reading *in)
{
	if (in->framed || in->told_unframed || in->stage->options.unframed)
		return;
	in->told_unframed = true;
	complain(in, WEIGHT_ORDINARY, "unframed",
		 "records come with no begin marker, so some may be lost; keep the markers, as in "
		 "jq -c 'select(.type == \"begin\" or .type == \"end\" or .type == \"problem\" or "
		 "YOUR_TEST)', or pass --unframed");
}

static void take_end(struct reading *in, const struct end_record *end)
{
	int64_t lost = end->errors > in->errors_seen ? end->errors - in->errors_seen : 0;

	check_framed(in);
	if (lost)
		complain(in, WEIGHT_UPSTREAM, "filtered-errors",
			 "%" PRId64 " error%s raised upstream did not arrive; a filter must keep "
			 "problem records",
			 lost, text_plural(lost));
	in->framed = false;
	in->errors_seen = 0;
}

static struct taker find_taker(const struct stage_reader *reader, const char *type)
{
	for (; reader; reader = reader->next)
		for (const struct stage_handler *each = reader->handlers; each && each->type;
		     each++)
			if (text_equals(each->type->name, type))
				return (struct taker){ each, reader->context };
	return (struct taker){ 0 };
}

static const struct record_type *own_type(const char *name)
{
	static const struct record_type *const types[] = { &begin_type, &end_type, &problem_type,
							   &gate_type };

	for (size_t i = 0; i < ARRAY_LEN(types); i++)
		if (text_equals(types[i]->name, name))
			return types[i];
	return NULL;
}

static void deliver(struct reading *in, const struct record_line *line, struct taker taker,
		    const struct record_type *type, const void *record)
{
	const struct stage_reader *reader = in->reader;
	enum stage_use use = STAGE_PASS;

	check_framed(in);
	if (reader->each_line)
		reader->each_line(line, reader->context);
	if (taker.handler) {
		in->unsettled = true;
		use = taker.handler->take(record, taker.context);
	}
	if (use == STAGE_CONSUME && type != &problem_type && type != &gate_type)
		return;
	settle(in);
	stage_pass(in->stage, line);
	if (type == &problem_type) {
		in->errors_seen += ((const struct problem_record *)record)->level == LEVEL_ERROR;
		stage_note(in->stage, record, false);
	}
	in->stage->gates += type == &gate_type;
}

static int take_record(struct reading *in, struct record_line *line, struct error *err)
{
	const struct record_type *type;
	struct taker taker;
	void *record;

	arena_reset(&in->memory);
	if (record_identify(line, &in->memory, err) < 0)
		return -1;
	taker = find_taker(in->reader, line->type);
	type = taker.handler ? taker.handler->type : own_type(line->type);
	record = type ? buf_reserve(&in->record, type->size) : NULL;
	if (record_decode(line, type, record, &in->memory, err) < 0)
		return -1;
	if (type == &begin_type)
		take_begin(in, record);
	else if (type == &end_type)
		take_end(in, record);
	else
		deliver(in, line, taker, type, record);
	return 0;
}

/* The line that starts at text, less a BOM. */
static struct record_line line_at(const char *text, size_t len)
{
	size_t skipped = utf8_bom_len(text, len);

	return (struct record_line){ .text = text + skipped, .len = len - skipped };
}

static bool is_blank(const struct record_line *line)
{
	size_t i = 0;

	while (i < line->len && ascii_is_space(line->text[i]))
		i++;
	return i == line->len;
}

static void take_line(struct reading *in, const char *text, size_t len, bool ended)
{
	struct record_line line = line_at(text, len);
	struct error err;

	in->line_number++;
	if (is_blank(&line))
		return;
	in->any_line = true;
	/* Half a line at the end of an open frame is told of as the cut that it is. */
	if (take_record(in, &line, &err) < 0 && (ended || !in->framed))
		complain_of_line(in, err.message);
}

static void read_more(struct reading *in)
{
	struct pollfd waiting = { in->fd, POLLIN, 0 };
	bool ours = !in->unsettled || !in->reader->settle;
	ssize_t got;

	if (ours && in->stage->output.len && poll(&waiting, 1, 0) == 0)
		stage_flush(in->stage);
	got = fs_read(in->fd, buf_reserve(&in->input, READ_BYTES), READ_BYTES);
	if (got < 0) {
		complain(in, WEIGHT_ORDINARY, "unreadable-input", "%s", strerror(errno));
		in->any_line = true;
	}
	in->at_end = got <= 0;
	buf_advance(&in->input, (size_t)MAX(got, 0));
}

static void take_lines(struct reading *in)
{
	size_t searched = 0;

	for (;;) {
		const char *start = in->input.data, *end = start + in->input.len;
		const char *newline = start + searched;

		while ((newline = memchr(newline, '\n', (size_t)(end - newline)))) {
			take_line(in, start, (size_t)(newline - start), true);
			start = ++newline;
		}
		buf_remove(&in->input, 0, (size_t)(start - in->input.data));
		searched = in->input.len;
		if (searched > RECORD_MAX_BYTES) {
			complain(in, WEIGHT_UNFORGIVEN, "bad-record",
				 "line %" PRId64 " is longer than %zu MiB; the rest is not read",
				 in->line_number + 1, RECORD_MAX_BYTES >> 20);
			in->any_line = true;
			return;
		}
		if (in->at_end)
			break;
		read_more(in);
	}
	take_line(in, in->input.data, in->input.len, false);
}

/* A stream starts with a record of a type that we write. Dart's events have types too. */
static bool holds_records(struct reading *in)
{
	struct record_line line;
	struct error err;

	for (;;) {
		const char *first;

		line = line_at(in->input.data, in->input.len);
		first = text_skip_space(line.text);
		line.len -= (size_t)(first - line.text);
		line.text = first;
		if (in->at_end || in->input.len >= SNIFF_BYTES || memchr(first, '\n', line.len))
			break;
		read_more(in);
	}
	if (!in->input.len)
		return text_equals(in->path, "-");
	if (record_identify(&line, &in->memory, &err) < 0)
		return false;
	return record_type_named(line.type) != NULL;
}

static void read_open_input(struct reading *in)
{
	const struct stage_reader *reader = in->reader;

	read_more(in);
	if (in->any_line)
		return;
	if (reader->bare && !holds_records(in)) {
		struct stage_bare bare = { in->path, in->fd, in->input.data, in->input.len };

		reader->bare(&bare, reader->context);
		return;
	}
	if (reader->bare_only)
		return;
	if (!reader->bare && *text_skip_space(line_at(in->input.data, in->input.len).text) == '<') {
		complain(in, WEIGHT_ORDINARY, "bad-record",
			 "this is XML, not records; pass it through merge-junit first");
		return;
	}
	take_lines(in);
	if (in->bad_lines > MAX_BAD_LINES_SHOWN)
		complain(in, WEIGHT_UNFORGIVEN, "bad-record",
			 "%" PRId64 " more lines are no records",
			 in->bad_lines - MAX_BAD_LINES_SHOWN);
	complain_if_open(in);
	if (!in->any_line)
		complain(in, WEIGHT_ORDINARY, "no-input",
			 "it is empty; whatever was to write it failed or never ran");
}

void stage_read(struct stage *stage, const char *path, const struct stage_reader *reader)
{
	bool standard = text_equals(path, "-");
	struct reading in = {
		.stage = stage,
		.reader = reader,
		.path = path,
		.name = fs_display_name(path),
		.fd = standard ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC),
		.unsettled = true,
	};

	if (in.fd < 0) {
		complain(&in, WEIGHT_ORDINARY, "unreadable-input", "%s", strerror(errno));
		return;
	}
	read_open_input(&in);
	if (!standard)
		close(in.fd);
	buf_release(&in.input);
	buf_release(&in.record);
	buf_release(&in.writer);
	arena_release(&in.memory);
}
