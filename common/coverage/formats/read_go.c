/* Go's cover profiles: "file:line.column,line.column statements count" after a "mode:" line. */
#include "coverage/format.h"

/* The numbers of a row, and the character after each. */
enum { FIRST_LINE, LAST_LINE = 2, STATEMENTS = 4, COUNT, FIELDS };
static const char separators[FIELDS] = { '.', ',', '.', ' ', ' ', '\0' };

/* Leaves the path in text. */
static bool parse_row(char *text, int64_t fields[FIELDS])
{
	char *colon = strrchr(text, ':');
	const char *at = colon;

	if (!colon)
		return false;
	for (size_t i = 0; i < FIELDS; i++) {
		at++;
		if (!number_take(&at, &fields[i]))
			return false;
		if (i == COUNT ? *text_skip_space(at) != '\0' : *at != separators[i])
			return false;
	}
	*colon = '\0';
	return true;
}

static void deliver(struct cov_reading *reading, const struct buf *path)
{
	cov_file_keep_greatest_hits(&reading->file);
	cov_deliver(reading, path->data, COV_ANALYSED);
}

static int go_read(struct cov_reading *reading, struct error *err)
{
	struct buf path = BUF_INIT;
	struct source_line line;
	long long bad_line = 0;
	int rc;

	while ((rc = source_line(reading->source, &line, err)) > 0) {
		const char *start = text_skip_space(line.text);
		int64_t fields[FIELDS];

		/* Profiles are often joined with cat, so the mode may come again. */
		if (!*start || text_starts_with(start, "mode:"))
			continue;
		if (!parse_row(line.text, fields)) {
			bad_line = bad_line ? bad_line : line.number;
			continue;
		}
		if (!text_equals(start, path.data)) {
			deliver(reading, &path);
			buf_set(&path, start);
		}
		cov_add_block(reading, fields, fields[STATEMENTS], fields[COUNT]);
		/* Go lists empty bodies too, such as marker methods, and does not count them. */
		if (fields[STATEMENTS])
			cov_add_span(reading, fields[FIRST_LINE], fields[LAST_LINE], fields[COUNT]);
	}
	deliver(reading, &path);
	buf_release(&path);
	if (rc == 0 && bad_line)
		return error_set(err, "line %lld is cut off, or is no block of a Go profile",
				 bad_line);
	return rc;
}

static bool go_detect(const struct file_head *head)
{
	static const char *const modes[] = { "mode: set", "mode: count", "mode: atomic" };

	for (size_t i = 0; i < ARRAY_LEN(modes); i++) {
		const char *rest = text_after(text_skip_space(head->text), modes[i]);

		if (rest && (!*rest || ascii_is_space(*rest)))
			return true;
	}
	return false;
}

const struct cov_format cov_go_format = {
	.name = "go",
	.detect = go_detect,
	.read = go_read,
	.may_be_empty = true,
};
