/* Cucumber's JSON: a list of features, whose scenarios have no result but those of their steps. */
#include "report/case_cleanup.h"
#include "report/format.h"
#include "report/reader_json.h"

#define NANOSECONDS_PER_MS 1e6

struct cucumber {
	struct reader reader;
	struct table names; /* Of a feature's scenarios, with how many have had each. */
	struct buf name, classname, file;
};

/* Cucumber fails a run for an undefined step, unless it is told not to be strict. */
static const struct outcome outcomes[] = {
	{ "passed", CASE_PASSED },   { "failed", CASE_FAILED },	   { "skipped", CASE_SKIPPED },
	{ "pending", CASE_SKIPPED }, { "untested", CASE_SKIPPED }, { NULL, CASE_ERRORED },
};

static bool is_behave_step(const json_t *step)
{
	return json_object_get(step, "step_type") != NULL;
}

/* Behave lists no hooks, so one that failed shows only in the status of its scenario or feature. */
static bool claims_failure(const json_t *element)
{
	const char *word = json_get_text(element, "status");

	return text_equals(word, "failed") || text_ends_with(word, "error");
}

/* Behave has "FILE:LINE" in place of a uri and a line. */
static int64_t line_of(const json_t *element)
{
	const char *colon = strrchr(text_or(json_get_text(element, "location"), ""), ':');
	int64_t line = json_get_whole(element, "line");

	if (!line && colon)
		number_parse_int(colon + 1, &line);
	return line;
}

static void find_file(struct buf *file, const json_t *feature)
{
	const char *uri = json_get_text(feature, "uri");
	const char *location = text_or(json_get_text(feature, "location"), "");

	buf_set(file, text_or(text_after(uri, "file:"), uri));
	if (!uri && strchr(location, ':'))
		buf_add(file, location, (size_t)(strrchr(location, ':') - location));
	case_cleanup_shorten(file);
}

/* A step that did not run makes the scenario a skip, unless another went wrong. */
static void add_step(struct case_builder *builder, const json_t *step)
{
	struct case_record *record = &builder->execution.record;
	const json_t *result = json_object_get(step, "result");
	const char *word = result ? json_get_text(result, "status") : "skipped";
	enum case_status status = outcome_status(outcomes, word);
	struct maybe_real time = json_get_real(result, "duration");
	const char *keyword = text_or(json_get_text(step, "keyword"), "a hook");
	char *where;

	/* Behave counts in seconds. */
	if (is_behave_step(step))
		time.value *= 1000 * NANOSECONDS_PER_MS;
	record->seconds.known |= time.known;
	record->seconds.value += time.value / NANOSECONDS_PER_MS;
	if (status == CASE_SKIPPED && !case_status_is_bad(record->status))
		record->status = status;
	if (!case_status_is_bad(status))
		return;
	record->status = MAX(record->status, status);
	where = xasprintf("%s step: %s%s%s", text_or(word, "unknown"), keyword,
			  is_behave_step(step) ? " " : "",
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
	int64_t line = line_of(json_array_get(elements, at));

	at += is_background(json_array_get(elements, at + 1)) ? 2 : 1;
	return line && line == line_of(json_array_get(elements, at));
}

/* The rows of an outline may share a name, so all but the first get their number. */
static void make_name(struct cucumber *cucumber, const json_t *scenario)
{
	int64_t *count;

	buf_set(&cucumber->name, text_or(json_get_text(scenario, "name"), "(no name)"));
	count = table_put(&cucumber->names, cucumber->name.data);
	if (++*count > 1)
		buf_printf(&cucumber->name, " #%lld", (long long)*count);
	case_cleanup_shorten(&cucumber->name);
}

static void add_scenario(struct cucumber *cucumber, const json_t *background,
			 const json_t *scenario, bool is_again)
{
	struct case_record *record = reader_open(&cucumber->reader);
	struct case_builder *builder = cucumber->reader.builder;
	const json_t *tags = json_object_get(scenario, "tags");

	*record = (struct case_record){ .name = cucumber->name.data,
					.classname = buf_text_or_null(&cucumber->classname),
					.file = buf_text_or_null(&cucumber->file),
					.line = line_of(scenario),
					.status = CASE_PASSED };
	/* Behave has the background's results among the scenario's own steps. */
	if (!is_behave_step(json_array_get(json_object_get(background, "steps"), 0)))
		add_steps(builder, background);
	add_steps(builder, scenario);
	if (claims_failure(scenario) && !case_status_is_bad(record->status)) {
		record->status = CASE_ERRORED;
		record->message = READER_UNTOLD_ERROR;
	}
	record->seconds = seconds_from_ms(record->seconds);
	record->retried = is_again && case_status_is_bad(record->status);
	json_add_items(builder, BUILDER_LABELS, tags,
		       json_is_object(json_array_get(tags, 0)) ? "name" : NULL);
	reader_submit(&cucumber->reader);
}

static void add_feature(const json_t *feature, void *context)
{
	struct cucumber *cucumber = context;
	struct reader *reader = &cucumber->reader;
	const json_t *elements = json_object_get(feature, "elements"), *background = NULL;
	int64_t bad_before = reader->bad;
	bool is_again = false;

	reader_begin_batch(reader);
	buf_set(&cucumber->classname, json_get_text(feature, "name"));
	case_cleanup_shorten(&cucumber->classname);
	find_file(&cucumber->file, feature);
	for (size_t i = 0; i < json_array_size(elements); i++) {
		const json_t *element = json_array_get(elements, i);

		if (is_background(element)) {
			background = element;
			continue;
		}
		if (!is_again)
			make_name(cucumber, element);
		is_again = is_repeated(elements, i);
		add_scenario(cucumber, background, element, is_again);
		background = NULL;
	}
	if (claims_failure(feature) && reader->bad == bad_before)
		reader_add_error(reader, buf_text_or_null(&cucumber->file), READER_UNTOLD_ERROR);
	table_release(&cucumber->names);
}

static int cucumber_read(struct source *source, struct report *report, struct error *err)
{
	struct cucumber cucumber = { .reader.report = report, .names = TABLE_INIT(int64_t) };
	struct json_pull in = { .source = source, .err = err, .context = &cucumber };
	int rc = json_read_lists(&in, add_feature);

	buf_release(&cucumber.name);
	buf_release(&cucumber.classname);
	buf_release(&cucumber.file);
	return reader_finish(&cucumber.reader, rc, err);
}

static bool cucumber_detect(const struct file_head *head)
{
	const char *at = file_head_first_list(head), *end = head->text + head->len;

	if (!at || !file_head_member(at, end, "keyword"))
		return false;
	/* Behave leaves a feature with no elements if the hook before it failed. */
	return (text_starts_with(file_head_member(at, end, "elements"), "[") &&
		text_starts_with(file_head_member(at, end, "steps"), "[")) ||
	       (file_head_member(at, end, "location") && file_head_member(at, end, "status") &&
		text_contains(at, ".feature:"));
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
