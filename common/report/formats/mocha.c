/*
 * Mocha's JSON reporter. Its entries have no status: each stands in "tests" and again in "passes",
 * "failures" or "pending", and a hook's stands in "failures" alone.
 */
#include "base/hash.h"
#include "report/format.h"
#include "report/reader_json.h"

/* An entry's tag is the hash of what tells it from others, with these in its lowest bits. */
enum { TAG_RETRIES = 0x7F, TAG_IN_FAILURES = 0x80, TAG_BITS = 0xFF };

/* How often an entry that did not pass stands in each list. */
struct listings {
	int64_t failed_in_tests, failures, pending;
};

struct mocha {
	struct reader reader;
	const char *list; /* The one being read. */
	struct table listings;
	bool has_tests, has_pending;
};

static uint64_t hash_entry(const json_t *entry)
{
	static const char *const keys[] = { "title", "fullTitle", "file" };
	double duration = json_get_real(entry, "duration").value;
	uint64_t hash = hash_stable(0, &duration, sizeof(duration));

	for (size_t i = 0; i < ARRAY_LEN(keys); i++) {
		const char *text = text_or(json_get_text(entry, keys[i]), "");

		hash = hash_stable(hash, text, strlen(text));
	}
	return hash & ~(uint64_t)TAG_BITS;
}

static struct listings *listings_of(struct mocha *mocha, uint64_t hash)
{
	return table_value(&mocha->listings,
			   table_add(&mocha->listings, &hash, sizeof(hash), NULL));
}

static bool is_outside_tests(const char *title)
{
	return (text_starts_with(title, "\"") && text_contains(title, "\" hook")) ||
	       text_starts_with(title, "Uncaught error outside test suite");
}

static void hold_entry(struct mocha *mocha, const json_t *entry, uint64_t tag, bool failed)
{
	struct case_record *record = reader_open(&mocha->reader);
	struct case_builder *builder = mocha->reader.builder;
	const char *title = json_get_text(entry, "title"),
		   *full = json_get_text(entry, "fullTitle");
	const json_t *error = json_object_get(entry, "err");
	int64_t retries = json_get_whole(entry, "currentRetry");

	record->name = text_or(title, full);
	if (title && text_ends_with(full, title) && strlen(full) > strlen(title))
		record->classname =
			arena_strndup(&builder->memory, full, strlen(full) - strlen(title) - 1);
	record->file = json_get_text(entry, "file");
	record->seconds = seconds_from_ms(json_get_real(entry, "duration"));
	record->synthetic = failed && is_outside_tests(title);
	record->status = !failed ? CASE_PASSED : record->synthetic ? CASE_ERRORED : CASE_FAILED;
	builder->execution.type = json_get_text(error, "name");
	json_add_lines(builder, BUILDER_MESSAGE, error, "message");
	json_add_lines(builder, BUILDER_DETAILS, error, "stack");
	reader_defer(&mocha->reader, tag | (uint64_t)MIN(retries, READER_MAX_RETRIES));
}

static void add_entry(const json_t *entry, void *context)
{
	struct mocha *mocha = context;
	uint64_t hash = hash_entry(entry);
	bool failed = json_object_size(json_object_get(entry, "err")) > 0;

	if (text_equals(mocha->list, "tests")) {
		if (failed)
			listings_of(mocha, hash)->failed_in_tests++;
		hold_entry(mocha, entry, hash, failed);
	} else if (text_equals(mocha->list, "failures")) {
		listings_of(mocha, hash)->failures++;
		hold_entry(mocha, entry, hash | TAG_IN_FAILURES, true);
	} else if (text_equals(mocha->list, "pending")) {
		listings_of(mocha, hash)->pending++;
	}
}

static int take_member(struct json_pull *in, const char *key)
{
	static const char *const lists[] = { "tests", "failures", "pending", "passes" };
	struct mocha *mocha = in->context;
	json_t *value;

	if (texts_contain((struct texts){ lists, ARRAY_LEN(lists) }, key)) {
		mocha->list = key;
		mocha->has_tests |= text_equals(key, "tests");
		if (json_read_objects(in, add_entry) < 0)
			return -1;
		mocha->has_pending |= text_equals(key, "pending");
		return 0;
	}
	value = json_pull_value(in);
	if (text_equals(key, "stats"))
		mocha->reader.claims_failures |= json_get_whole(value, "failures") > 0;
	json_decref(value);
	return value ? 0 : -1;
}

static void release_entry(struct execution *execution, uint64_t tag, void *context)
{
	struct mocha *mocha = context;
	struct case_record *record = &execution->record;
	uint64_t hash = tag & ~(uint64_t)TAG_BITS;
	size_t entry = table_find(&mocha->listings, &hash, sizeof(hash));
	struct listings none = { 0 };
	struct listings *listed =
		entry == TABLE_ABSENT ? &none : table_value(&mocha->listings, entry);

	if (tag & TAG_IN_FAILURES) {
		if (listed->failed_in_tests)
			return;
	} else if (record->status == CASE_PASSED) {
		/* Where "failures" alone has the error, its entry speaks for the test. */
		if (!listed->failed_in_tests && listed->failures-- > 0)
			return;
		if (listed->pending-- > 0 || (!mocha->has_pending && !record->seconds.known))
			record->status = CASE_SKIPPED;
	}
	reader_add_retries(&mocha->reader, record, (int64_t)(tag & TAG_RETRIES));
	reader_add(&mocha->reader, execution);
}

static void end_document(bool whole, void *context)
{
	struct mocha *mocha = context;

	reader_replay(&mocha->reader, release_entry);
	if (whole)
		reader_check_claims(&mocha->reader);
	reader_begin_batch(&mocha->reader);
	table_release(&mocha->listings);
	mocha->has_pending = false;
}

static int mocha_read(struct source *source, struct report *report, struct error *err)
{
	struct mocha mocha = { .reader.report = report, .listings = TABLE_INIT(struct listings) };
	struct json_pull in = { .source = source, .err = err, .context = &mocha };
	int rc = json_read_documents(&in, take_member, end_document);

	if (!rc && !mocha.has_tests)
		rc = error_set(err, "it has no list of tests");
	return reader_finish(&mocha.reader, rc, err);
}

/* Mochawesome, which has a percentage among the same stats, is another format. */
static bool mocha_detect(const struct file_head *head)
{
	static const char *const stats[] = { "stats", NULL };
	static const char *const lists[] = { "tests", "failures", "pending", "passes", NULL };
	const char *end = head->text + head->len;

	for (const char *at = NULL; (at = file_head_next_object(head, at));) {
		const char *key = text_skip_space(at + 1);

		if (file_head_string_is(key, stats))
			return file_head_member(at, end, "passes") &&
			       !file_head_member(at, end, "passPercent");
		if (file_head_string_is(key, lists))
			return file_head_member(at, end, "fullTitle") != NULL;
	}
	return false;
}

static bool mocha_wrote(const struct xml_element *root)
{
	return text_equals(xml_attr(root, "name"), "Mocha Tests");
}

const struct report_format mocha_format = {
	.name = "mocha",
	.detect = mocha_detect,
	.read = mocha_read,
	.wrote_junit = mocha_wrote,
	.openings = { "{\"stats\":{\"suites\":" },
};
