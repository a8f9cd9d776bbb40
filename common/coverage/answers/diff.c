#include "coverage/answers/diff.h"

#include "base/number.h"
#include "base/path.h"
#include "coverage/reading.h"

struct parser {
	struct cov_diff *diff;
	struct buf old_name, new_name;
	enum { PREFIX_UNKNOWN, PREFIX_NONE, PREFIX_SOME } prefix; /* As git's header shows. */
	bool in_file, is_diff, is_deleted;
	int64_t old_left, new_left; /* Of the hunk. */
	int64_t line, old_line;
	struct buf renamed_from, shown;
	size_t shown_count;
};

void cov_diff_release(struct cov_diff *diff)
{
	for (size_t i = 0; i < diff->files.count; i++)
		free(((struct cov_changes *)table_value(&diff->files, i))->ranges.items);
	table_release(&diff->files);
	for (size_t i = 0; i < diff->pasts.count; i++) {
		struct cov_past *past = table_value(&diff->pasts, i);

		free(past->old_path);
		free(past->edits.items);
		free(past->shown.items);
	}
	table_release(&diff->pasts);
	table_release(&diff->gone);
	arena_release(&diff->memory);
}

bool cov_past_line(const struct cov_past *past, int64_t *line)
{
	size_t at;
	const struct cov_edit *edit;
	int64_t offset;

	VECTOR_BISECT(at, past->edits, past->edits.items[at].new_first <= *line);
	if (!at)
		return true;
	edit = &past->edits.items[at - 1];
	offset = MIN(*line, INT32_MAX) - edit->new_first;
	if (offset >= edit->new_count) {
		*line = edit->old_first + edit->old_count + offset - edit->new_count;
		return true;
	}
	*line = edit->old_count ? edit->old_first + MIN(offset, edit->old_count - 1) : 0;
	return false;
}

/* Reads what follows a backslash in a name that git has quoted, and moves past it. */
static char take_escape(const char **text)
{
	static const char letters[] = "abtnvfr";
	const char *letter = strchr(letters, **text);
	unsigned value = 0, digits = 0;

	for (; digits < 3 && **text >= '0' && **text <= '7'; digits++)
		value = value * 8 + (unsigned)(*(*text)++ - '0');
	if (digits)
		return (char)value;
	++*text;
	return (char)(letter ? '\a' + (letter - letters) : (*text)[-1]);
}

/* A tab ends the name; diff puts the file's time after it. */
static void read_name(struct buf *name, const char *text)
{
	buf_clear(name);
	if (*text != '"') {
		buf_add(name, text, strcspn(text, "\t"));
		if (!strchr(text, '\t'))
			text_trim(name);
		return;
	}
	for (text++; *text && *text != '"';) {
		char c = *text++;

		buf_putc(name, (char)(c == '\\' && *text ? take_escape(&text) : c));
	}
}

/* With --no-prefix, the two names of a file that was not renamed are the same. */
static void read_git_header(struct parser *in, const char *names)
{
	size_t half = strlen(names) / 2;

	in->prefix = names[half] == ' ' && !strncmp(names, names + half + 1, half) ? PREFIX_NONE
										   : PREFIX_SOME;
	in->is_diff = true;
	in->in_file = false;
}

/* Is the first folder of the new name only there to tell it from the old, as "b/" is? */
static bool has_prefix(const struct parser *in)
{
	const char *old = buf_text(&in->old_name), *new = buf_text(&in->new_name);
	const char *slash = strchr(new, '/');

	if (in->prefix == PREFIX_NONE || !slash || slash == new || text_equals(old, new))
		return false;
	if (text_equals(strchr(old, '/'), slash) || text_starts_with(new, "b/"))
		return true;
	return in->prefix == PREFIX_SOME && slash == new + 1;
}

static struct cov_past *past_of_file(struct parser *in)
{
	return table_put(&in->diff->pasts, buf_text(&in->new_name));
}

static void end_rename(struct parser *in, const char *text)
{
	struct cov_past *past;

	read_name(&in->new_name, text);
	past = past_of_file(in);
	free(past->old_path);
	past->old_path = xstrdup(buf_text(&in->renamed_from));
	table_insert(&in->diff->gone, past->old_path);
	buf_clear(&in->renamed_from);
}

