#include "judge/quarantine_file.h"

#include <inttypes.h>
#include <time.h>

#include "base/clock.h"
#include "judge/disabled_tests.h"
#include "verdict/signature.h"

#define BLANKS " \t"
#define DATE_BYTES (sizeof("2026-01-10") - 1)

struct words {
	const char **items;
	size_t count, room;
};

/* Moves words to the file's memory. */
static struct texts keep_words(struct quarantine_file *file, struct words *words)
{
	const char **kept = arena_alloc(&file->memory, words->count * sizeof(*kept));

	for (size_t i = 0; i < words->count; i++)
		kept[i] = words->items[i];
	free(words->items);
	return (struct texts){ kept, words->count };
}

/* Takes a text in double quotes, where \" and \\ are escapes, or else the bytes up to a blank. */
static int take_value(const char **at, struct buf *value, struct error *err)
{
	const char *next = *at;

	buf_clear(value);
	if (*next != '"') {
		buf_add(value, next, strcspn(next, BLANKS));
		*at += value->len;
		return 0;
	}
	for (next++; *next != '"'; next++) {
		if (!*next)
			return error_set(err, "a quote is not closed");
		next += *next == '\\' && (next[1] == '"' || next[1] == '\\');
		buf_putc(value, *next);
	}
	*at = next + 1;
	return 0;
}

static bool is_comment(const char *at)
{
	return *at == '#' && (!at[1] || ascii_is_space(at[1]));
}

static bool looks_like_date(const char *at)
{
	return strspn(at, "0123456789") == 4 && at[4] == '-' &&
	       strspn(at, "0123456789-") == strcspn(at, BLANKS);
}

enum entry_field { FIELD_NONE, FIELD_CONFIG, FIELD_UNTIL, FIELD_LINK, FIELD_SIGNATURE };

/* Tells which field starts at *at, and moves past its key. */
static enum entry_field take_key(const char **at)
{
	static const struct {
		const char *key;
		enum entry_field field;
	} keys[] = {
		{ "config=", FIELD_CONFIG },	   { "until=", FIELD_UNTIL },
		{ "expires=", FIELD_UNTIL },	   { "link=", FIELD_LINK },
		{ "signature=", FIELD_SIGNATURE },
	};

	for (size_t i = 0; i < ARRAY_LEN(keys); i++) {
		if (text_starts_with(*at, keys[i].key)) {
			*at += strlen(keys[i].key);
			return keys[i].field;
		}
	}
	if (text_starts_with(*at, "https://") || text_starts_with(*at, "http://"))
		return FIELD_LINK;
	return looks_like_date(*at) ? FIELD_UNTIL : FIELD_NONE;
}

/* "checks signature=RSA" is an id, as it was before entries had signatures. */
static bool starts_field(const char *at)
{
	enum entry_field field = take_key(&at);
	char *value;
	bool is_token;

	if (field != FIELD_SIGNATURE)
		return field != FIELD_NONE;
	value = xstrndup(at, strcspn(at, BLANKS));
	is_token = signature_is_token(value);
	free(value);
	return is_token;
}

/* An id may hold blanks, so it runs up to the first field or comment outside its brackets. */
static void take_bare_id(const char **at, struct buf *id)
{
	const char *end = *at;
	size_t depth = 0;

	for (; *end; end++) {
		const char *next = end + 1;

		if (*end == '[' || (*end == ']' && depth))
			depth = *end == '[' ? depth + 1 : depth - 1;
		if (!depth && ascii_is_space(*end) && (is_comment(next) || starts_field(next)))
			break;
	}
	buf_add(id, *at, (size_t)(end - *at));
	text_trim(id);
	*at = end;
}

struct entry_lists {
	struct words configs, signatures;
};

static int take_field(struct quarantine_file *file, const char **at, struct quarantine_entry *entry,
		      struct entry_lists *lists, struct buf *value, struct error *err)
{
	const char *start = *at, *text;
	enum entry_field field = take_key(at);
	int64_t seconds;

