#include "report/case_cleanup.h"

#include <inttypes.h>

#include "base/hash.h"
#include "base/path.h"

#define NAME_HASH_BYTES sizeof(" #0123456789abcdef")

void case_cleanup_release(struct case_cleanup *tidy)
{
	struct buf *all[] = { &tidy->name,    &tidy->classname, &tidy->suite,	   &tidy->message,
			      &tidy->details, &tidy->file,	&tidy->given_file, &tidy->project };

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
static const char *tidy_name(struct buf *out, const char *name)
{
	if (!name || strnlen(name, CASE_MAX_NAME_BYTES + 1) <= CASE_MAX_NAME_BYTES)
		return text_or(name, NULL);
	buf_set(out, name);
	text_shorten(out, CASE_MAX_NAME_BYTES - NAME_HASH_BYTES);
	buf_printf(out, " #%016" PRIx64, hash_stable(0, name, strlen(name)));
	return out->data;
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
	if (!tidy->details.len && case_status_is_bad(record->status))
		record->details = tidy_text(&tidy->details, execution->out, execution->err,
					    CASE_MAX_DETAILS_BYTES);
	if (!record->message && record->details)
		record->message = telling_line(&tidy->message, record->details);
}