static void note_deletion(struct parser *in)
{
	const char *name = buf_text(&in->old_name);
	bool prefixed = in->prefix == PREFIX_SOME ||
			(in->prefix == PREFIX_UNKNOWN && text_starts_with(name, "a/"));

	table_insert(&in->diff->gone,
		     text_or(prefixed ? text_after(strchr(name, '/'), "/") : NULL, name));
}

static void begin_file(struct parser *in, const char *text)
{
	struct buf clean = BUF_INIT;
	const char *name;

	read_name(&in->new_name, text);
	name = buf_text(&in->new_name);
	cov_add_clean_name(&clean, has_prefix(in) ? strchr(name, '/') + 1 : name);
	path_normalize(&in->new_name, buf_text(&clean));
	buf_release(&clean);
	in->is_deleted = text_equals(buf_text(&in->new_name), "/dev/null");
	if (in->is_deleted) {
		note_deletion(in);
	} else {
		struct cov_past *past = past_of_file(in);

		past->patched_again = past->edits.count > 0;
		past->shown.count = 0;
		past->is_new |= text_equals(buf_text(&in->old_name), "/dev/null");
	}
	buf_clear(&in->old_name);
	in->prefix = PREFIX_UNKNOWN;
	in->in_file = in->is_diff = true;
}

/* Reads "START" or "START,COUNT" after mark. */
static bool take_range(const char **text, const char *mark, int64_t *start, int64_t *count)
{
	*text = text_after(*text, mark);
	*count = 1;
	if (!*text || !number_take(text, start))
		return false;
	if (**text != ',')
		return true;
	++*text;
	return number_take(text, count);
}

static int begin_hunk(struct parser *in, const char *text, struct error *err)
{
	if (text_starts_with(text, "@@@"))
		return error_set(err, "this is a merge's combined diff; compare with one parent");
	if (!take_range(&text, "@@ -", &in->old_line, &in->old_left) ||
	    !take_range(&text, " +", &in->line, &in->new_left) || !text_starts_with(text, " @@"))
		return error_set(err, "the header of a hunk is damaged");
	if (in->line > COV_MAX_LINE || in->new_left > COV_MAX_LINE || in->old_line > COV_MAX_LINE)
		return error_set(err, "a hunk lies past line 10,000,000");
	/* A side with no lines names the line before it. */
	in->old_line += !in->old_left;
	in->line += !in->new_left;
	return 0;
}

static void add_changed_line(struct parser *in)
{
	struct cov_changes *changes = table_put(&in->diff->files, buf_text(&in->new_name));
	size_t count = changes->ranges.count;
	int32_t line = (int32_t)in->line;

	if (count && changes->ranges.items[count - 1].last == line - 1)
		changes->ranges.items[count - 1].last = line;
	else
		*VECTOR_PUSH(changes->ranges) = (struct cov_range){ line, line };
}

static void add_edited_line(struct parser *in, bool added)
{
	struct cov_past *past = past_of_file(in);
	struct cov_edit *edit =
		past->edits.count ? &past->edits.items[past->edits.count - 1] : NULL;

	if (!edit || edit->new_first + edit->new_count != in->line) {
		edit = VECTOR_PUSH(past->edits);
		*edit = (struct cov_edit){ .old_first = in->old_line, .new_first = in->line };
	}
	edit->new_count += added;
	edit->old_count += !added;
}

static void add_shown_line(struct parser *in, const char *text, bool changed)
{
	struct cov_past *past = past_of_file(in);

	if (past->patched_again)
		return;
	if (past->shown.count == COV_SHOWN_FILE_LINES || in->shown_count == COV_SHOWN_LINES) {
		past->shown_cut = true;
		return;
	}
	buf_set(&in->shown, text);
	text_shorten(&in->shown, COV_SHOWN_LINE_BYTES);
	*VECTOR_PUSH(past->shown) =
		(struct cov_shown_line){ arena_strdup(&in->diff->memory, buf_text(&in->shown)),
					 (int32_t)in->line, changed };
	in->shown_count++;
}

