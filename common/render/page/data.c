#include "render/page/data.h"

#include <inttypes.h>
#include <math.h>

#include "checkout/trace_parts.h"
#include "render/links.h"
#include "render/page/images.h"
#include "render/page/payload.h"
#include "render/tries.h"
#include "render/wording.h"
#include "stream/encode.h"
#include "verdict/signature.h"

/* The page shows no time finer than a millisecond, and further digits do not compress. */
#define TIME_STEPS_A_SECOND 10000.0

struct writer {
	const struct findings *findings;
	struct payload payload;
	struct buf *json; /* The payload's. */
	struct buf text;  /* A phrase in the making. */
	struct images images;
	struct trace_parts parts;
};

/* Every member and element is followed by a comma, of which this drops the last. */
static void end(struct writer *out, char bracket)
{
	if (out->json->len && out->json->data[out->json->len - 1] == ',')
		buf_truncate(out->json, out->json->len - 1);
	buf_putc(out->json, bracket);
	payload_settle(&out->payload);
	buf_putc(out->json, ',');
}

static void begin_list(struct writer *out, const char *key)
{
	buf_printf(out->json, "\"%s\":[", key);
}

/* Adds a record's fields as an object that is still open. */
static void begin_record(struct writer *out, const struct record_type *type, const void *record)
{
	record_encode(out->json, type, record);
	buf_truncate(out->json, out->json->len - strlen("}\n"));
	if (out->json->data[out->json->len - 1] != '{')
		buf_putc(out->json, ',');
}

static void add_element(struct writer *out, const char *text)
{
	json_add_string(out->json, text_or(text, ""));
	buf_putc(out->json, ',');
}

static void add_text(struct writer *out, const char *key, const char *text)
{
	buf_printf(out->json, "\"%s\":", key);
	add_element(out, text);
}

/* Adds the phrase as a member, and starts a new one. */
static void add_phrase(struct writer *out, const char *key)
{
	add_text(out, key, out->text.data);
	buf_clear(&out->text);
}

static void add_number(struct writer *out, const char *key, int64_t number)
{
	buf_printf(out->json, "\"%s\":%" PRId64 ",", key, number);
}

/* records is an array of pointers to records of one type. */
static void add_records(struct writer *out, const char *key, const struct record_type *type,
			const void *records, size_t count)
{
	begin_list(out, key);
	for (size_t i = 0; i < count; i++) {
		const void *record;

		memcpy(&record, (const char *)records + i * sizeof(record), sizeof(record));
		begin_record(out, type, record);
		end(out, '}');
	}
	end(out, ']');
}

