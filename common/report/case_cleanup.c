#include "report/case_cleanup.h"

#include <inttypes.h>

#include "base/hash.h"
#include "base/path.h"
#include "checkout/error_lines.h"
#include "report/junit_marks.h"

#define ERR_HEADING "\n--- standard error ---\n"
#define NAME_HASH_BYTES sizeof(" #0123456789abcdef")

void case_cleanup_release(struct case_cleanup *tidy)
{
	struct buf *all[] = { &tidy->name,    &tidy->classname, &tidy->suite,	   &tidy->message,
			      &tidy->details, &tidy->file,	&tidy->given_file, &tidy->output,
			      &tidy->stream,  &tidy->subtest,	&tidy->project };

	for (size_t i = 0; i < ARRAY_LEN(all); i++)
		buf_release(all[i]);
}

static const char *tidy_text(struct buf *out, const char *text, const char *more, size_t max_bytes)
{
	buf_clear(out);
	text_add_plain(out, text_or(text, ""));
	if (more) {
		text_trim(out);
		buf_putc(out, '\n');
		text_add_plain(out, more);
	}
	text_trim(out);
	text_shorten(out, max_bytes);
	return buf_text_or_null(out);
}

/* The hash keeps apart names that differ only in what is cut. */
static const char *shorten_name(struct buf *out, const char *name)
{
	buf_set(out, name);
	text_shorten(out, CASE_MAX_NAME_BYTES - NAME_HASH_BYTES);
	buf_printf(out, " #%016" PRIx64, hash_stable(0, name, strlen(name)));
	return out->data;
}

static inline const char *tidy_name(struct buf *out, const char *name)
{
	return name && strlen(name) > CASE_MAX_NAME_BYTES ? shorten_name(out, name)
							  : text_or(name, NULL);
}

void case_cleanup_shorten(struct buf *name)
{
	if (name->len > CASE_MAX_NAME_BYTES) {
		char *whole = buf_detach(name);

		shorten_name(name, whole);
		free(whole);
	}
}

static const char *tidy_file(struct case_cleanup *tidy, const char *file)
{
	if (file && !text_equals(file, tidy->given_file.data)) {
		buf_set(&tidy->given_file, file);
		path_from_checkout(&tidy->file, file, tidy->root);
		text_shorten(&tidy->file, CASE_MAX_NAME_BYTES);
	}
	return file ? buf_text_or_null(&tidy->file) : NULL;
}

/* A trace says what went wrong in its first line, but Python's in its last. */
static const char *telling_line(struct buf *out, const char *details)
{
	const char *last = strrchr(details, '\n');

	if (last && text_starts_with(details, "Traceback (most recent call last)"))
		details = last + 1;
	buf_clear(out);
	buf_add(out, details, strcspn(details, "\n"));
	text_trim(out);
	text_shorten(out, CASE_MAX_MESSAGE_BYTES);
	return buf_text_or_null(out);
}

static bool is_framing(const char *line, size_t len)
{
	return (text_starts_with(line, "---") && line[len - 1] == '-' &&
		memmem(line, len, PYTEST_OUTPUT_HEADING, strlen(PYTEST_OUTPUT_HEADING))) ||
	       text_starts_with(line, MARK_ATTACHMENT_OPENING);
}

/* Replaces out with what the test itself printed. scratch is overwritten. */
static void tidy_stream(struct buf *out, const char *text, struct buf *scratch)
{
	buf_clear(out);
	for (const char *at = text_or(tidy_text(scratch, text, NULL, SIZE_MAX), ""); *at;) {
		size_t len = strcspn(at, "\n");
		bool framing = is_framing(at, len);

		len += at[len] == '\n';
		if (!framing)
			buf_add(out, at, len);
		at += len;
	}
	text_trim(out);
}

/* Either stream may have the room that the other leaves. */
static const char *tidy_output(struct case_cleanup *tidy, const struct execution *execution)
{
	const size_t room = CASE_MAX_OUTPUT_BYTES - strlen(ERR_HEADING);
	struct buf *out = &tidy->output, *err = &tidy->stream, scratch = BUF_INIT;

	tidy_stream(out, execution->out, &scratch);
	tidy_stream(err, execution->err, &scratch);
	buf_release(&scratch);
	text_shorten(out, room - MIN(err->len, room / 2));
	text_shorten(err, room - out->len);
	if (out->len && err->len)
		buf_puts(out, ERR_HEADING);
	buf_puts(out, buf_text(err));
	return buf_text_or_null(out);
}

static void take_output(struct case_cleanup *tidy, struct execution *execution)
{
	struct case_record *record = &execution->record;
	const char *whole;

	if (!execution->out && !execution->err)
		return;
	whole = tidy_text(&tidy->output, execution->out, execution->err, CASE_MAX_DETAILS_BYTES);
	if (!record->details) {
		buf_set(&tidy->details, whole);
		record->details = buf_text_or_null(&tidy->details);
	}
	/* A merged file has it twice, as the failure's text and as output. */
	record->details_are_output |= text_equals(record->details, whole);
	record->output = text_equals(record->details, whole) ? NULL : tidy_output(tidy, execution);
}

static const char *find_subtests(struct buf *out, const char *details)
{
	buf_clear(out);
	for (const char *at = details; at; at = text_after(strchr(at, '\n'), "\n")) {
		const char *name = text_after(at, SUBTEST_OPENING);

		if (name)
			buf_printf(out, "%s%.*s", out->len ? ", " : "", (int)strcspn(name, "\n"),
				   name);
	}
	text_shorten(out, CASE_MAX_SUBTEST_BYTES);
	return buf_text_or_null(out);
}

void case_cleanup_execution(struct case_cleanup *tidy, struct execution *execution)
{
	struct case_record *record = &execution->record;

	record->name = tidy_name(&tidy->name, record->name);
	record->classname = tidy_name(&tidy->classname, record->classname);
	record->suite = tidy_name(&tidy->suite, record->suite);
	record->project = tidy_name(&tidy->project, record->project);
	record->file = tidy_file(tidy, record->file);
	record->line = MAX(record->line, 0);
	if (!(record->seconds.value >= 0))
		record->seconds = (struct maybe_real){ 0 };
	if (record->status == CASE_PASSED) {
		record->message = record->details = NULL;
		return;
	}
	record->message = tidy_text(&tidy->message, record->message, NULL, CASE_MAX_MESSAGE_BYTES);
	record->details = tidy_text(&tidy->details, record->details, NULL, CASE_MAX_DETAILS_BYTES);
	if (case_status_is_bad(record->status))
		take_output(tidy, execution);
	if (!record->message && record->details)
		record->message = telling_line(&tidy->message, record->details);
	record->subtest = find_subtests(&tidy->subtest, record->details);
}

void case_cleanup_drop_output(struct case_cleanup *tidy, struct execution *execution)
{
	struct case_record *record = &execution->record;
	const char *whole = record->details;

	execution->out = execution->err = record->output = NULL;
	if (!record->details_are_output)
		return;
	error_lines_pick(&tidy->output, record->details);
	record->details = buf_text_or_null(&tidy->output);
	record->details_are_output = false;
	if (!error_lines_keep_message(record->message, whole, record->details))
		record->message =
			record->details ? telling_line(&tidy->message, record->details) : NULL;
}
