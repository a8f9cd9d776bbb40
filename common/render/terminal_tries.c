/* What a terminal is told of one test that went wrong, beyond its name and its cause. */
#include "base/term.h"
#include "render/terminal_parts.h"
#include "render/tries.h"

#define FILES_SHOWN 3
#define OUTPUT_LINES 6

static void put_fact(struct screen *screen, const char *indent, const char *label, const char *text)
{
	if (!text)
		return;
	buf_printf(&screen->line, "%s: %s", label, text);
	screen_put_line(screen, indent, "");
}

void screen_put_circumstances(struct screen *screen, const char *indent,
			      const struct test_record *test)
{
	const struct try_row *main_try = tries_main(test);
	struct other_errors others = tries_other_errors(test);
	struct buf text = BUF_INIT;

	put_fact(screen, indent, "Subtest", main_try ? main_try->subtest : NULL);
	for (size_t i = 0; i < MIN(others.count, OTHER_ERRORS_SHOWN); i++) {
		try_add_place(&text, others.items[i]);
		buf_printf(&screen->line, "Another error%s%s: ", text.len ? " in " : "",
			   buf_text(&text));
		text_add_fitted(&screen->line, text_or(try_headline(test, others.items[i]), ""),
				SCREEN_LINE_COLUMNS);
		screen_put_line(screen, indent, screen->colours->red);
		buf_clear(&text);
	}
	tries_add_why_new(&text, test);
	if (text.len) {
		buf_printf(&screen->line, "New: %s", text.data);
		screen_put_line(screen, indent, screen->colours->yellow);
	}
	buf_release(&text);
}

/* "Tries: [linux] failed 1.2s, passed 1.1s; [mac] passed 2.0s" */
static void put_tries(struct screen *screen, const char *indent, const struct test_record *test)
{
	struct buf place = BUF_INIT, last = BUF_INIT, tries = BUF_INIT;

	for (size_t i = 0; i < test->tries.count; i++) {
		const struct try_row *row = &test->tries.items[i];

		buf_clear(&place);
		try_add_place(&place, row);
		if (i && !text_compare(place.data, last.data))
			buf_puts(&tries, ", ");
		else
			buf_printf(&tries, place.len ? "%s[%s] " : "%s%s", i ? "; " : "",
				   buf_text(&place));
		buf_set(&last, buf_text(&place));
		buf_puts(&tries, case_status_names[row->status]);
		if (row->seconds.known) {
			buf_putc(&tries, ' ');
			number_add_duration(&tries, MAX(row->seconds.value, 0));
		}
	}
	buf_puts(&screen->line, "Tries: ");
	text_add_fitted(&screen->line, buf_text(&tries), SCREEN_LINE_COLUMNS);
	screen_put_line(screen, indent, "");
	buf_release(&place);
	buf_release(&last);
	buf_release(&tries);
}

static void put_output(struct screen *screen, const char *indent, const char *output)
{
	size_t lines = 1;

	for (const char *at = output; (at = strchr(at, '\n')); at++)
		lines++;
	for (size_t i = 0; i < lines; i++, output = text_after(strchr(output, '\n'), "\n")) {
		bool hidden = lines > OUTPUT_LINES + 1 && i >= OUTPUT_LINES / 2 &&
			      i < lines - OUTPUT_LINES / 2;

		if (hidden && i > OUTPUT_LINES / 2)
			continue;
		buf_puts(&screen->line, "| ");
		text_add_fitted(&screen->line, hidden ? "[...]" : output, SCREEN_LINE_COLUMNS);
		screen_put_line(screen, indent, screen->colours->dim);
	}
}

static void put_files(struct screen *screen, const char *indent, struct saved_file_rows files)
{
	for (size_t i = 0; i < MIN(files.count, FILES_SHOWN); i++) {
		const struct saved_file_row *file = &files.items[i];

		buf_puts(&screen->line, "Saved: ");
		buf_puts(&screen->line,
			 file->packed ? file->member : text_or(file->path, file->name));
		if (file->artifact)
			buf_printf(&screen->line, " in %s", file->artifact);
		if (i + 1 == FILES_SHOWN && files.count > FILES_SHOWN)
			buf_printf(&screen->line, ", and %zu more", files.count - FILES_SHOWN);
		screen_put_line(screen, indent, "");
	}
}

void screen_put_evidence(struct screen *screen, const char *indent, const struct test_record *test)
{
	const struct try_row *main_try = tries_main(test);

	if (tries_were_repeated(test))
		put_tries(screen, indent, test);
	if (main_try) {
		if (main_try->output)
			put_output(screen, indent, main_try->output);
		put_files(screen, indent, main_try->attachments);
		put_fact(screen, indent, "Job", main_try->url);
	}
	put_fact(screen, indent, "Reproduce", test->reproduce);
}