#define ADD_RECORDS(out, name, type) \
	add_records(out, #name, type, (out)->findings->name.items, (out)->findings->name.count)

static void add_origin(struct writer *out)
{
	const struct origin *run = &out->findings->origin;

	add_text(out, "repo", run->repo);
	add_text(out, "branch", run->branch);
	add_text(out, "sha", run->sha);
	link_to_run(&out->text, run);
	add_phrase(out, "runUrl");
	link_to_commit(&out->text, run, "");
	add_phrase(out, "commitsUrl");
	head_lines_link_prefix(&out->findings->head, &out->text, run);
	add_phrase(out, "filesUrl");
}

/* Of several tallies, nothing would tell whose runs a test's letters speak of. */
static void add_recent_runs(struct writer *out)
{
	const struct findings *findings = out->findings;

	begin_list(out, "runs");
	for (size_t i = 0; findings->summaries == 1 && i < findings->recent_runs.count; i++) {
		const struct recent_run_record *run = findings->recent_runs.items[i];

		begin_record(out, &recent_run_type, run);
		link_to_run(&out->text,
			    &(struct origin){ .repo = text_or(run->repo, findings->origin.repo),
					      .run_id = run->run_id });
		add_phrase(out, "url");
		end(out, '}');
	}
	end(out, ']');
}

static void add_heading(struct writer *out, const char *line)
{
	if (!line)
		return;
	buf_add(&out->text, line, strcspn(line, "\n"));
	add_phrase(out, "heading");
}

static void add_trace(struct writer *out, const char *details)
{
	if (!details)
		return;
	begin_list(out, "trace");
	trace_parts_split(&out->parts, details);
	for (size_t i = 0; i < out->parts.count; i++) {
		const struct trace_part *part = &out->parts.items[i];

		buf_putc(out->json, '{');
		buf_add(&out->text, part->text, part->len);
		/* The trace's last line may have been moved up. */
		if (i + 1 < out->parts.count && !text_ends_with(out->text.data, "\n"))
			buf_putc(&out->text, '\n');
		add_phrase(out, "text");
		if (part->fold != TRACE_OPEN) {
			trace_part_add_label(&out->text, part);
			add_phrase(out, "folded");
		}
		end(out, '}');
	}
	end(out, ']');
}

/* Where a file lay on this machine is of no use to the reader. */
static void add_attachments(struct writer *out, struct saved_file_rows files)
{
	if (!files.count)
		return;
	begin_list(out, "attachments");
	for (size_t i = 0; i < files.count; i++) {
		struct saved_file_row lean = files.items[i];
		size_t image = images_want(&out->images, &lean);

		lean.path = NULL;
		begin_record(out, &saved_file_row_type, &lean);
		add_number(out, "found", files.items[i].path != NULL);
		if (image != TABLE_ABSENT)
			add_number(out, "image", (int64_t)image);
		end(out, '}');
	}
	end(out, ']');
}

static void add_try(struct writer *out, const struct try_row *try, const struct test_record *test)
{
	struct try_row lean = *try;

	lean.details = NULL;
	lean.attachments.count = 0;
	begin_record(out, &try_row_type, &lean);
	add_heading(out, try_headline(test, try));
	add_trace(out, try->details);
	add_attachments(out, try->attachments);
	end(out, '}');
}

static void add_explanation(struct writer *out, const struct test_record *test)
{
	const struct try_row *main_try = tries_main(test);

	add_heading(out, signature_headline(test));
	tries_add_why_new(&out->text, test);
	add_phrase(out, "whyNew");
	add_number(out, "mainTry", main_try ? main_try - test->tries.items : -1);
	add_number(out, "otherErrors", (int64_t)tries_other_errors(test).count);
}

static void add_tests(struct writer *out, const struct test_record *const *tests, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		struct test_record lean = *tests[i];

		lean.details = lean.signature = NULL;
		lean.tries.count = 0;
		begin_record(out, &test_type, &lean);
		add_explanation(out, tests[i]);
		add_trace(out, tests[i]->details);
		begin_list(out, "tries");
		for (size_t t = 0; t < tests[i]->tries.count; t++)
			add_try(out, &tests[i]->tries.items[t], tests[i]);
		end(out, ']');
		end(out, '}');
	}
}

static void add_notable_tests(struct writer *out)
{
	const struct findings *findings = out->findings;

	begin_list(out, "groups");
	for (size_t i = 0; i < findings->groups.count; i++) {
		buf_putc(out->json, '[');
		add_tests(out, findings->groups.items[i].tests, findings->groups.items[i].count);
		end(out, ']');
	}
	end(out, ']');
	add_text(out, "groupsTitle", wording_standing(findings, STANDING_NEW));
	begin_list(out, "sections");
	for (enum standing each = STANDING_NEW + 1; each < STANDING_COUNT; each++) {
		buf_putc(out->json, '{');
		add_text(out, "title", wording_standing(findings, each));
		begin_list(out, "tests");
		add_tests(out, findings->tests[each].items, findings->tests[each].count);
		end(out, ']');
		end(out, '}');
	}
	end(out, ']');
	add_number(out, "tracesDropped", findings->traces_dropped);
	add_number(out, "hasPast", findings_have_past(findings));
}

static void add_images(struct writer *out)
{
	images_load(&out->images);
	begin_list(out, "images");
	for (size_t i = 0; i < out->images.addresses.count; i++)
		buf_printf(out->json, "\"%s\",", buf_text(&out->images.addresses.items[i]));
	end(out, ']');
}

/* Nearly all tests are these, so each is a bare array: id, kind, file, line, time, message. */
static void add_quiet_tests(struct writer *out)
{
	const struct findings *findings = out->findings;
	struct buf *json = out->json;

	begin_list(out, "quietKinds");
	for (size_t i = 0; i < findings->quiet_kinds.count; i++)
		buf_printf(json, "%s,", table_key(&findings->quiet_kinds, i));
	end(out, ']');
	begin_list(out, "quiet");
	for (size_t i = 0; i < findings->quiet.count; i++) {
		const struct quiet_test *test = &findings->quiet.items[i];
		double steps = round(test->seconds.value * TIME_STEPS_A_SECOND);

		buf_putc(json, '[');
		json_add_string(json, test->id);
		buf_putc(json, ',');
		number_add_int(json, test->kind);
		buf_putc(json, ',');
		json_add_string(json, text_or(test->file, ""));
		buf_putc(json, ',');
		number_add_int(json, test->line);
		buf_putc(json, ',');
		if (test->seconds.known && isfinite(steps))
			number_add_real(json, steps / TIME_STEPS_A_SECOND);
		else
			buf_puts(json, "null");
		buf_putc(json, ',');
		if (test->message)
			json_add_string(json, test->message);
		end(out, ']');
	}
	end(out, ']');
}

