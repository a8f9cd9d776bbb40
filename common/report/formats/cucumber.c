/* Cucumber's JSON: a list of features, whose scenarios have no result but those of their steps. */
#include "report/format.h"
#include "report/reader_json.h"

#define NANOSECONDS_PER_MS 1e6

struct cucumber {
	struct reader reader;
	struct table names; /* Of a feature's scenarios, with how many have had each. */
	struct buf name;
};

/* Cucumber fails a run for an undefined step, unless it is told not to be strict. */
static const struct outcome outcomes[] = {
	{ "passed", CASE_PASSED },   { "failed", CASE_FAILED },	   { "skipped", CASE_SKIPPED },
	{ "pending", CASE_SKIPPED }, { "untested", CASE_SKIPPED }, { NULL, CASE_ERRORED },
};

/* A step that did not run makes the scenario a skip, unless another went wrong. */
static void add_step(struct case_builder *builder, const json_t *step)
{
	struct case_record *record = &builder->execution.record;
	const json_t *result = json_object_get(step, "result");
	const char *word = result ? json_get_text(result, "status") : "skipped";
	enum case_status status = outcome_status(outcomes, word);
	struct maybe_real time = json_get_real(result, "duration");
	char *where;

	/* Behave, which has a type for each step, counts in seconds. */
	if (json_object_get(step, "step_type"))
		time.value *= 1000 * NANOSECONDS_PER_MS;
	record->seconds.known |= time.known;
	record->seconds.value += time.value / NANOSECONDS_PER_MS;
	if (status == CASE_SKIPPED && !case_status_is_bad(record->status))
		record->status = status;
	if (!case_status_is_bad(status))
		return;
	record->status = MAX(record->status, status);
	where = xasprintf("%s step: %s%s", text_or(word, "unknown"),
			  text_or(json_get_text(step, "keyword"), "a hook"),
			  text_or(json_get_text(step, "name"), ""));
	json_add_lines(builder, BUILDER_DETAILS, result, "error_message");
	case_builder_add_text(builder, BUILDER_DETAILS, where);
	free(where);
}

static void add_steps(struct case_builder *builder, const json_t *element)
{
	static const char *const lists[] = { "before", "steps", "after" };

	for (size_t i = 0; i < ARRAY_LEN(lists); i++) {
		const json_t *steps = json_object_get(element, lists[i]);

		for (size_t j = 0; j < json_array_size(steps); j++)
			add_step(builder, json_array_get(steps, j));
	}
}

static bool is_background(const json_t *element)
{
	return text_equals(json_get_text(element, "type"), "background");
}

/* A scenario that was tried again stands again, with the same line. */
static bool is_repeated(const json_t *elements, size_t at)
{
	int64_t line = json_get_whole(json_array_get(elements, at), "line");

	at += is_background(json_array_get(elements, at + 1)) ? 2 : 1;
	return line && line == json_get_whole(json_array_get(elements, at), "line");
}

/* The rows of an outline may share a name, so all but the first get their number. */
static void make_name(struct cucumber *cucumber, const json_t *scenario)
{
	int64_t *count;

	buf_set(&cucumber->name, text_or(json_get_text(scenario, "name"), "(no name)"));
	count = table_put(&cucumber->names, cucumber->name.data);
	if (++*count > 1)
		buf_printf(&cucumber->name, " #%lld", (long long)*count);
}

static void add_feature(const json_t *feature, void *context)
{
	struct cucumber *cucumber = context;
	struct reader *reader = &cucumber->reader;
	const json_t *elements = json_object_get(feature, "elements"), *background = NULL;
	bool is_again = false;

	reader_begin_batch(reader);
	for (size_t i = 0; i < json_array_size(elements); i++) {
		const json_t *element = json_array_get(elements, i);
		struct case_record *record;

		if (is_background(element)) {
			background = element;
			continue;
		}
		if (!is_again)
			make_name(cucumber, element);
		is_again = is_repeated(elements, i);
		record = reader_open(reader);
		*record = (struct case_record){ .name = cucumber->name.data,
						.classname = json_get_text(feature, "name"),
						.file = json_get_text(feature, "uri"),
						.line = json_get_whole(element, "line"),
						.status = CASE_PASSED };
		record->file = text_or(text_after(record->file, "file:"), record->file);
		add_steps(reader->builder, background);
		add_steps(reader->builder, element);
		record->seconds = seconds_from_ms(record->seconds);
		record->retried = is_again && case_status_is_bad(record->status);
		json_add_items(reader->builder, BUILDER_LABELS, json_object_get(element, "tags"),
			       "name");
		reader_submit(reader);
		background = NULL;
	}
	table_release(&cucumber->names);
}

static int cucumber_read(struct source *source, struct report *report, struct error *err)
{
	struct cucumber cucumber = { .reader.report = report, .names = TABLE_INIT(int64_t) };
	struct json_pull in = { .source = source, .err = err, .context = &cucumber };
	int rc = json_read_lists(&in, add_feature);

	buf_release(&cucumber.name);
	return reader_finish(&cucumber.reader, rc, err);
}

static bool cucumber_detect(const struct file_head *head)
{
	const char *at = file_head_first_list(head), *end = head->text + head->len;

	return at && text_starts_with(file_head_member(at, end, "elements"), "[") &&
	       file_head_member(at, end, "keyword") &&
	       text_starts_with(file_head_member(at, end, "steps"), "[");
}

static bool cucumber_wrote(const struct xml_element *root)
{
	return text_starts_with(xml_attr(root, "name"), "cucumber") ||
	       text_starts_with(xml_attr(root, "name"), "Cucumber");
}

const struct report_format cucumber_format = { .name = "cucumber",
					       .detect = cucumber_detect,
					       .read = cucumber_read,
					       .wrote_junit = cucumber_wrote };
