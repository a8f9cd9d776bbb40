/*
 * Fills the slots of page.html. Text from the records reaches the page only as JSON, and page.js
 * puts that into text nodes, so none of it is ever parsed as markup.
 */
#include "render/page.h"

#include <inttypes.h>

#include "base/outfile.h"
#include "base/version.h"
#include "parse/xml_write.h"
#include "render/assets.h"
#include "render/links.h"
#include "render/wording.h"
#include "stream/encode.h"

struct page {
	const struct findings *findings;
	struct outfile *file;
	struct buf json; /* Data that flush_json() has yet to write. */
	struct buf text; /* A phrase in the making. */
};

static void put(struct page *page, const char *text)
{
	outfile_write(page->file, text, strlen(text));
}

/* With no "<" in it, nothing can end the script element that holds it. */
static void flush_json(struct page *page)
{
	const char *at = buf_text(&page->json), *angle;

	for (; (angle = strchr(at, '<')); at = angle + 1) {
		outfile_write(page->file, at, (size_t)(angle - at));
		put(page, "\\u003c");
	}
	put(page, at);
	buf_clear(&page->json);
}

/* Adds the phrase as a member, and starts a new one. */
static void add_phrase(struct page *page, const char *key)
{
	buf_printf(&page->json, "\"%s\":", key);
	json_add_string(&page->json, buf_text(&page->text));
	buf_putc(&page->json, ',');
	buf_clear(&page->text);
}

/* records is an array of pointers to records of one type. */
static void add_list(struct page *page, const struct record_type *type, const void *records,
		     size_t count)
{
	buf_putc(&page->json, '[');
	for (size_t i = 0; i < count; i++) {
		const void *record;

		memcpy(&record, (const char *)records + i * sizeof(record), sizeof(record));
		buf_puts(&page->json, i ? "," : "");
		record_encode(&page->json, type, record);
		flush_json(page);
	}
	buf_putc(&page->json, ']');
}

static void add_member(struct page *page, const char *key, const struct record_type *type,
		       const void *records, size_t count)
{
	buf_printf(&page->json, "\"%s\":", key);
	add_list(page, type, records, count);
	buf_putc(&page->json, ',');
}