	if (take_value(at, value, err) < 0)
		return -1;
	text = arena_strdup(&file->memory, buf_text(value));
	if (!field && text_equals(text, "exact")) {
		entry->exact = true;
		return 0;
	}
	if (!field)
		return error_set(err,
				 "'%s' is none of config=GLOB, until=DATE, signature=TOKEN, exact "
				 "and a link; if it is part "
				 "of the id, put the id in double quotes",
				 text);
	if (!*text)
		return error_set(err, "%.*s has no value", (int)(*at - start), start);
	if (field == FIELD_UNTIL && (value->len != DATE_BYTES || !clock_parse(text, &seconds)))
		return error_set(err, "'%s' is not a date of the form YYYY-MM-DD", text);
	if (field == FIELD_SIGNATURE && !signature_is_token(text))
		return error_set(err, "'%s' is not a signature, as flaky-tally --show prints them",
				 text);
	if (field == FIELD_CONFIG)
		*VECTOR_PUSH(lists->configs) = text;
	else if (field == FIELD_SIGNATURE)
		*VECTOR_PUSH(lists->signatures) = text;
	else
		*(field == FIELD_UNTIL ? &entry->until : &entry->link) = text;
	return 0;
}

static int take_entry(struct quarantine_file *file, const char *at, struct quarantine_entry *entry,
		      struct error *err)
{
	struct buf value = BUF_INIT;
	struct entry_lists lists = { 0 };
	int rc = 0;

	if (*at == '"')
		rc = take_value(&at, &value, err);
	else
		take_bare_id(&at, &value);
	entry->text = arena_strdup(&file->memory, buf_text(&value));
	if (!rc && !value.len)
		rc = error_set(err, "the id is empty");
	while (!rc && *(at = text_skip_space(at)) && !is_comment(at))
		rc = take_field(file, &at, entry, &lists, &value, err);
	entry->configs = keep_words(file, &lists.configs);
	entry->signatures = keep_words(file, &lists.signatures);
	buf_release(&value);
	return rc;
}

static int read_lines(struct quarantine_file *file, char *text, struct error *err)
{
	struct buf flaw = BUF_INIT;
	size_t globs = 0;

	for (int64_t number = 1; *text && globs <= QUARANTINE_MAX_GLOBS; number++) {
		struct quarantine_entry entry = { .line = number };
		size_t len = strcspn(text, "\r\n");
		const char *line = text;
		char *end = text + len;

		text = end + (text_starts_with(end, "\r\n") ? 2 : *end != '\0');
		*end = '\0';
		line = text_skip_space(line);
		if (!*line || *line == '#')
			continue;
		if (len > QUARANTINE_MAX_LINE_BYTES)
			error_format(err, "it is longer than %d bytes", QUARANTINE_MAX_LINE_BYTES);
		if (len > QUARANTINE_MAX_LINE_BYTES || take_entry(file, line, &entry, err) < 0) {
			buf_clear(&flaw);
			buf_printf(&flaw, "line %" PRId64 ": %s", number, err->message);
			*VECTOR_PUSH(file->flaws) = arena_strdup(&file->memory, flaw.data);
			continue;
		}
		globs += quarantine_is_glob(entry.text) && !entry.exact;
		*VECTOR_PUSH(file->entries) = entry;
	}
	buf_release(&flaw);
	if (globs > QUARANTINE_MAX_GLOBS)
		return error_set(err, "it has more than %d globs", QUARANTINE_MAX_GLOBS);
	return 0;
}

int quarantine_file_read(struct quarantine_file *file, struct source *source, struct error *err)
{
	struct buf text = BUF_INIT;
	size_t earlier = file->entries.count;
	int rc = source_read_all(source, QUARANTINE_MAX_BYTES, &text, err);

	if (!rc && text.len)
		rc = *text_skip_space(text.data) == '{' ? disabled_tests_read(file, &text, err)
							: read_lines(file, text.data, err);
	if (rc < 0)
		file->entries.count = earlier;
	buf_release(&text);
	return rc;
}

void quarantine_file_release(struct quarantine_file *file)
{
	free(file->entries.items);
	free(file->flaws.items);
	arena_release(&file->memory);
}

bool quarantine_entry_has_expired(const struct quarantine_entry *entry)
{
	struct buf now = BUF_INIT;
	bool expired;

	if (!entry->until)
		return false;
	clock_add(&now, time(NULL));
	expired = strncmp(entry->until, now.data, strlen(entry->until)) < 0;
	buf_release(&now);
	return expired;
}