static int read_hunk_line(struct parser *in, const char *text, struct error *err)
{
	char mark = *text;
	/* Editors take the space off an empty line of context. */
	bool context = mark == ' ' || !mark;

	in->old_left -= context || mark == '-';
	in->new_left -= context || mark == '+';
	if ((!context && !strchr("+-\\", mark)) || in->old_left < 0 || in->new_left < 0)
		return error_set(err, "a hunk does not have the lines that its header counts");
	if (in->is_deleted)
		return 0;
	if (mark == '+')
		add_changed_line(in);
	if (mark == '+' || mark == '-')
		add_edited_line(in, mark == '+');
	if (context || mark == '+')
		add_shown_line(in, mark ? text + 1 : text, !context);
	in->line += context || mark == '+';
	in->old_line += context || mark == '-';
	return 0;
}

static int read_row(struct parser *in, const char *text, struct error *err)
{
	if (in->old_left || in->new_left)
		return read_hunk_line(in, text, err);
	if (text_starts_with(text, "diff --git "))
		read_git_header(in, text + strlen("diff --git "));
	else if (text_starts_with(text, "rename from "))
		read_name(&in->renamed_from, text + strlen("rename from "));
	else if (text_starts_with(text, "rename to ") && in->renamed_from.len)
		end_rename(in, text + strlen("rename to "));
	else if (text_starts_with(text, "--- "))
		read_name(&in->old_name, text + strlen("--- "));
	else if (text_starts_with(text, "+++ ") && in->old_name.len)
		begin_file(in, text + strlen("+++ "));
	else if (text_starts_with(text, "@@") && in->in_file)
		return begin_hunk(in, text, err);
	/* diff -r may have nothing else to say. */
	in->is_diff |=
		text_starts_with(text, "Only in ") || text_starts_with(text, "Binary files ");
	return 0;
}

static int compare_ranges(const void *left, const void *right)
{
	const struct cov_range *a = left, *b = right;

	return COMPARE(a->first, b->first);
}

/* A series of patches may change one file several times. */
static void join_ranges(struct cov_changes *changes)
{
	struct cov_range *ranges = changes->ranges.items;
	size_t last = 0;

	VECTOR_SORT(changes->ranges, compare_ranges);
	for (size_t i = 1; i < changes->ranges.count; i++) {
		if (ranges[i].first <= ranges[last].last + 1)
			ranges[last].last = MAX(ranges[last].last, ranges[i].last);
		else
			ranges[++last] = ranges[i];
	}
	changes->ranges.count = last + 1;
}

int cov_diff_read(struct cov_diff *diff, struct source *source, struct error *err)
{
	struct parser in = { .diff = diff };
	struct source_line line;
	bool has_text = false, bare_returns = false;
	int rc;

	*diff = (struct cov_diff){ .files = TABLE_INIT(struct cov_changes),
				   .pasts = TABLE_INIT(struct cov_past),
				   .is_empty = true };
	while ((rc = source_line(source, &line, err)) > 0) {
		diff->is_empty = false;
		has_text |= *text_skip_space(line.text) != '\0';
		bare_returns = line.number == 1 && strchr(line.text, '\r');
		rc = read_row(&in, line.text, err);
		if (rc == 0 && in.new_name.len > COV_MAX_PATH_BYTES)
			rc = error_set(err, "a path is longer than 4,096 bytes");
		if (rc < 0) {
			error_format(err, "line %lld: %s", (long long)line.number, err->message);
			break;
		}
	}
	if (rc == 0 && bare_returns)
		rc = error_set(err, SOURCE_BARE_RETURNS);
	if (rc == 0 && (in.old_left || in.new_left))
		rc = error_set(err, "it is cut off in a hunk of %s", buf_text(&in.new_name));
	if (rc == 0 && has_text && !in.is_diff)
		rc = error_set(err, "it is no unified diff; make one with git diff --no-color");
	for (size_t i = 0; i < diff->files.count; i++)
		join_ranges(table_value(&diff->files, i));
	buf_release(&in.renamed_from);
	buf_release(&in.shown);
	buf_release(&in.old_name);
	buf_release(&in.new_name);
	return rc;
}