#define ADD_RECORDS(page, name, type) \
	add_member(page, #name, type, (page)->findings->name.items, (page)->findings->name.count)

static void add_run(struct page *page)
{
	const struct origin *run = &page->findings->origin;

	buf_set(&page->text, run->repo);
	add_phrase(page, "repo");
	buf_set(&page->text, run->branch);
	add_phrase(page, "branch");
	buf_set(&page->text, run->sha);
	add_phrase(page, "sha");
	link_to_run(&page->text, run);
	add_phrase(page, "runUrl");
	link_to_commit(&page->text, run, "");
	add_phrase(page, "commitsUrl");
	head_lines_link_prefix(&page->findings->head, &page->text, run);
	add_phrase(page, "filesUrl");
}

static void add_notable_tests(struct page *page)
{
	const struct findings *findings = page->findings;

	buf_puts(&page->json, "\"groups\":[");
	for (size_t i = 0; i < findings->groups.count; i++) {
		buf_puts(&page->json, i ? "," : "");
		add_list(page, &test_type, findings->groups.items[i].tests,
			 findings->groups.items[i].count);
	}
	buf_puts(&page->json, "],");
	buf_set(&page->text, wording_standing(findings, STANDING_NEW));
	add_phrase(page, "groupsTitle");
	buf_puts(&page->json, "\"sections\":[");
	for (enum standing each = STANDING_NEW + 1; each < STANDING_COUNT; each++) {
		buf_printf(&page->json,
			   "{\"title\":\"%s\",\"tests\":", wording_standing(findings, each));
		add_list(page, &test_type, findings->tests[each].items,
			 findings->tests[each].count);
		buf_puts(&page->json, each + 1 < STANDING_COUNT ? "}," : "}],");
	}
	buf_printf(&page->json, "\"tracesDropped\":%" PRId64 ",", findings->traces_dropped);
}

/* Nearly all tests are these, so each is a bare array: id, verdict, file, line, time, message. */
static void add_quiet_tests(struct page *page)
{
	struct buf *json = &page->json;

	buf_puts(json, "\"quiet\":[");
	for (size_t i = 0; i < page->findings->quiet.count; i++) {
		const struct quiet_test *test = &page->findings->quiet.items[i];

		buf_puts(json, i ? ",\n[" : "[");
		json_add_string(json, test->id);
		buf_printf(json, ",\"%s\",", verdict_names[test->verdict]);
		json_add_string(json, text_or(test->file, ""));
		buf_printf(json, ",%" PRId64 ",", test->line);
		if (test->seconds.known)
			number_add_real(json, test->seconds.value);
		else
			buf_puts(json, "null");
		if (test->message) {
			buf_putc(json, ',');
			json_add_string(json, test->message);
		}
		buf_putc(json, ']');
		flush_json(page);
	}
	buf_puts(json, "],");
}

static void add_config(struct page *page, const struct config_total *config)
{
	buf_putc(&page->json, '{');
	buf_set(&page->text, config->name);
	add_phrase(page, "name");
	wording_add_balance(&page->text, config);
	add_phrase(page, "balance");
	buf_printf(&page->json,
		   "\"passed\":%" PRId64 ",\"failed\":%" PRId64 ",\"skipped\":%" PRId64
		   ",\"micros\":%" PRId64 ",\"expected\":%" PRId64 ",\"shards\":[",
		   config->passed, config->failed, config->skipped, config->micros,
		   config->shards.expected);
	for (size_t i = 0; i < config->shards.count; i++) {
		const struct shard_total *shard = &config->shards.items[i];

		buf_printf(&page->json,
			   "%s{\"index\":%" PRId64 ",\"micros\":%" PRId64 ",\"failed\":%" PRId64
			   "}",
			   i ? "," : "", shard->index, shard->micros, shard->failed);
	}
	buf_puts(&page->json, "]}");
}

static void put_data(struct page *page)
{
	const struct findings *findings = page->findings;

	buf_putc(&page->json, '{');
	add_run(page);
	add_notable_tests(page);
	add_quiet_tests(page);
	ADD_RECORDS(page, errors, &problem_type);
	ADD_RECORDS(page, warnings, &problem_type);
	ADD_RECORDS(page, gates, &gate_type);
	ADD_RECORDS(page, reenabled, &rerun_type);
	ADD_RECORDS(page, releases, &release_type);
	ADD_RECORDS(page, removed, &change_type);
	ADD_RECORDS(page, slower, &slow_type);
	ADD_RECORDS(page, files, &coverage_type);
	add_member(page, "coverage", &coverage_summary_type, &findings->coverage,
		   findings->coverage != NULL);
	if (findings->coverage)
		wording_add_coverage(&page->text, findings->coverage);
	add_phrase(page, "coverageText");
	buf_puts(&page->json, "\"configs\":[");
	for (size_t i = 0; i < findings->totals.configs.count; i++) {
		buf_puts(&page->json, i ? "," : "");
		add_config(page, &findings->totals.configs.items[i]);
	}
	buf_puts(&page->json, "],\"summary\":");
	record_encode(&page->json, &summary_type, &findings->summary);
	buf_putc(&page->json, '}');
	flush_json(page);
}

static void put_wording(struct page *page, void (*add)(struct buf *, const struct findings *))
{
	add(&page->text, page->findings);
	put(page, buf_text(&page->text));
	buf_clear(&page->text);
}

static void add_title(struct buf *out, const struct findings *findings)
{
	xml_add_text(out, findings->title);
	buf_puts(out, findings->title ? ": " : "");
	wording_add_headline(out, findings);
}

static void fill_slot(struct page *page, const char *slot)
{
	static const char *const moods[] = {
		[MOOD_GOOD] = "good", [MOOD_DOUBTFUL] = "doubtful", [MOOD_BAD] = "bad"
	};

	if (text_starts_with(slot, "{{style}}"))
		put(page, asset_page_css);
	else if (text_starts_with(slot, "{{script}}"))
		put(page, asset_page_js);
	else if (text_starts_with(slot, "{{data}}"))
		put_data(page);
	else if (text_starts_with(slot, "{{headline}}"))
		put_wording(page, add_title);
	else if (text_starts_with(slot, "{{advice}}"))
		put_wording(page, wording_add_advice);
	else if (text_starts_with(slot, "{{counts}}"))
		put_wording(page, wording_add_counts);
	else if (text_starts_with(slot, "{{mood}}"))
		put(page, moods[wording_mood(page->findings)]);
	else if (text_starts_with(slot, "{{version}}"))
		put(page, TESTPIPE_VERSION);
}

int page_write(const struct findings *findings, const char *path, struct error *err)
{
	struct page page = { .findings = findings, .file = outfile_new(path, err) };
	const char *at = asset_page_html, *slot;
	int rc;

	if (!page.file)
		return -1;
	for (; (slot = strstr(at, "{{")); at = strstr(slot, "}}") + 2) {
		outfile_write(page.file, at, (size_t)(slot - at));
		fill_slot(&page, slot);
	}
	put(&page, at);
	rc = outfile_commit(page.file, err);
	outfile_free(page.file);
	buf_release(&page.json);
	buf_release(&page.text);
	return rc;
}
