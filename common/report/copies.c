#include "report/copies.h"

#include "base/hash.h"
#include "base/path.h"
#include "report/reader.h"

/* "›", which some runners put between titles. */
#define WIDE_SEPARATOR "\xE2\x80\xBA"

enum ending { ENDED_WELL, ENDED_BADLY, TRIED_AGAIN, ENDINGS };

struct original_test {
	int32_t executions[ENDINGS];
	const char *name, *classname, *suite, *file, *project, *folder;
};

struct original *original_new(const struct report_format *format,
			      const struct report_record *report, const char *source)
{
	struct original *original = xcalloc(1, sizeof(*original));

	original->format = format;
	original->report = record_copy(&report_type, report, &original->memory);
	original->source = arena_strdup(&original->memory, source);
	original->tests = (struct table)TABLE_INIT(struct original_test);
	return original;
}

void original_free(struct original *original)
{
	if (!original)
		return;
	table_release(&original->tests);
	arena_release(&original->memory);
	free(original);
}

/* Adds the letters and digits of text. */
static void add_words(struct buf *out, const char *text)
{
	for (const char *at = text_or(text, ""); *at; at++)
		if (*at == *WIDE_SEPARATOR && text_starts_with(at, WIDE_SEPARATOR))
			at += strlen(WIDE_SEPARATOR) - 1;
		else if (ascii_is_alnum(*at) || (*at & 0x80))
			buf_putc(out, *at);
}

/*
 * The two formats join a test's titles in different ways, so only letters and digits count. A
 * failure outside tests has no name that they share.
 */
static uint64_t key_of(const struct case_record *execution, const char *class, const char *name)
{
	struct buf words = BUF_INIT;
	uint64_t key;

	if (execution->synthetic) {
		buf_putc(&words, '\n');
		add_words(&words, execution->message);
	} else {
		add_words(&words, execution->project);
		add_words(&words, class);
		add_words(&words, name);
	}
	key = hash_secret(buf_text(&words), words.len);
	buf_release(&words);
	return key;
}

static enum ending ending_of(const struct case_record *execution)
{
	if (!case_status_is_bad(execution->status))
		return ENDED_WELL;
	return execution->retried ? TRIED_AGAIN : ENDED_BADLY;
}

void original_add(struct original *original, const struct case_record *execution)
{
	uint64_t key = key_of(execution, NULL, execution->name);
	struct original_test *test =
		table_value(&original->tests, table_add(&original->tests, &key, sizeof(key), NULL));
	struct arena *memory = &original->memory;

	original->has_error_outside |= execution->synthetic && ending_of(execution) == ENDED_BADLY;
	if (!test->name)
		*test = (struct original_test){
			.name = arena_strdup(memory, text_or(execution->name, "")),
			.classname = arena_strdup(memory, execution->classname),
			.suite = arena_strdup(memory, execution->suite),
			.file = arena_strdup(memory, execution->file),
			.project = arena_strdup(memory, execution->project),
			.folder = arena_strdup(memory, execution->folder),
		};
	test->executions[ending_of(execution)] +=
		test->executions[ending_of(execution)] < INT32_MAX;
}

static bool lie_together(const struct report_record *one, const struct report_record *other)
{
	const char *a = report_record_name(one), *b = report_record_name(other);

	return path_base(a) - a == path_base(b) - b && !memcmp(a, b, (size_t)(path_base(a) - a));
}

bool reports_are_near(const struct report_record *one, const char *its_source,
		      const struct report_record *other, const char *source)
{
	return !strcmp(its_source, source) && (*source || lie_together(one, other));
}

static bool may_be_of(const struct original *original, const struct report_record *report,
		      const char *source)
{
	const struct report_record *own = original->report;

	return text_equals(original->format->name, report->format) &&
	       !strcmp(original->source, source) && own->origin.run_id == report->origin.run_id &&
	       own->origin.attempt == report->origin.attempt &&
	       (!report->shard || !own->shard || own->shard == report->shard);
}

void originals_choose(struct originals *out, const struct originals *all,
		      const struct report_record *report, const char *source)
{
	out->count = 0;
	for (size_t i = 0; i < all->count; i++)
		if (may_be_of(all->items[i], report, source) &&
		    lie_together(all->items[i]->report, report))
			*VECTOR_PUSH(*out) = all->items[i];
	if (out->count || !*source)
		return;
	for (size_t i = 0; i < all->count; i++)
		if (may_be_of(all->items[i], report, source))
			*VECTOR_PUSH(*out) = all->items[i];
}

static struct original_test *find(const struct original *original, uint64_t key)
{
	size_t entry = table_find(&original->tests, &key, sizeof(key));

	return entry == TABLE_ABSENT ? NULL : table_value(&original->tests, entry);
}

bool originals_take(struct originals *originals, struct case_record *execution)
{
	/* JUnit may have in a name what the other format has in the class. */
	const uint64_t keys[] = { key_of(execution, NULL, execution->name),
				  key_of(execution, execution->classname, execution->name) };
	const struct original_test *same = NULL;

	for (size_t i = 0; execution->synthetic && i < originals->count; i++)
		if (originals->items[i]->has_error_outside &&
		    text_equals(execution->message, READER_UNTOLD_ERROR))
			return true;
	for (size_t i = 0; i < originals->count * ARRAY_LEN(keys); i++) {
		struct original_test *test =
			find(originals->items[i / ARRAY_LEN(keys)], keys[i % ARRAY_LEN(keys)]);

		if (test && test->executions[ending_of(execution)]) {
			test->executions[ending_of(execution)]--;
			return true;
		}
		same = same ? same : test;
	}
	if (same && execution->retried) {
		execution->name = same->name;
		execution->classname = same->classname;
		execution->suite = same->suite;
		execution->file = same->file;
		execution->project = same->project;
		execution->folder = same->folder;
	}
	return false;
}