static void add_problem_group(struct writer *out, const struct problem_group *group,
			      const char *figure)
{
	buf_putc(out->json, '{');
	add_text(out, "kind", group->first->kind);
	add_text(out, "url", group->first->url);
	add_text(out, "figure", figure);
	add_text(out, "message",
		 group->count > 1 ? group->remarks.items[0].text : group->first->message);
	begin_list(out, "remarks");
	for (size_t i = 1; i < group->remarks.count; i++) {
		problem_group_add_remark(&out->text, group, i);
		add_element(out, buf_text(&out->text));
		buf_clear(&out->text);
	}
	end(out, ']');
	begin_list(out, "subjects");
	for (size_t i = 0; i < group->subjects.count; i++)
		add_element(out, group->subjects.items[i]);
	end(out, ']');
	end(out, '}');
}

static void add_problems(struct writer *out)
{
	static const char *const figures[FIGURES] = {
		[FIGURE_COUNTS] = "counts",
		[FIGURE_NEW] = "new",
		[FIGURE_SLOWER] = "slower",
		[FIGURE_COVERAGE] = "coverage",
	};
	const struct findings *findings = out->findings;

	begin_list(out, "errors");
	for (size_t i = 0; i < findings->error_groups.count; i++)
		add_problem_group(out, &findings->error_groups.items[i], NULL);
	end(out, ']');
	begin_list(out, "warnings");
	for (size_t f = 0; f < FIGURES; f++)
		for (size_t i = 0; i < findings->warning_groups[f].count; i++)
			add_problem_group(out, &findings->warning_groups[f].items[i], figures[f]);
	end(out, ']');
}

static void add_config(struct writer *out, const struct config_total *config)
{
	buf_putc(out->json, '{');
	add_text(out, "name", config->name);
	wording_add_balance(&out->text, config);
	add_phrase(out, "balance");
	add_number(out, "passed", config->passed);
	add_number(out, "failed", config->failed);
	add_number(out, "skipped", config->skipped);
	add_number(out, "micros", config->micros);
	add_number(out, "expected", config->shards.expected);
	begin_list(out, "shards");
	for (size_t i = 0; i < config->shards.count; i++) {
		buf_putc(out->json, '{');
		add_number(out, "index", config->shards.items[i].index);
		add_number(out, "micros", config->shards.items[i].micros);
		add_number(out, "failed", config->shards.items[i].failed);
		end(out, '}');
	}
	end(out, ']');
	end(out, '}');
}

static void add_configs(struct writer *out, const char *key, const struct totals *totals)
{
	begin_list(out, key);
	for (size_t i = 0; i < totals->configs.count; i++)
		add_config(out, &totals->configs.items[i]);
	end(out, ']');
}

static void add_coverage(struct writer *out)
{
	const struct coverage_summary_record *coverage = out->findings->coverage;

	ADD_RECORDS(out, files, &coverage_type);
	add_records(out, "coverage", &coverage_summary_type, &coverage, coverage != NULL);
	if (coverage)
		wording_add_coverage(&out->text, coverage);
	add_phrase(out, "coverageText");
}

void page_data_write(const struct findings *findings, struct outfile *file)
{
	struct writer writer = { .findings = findings, .payload.file = file }, *out = &writer;

	out->json = &out->payload.json;
	buf_putc(out->json, '{');
	add_origin(out);
	add_recent_runs(out);
	add_notable_tests(out);
	add_images(out);
	add_quiet_tests(out);
	add_problems(out);
	ADD_RECORDS(out, gates, &gate_type);
	ADD_RECORDS(out, reenabled, &rerun_type);
	ADD_RECORDS(out, releases, &release_type);
	ADD_RECORDS(out, added, &change_type);
	ADD_RECORDS(out, removed, &change_type);
	ADD_RECORDS(out, slower, &slow_type);
	add_coverage(out);
	add_configs(out, "configs", &findings->totals);
	add_configs(out, "earlierConfigs", &findings->earlier_totals);
	buf_puts(out->json, "\"summary\":");
	record_encode(out->json, &summary_type, &findings->summary);
	buf_putc(out->json, '}');
	payload_finish(&out->payload);
	images_release(&out->images);
	free(out->parts.items);
	buf_release(&out->text);
}
