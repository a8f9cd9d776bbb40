#include "report/reader_json.h"

#include "base/utf8.h"
#include "parse/file_head.h"

/* Enough to see a key behind a document's "{" and its indentation. */
#define OPENING_BYTES 256

int json_read_lines(struct source *source, const struct json_lines *handlers, void *context,
		    struct error *err)
{
	struct source_line line;
	struct error damage = ERROR_INIT;
	int rc;

	while ((rc = source_line(source, &line, err)) > 0) {
		const char *text = utf8_skip_bom(line.text);
		json_error_t trouble;
		json_t *event;

		text = text_skip_space(text);
		/* A "{" alone is something that a test printed, unless the file ends there. */
		if (!file_head_opens_object(text) || (!text[1] && line.ended)) {
			if (handlers->other)
				handlers->other(text, context);
			continue;
		}
		event = json_from_text(text, line.len - (size_t)(text - line.text), &trouble);
		if (event)
			handlers->event(event, context);
		else if (!line.ended)
			error_format(&damage, "it is cut off at line %lld", (long long)line.number);
		else if (!*damage.message)
			error_format(&damage, "line %lld: not valid JSON: %s",
				     (long long)line.number, trouble.text);
		json_decref(event);
	}
	return !rc && *damage.message ? error_set(err, "%s", damage.message) : rc;
}

/* Moves to where opening stands within the next line, and gives whether it does. */
static bool skip_within_line(struct json_pull *in, const char *opening)
{
	size_t len;
	const char *text = source_peek(in->source, SOURCE_HEAD_BYTES / 2, &len, in->err);
	const char *at = text ? memmem(text, strcspn(text, "\n"), opening, strlen(opening)) : NULL;

	if (at)
		source_skip(in->source, (size_t)(at - text));
	return at != NULL;
}

/* Moves to the next document. opening may be NULL. Gives 1, 0 at the end, or -1. */
static int find_document(struct json_pull *in, bool (*opens)(const char *text), const char *opening)
{
	for (bool may_indent = true;; may_indent = false) {
		struct source_line line;
		size_t len;
		const char *text = source_peek(in->source, OPENING_BYTES, &len, in->err), *at;

		if (!text || !len)
			return text ? 0 : -1;
		at = utf8_skip_bom(text);
		if (may_indent)
			at = text_skip_space(at);
		if (opens(at)) {
			source_skip(in->source, (size_t)(utf8_skip_bom(text) - text));
			return 1;
		}
		if (opening && skip_within_line(in, opening))
			return 1;
		if (source_line(in->source, &line, in->err) < 0)
			return -1;
		in->newlines++;
	}
}

int json_read_documents(struct json_pull *in, json_pull_fn *member,
			void (*end)(bool whole, void *context))
{
	return json_read_printed(in, NULL, member, end);
}

int json_read_printed(struct json_pull *in, const char *opening, json_pull_fn *member,
		      void (*end)(bool whole, void *context))
{
	int rc;

	while ((rc = find_document(in, file_head_opens_object, opening)) > 0) {
		rc = json_pull_object(in, member);
		end(rc == 0, in->context);
		if (rc < 0)
			break;
	}
	return rc;
}

struct object_list {
	json_object_taker *take;
	void *context;
};

static int take_object(struct json_pull *in, const char *key)
{
	const struct object_list *list = in->context;
	json_t *item = json_pull_value(in);
	int rc = item ? 0 : -1;

	(void)key;
	if (json_is_object(item))
		list->take(item, list->context);
	else if (item)
		rc = error_set(in->err, "line %lld: a test is not an object", in->newlines + 1);
	json_decref(item);
	return rc;
}

int json_read_objects(struct json_pull *in, json_object_taker *take)
{
	struct object_list list = { take, in->context };
	int rc;

	in->context = &list;
	rc = json_pull_array(in, take_object);
	in->context = list.context;
	return rc;
}

/* A list that ends at its bracket is cut off, not a log line. */
static bool may_open_list(const char *text)
{
	return file_head_opens_list(text) || (*text == '[' && !*text_skip_space(text + 1));
}

int json_read_lists(struct json_pull *in, json_object_taker *take)
{
	int rc;

	while ((rc = find_document(in, may_open_list, NULL)) > 0)
		if (json_read_objects(in, take) < 0)
			return -1;
	return rc;
}

int json_keep_member(struct json_pull *in, const char *key, json_t **object)
{
	json_t *value = json_pull_value(in);

	if (!value)
		return -1;
	if (!*object)
		*object = json_object();
	json_object_set_new(*object, key, value);
	return 0;
}

struct maybe_real json_get_real(const json_t *object, const char *key)
{
	const json_t *value = json_object_get(object, key);

	if (json_is_string(value))
		return number_parse_seconds(json_string_value(value));
	return (struct maybe_real){ json_is_number(value), json_number_value(value) };
}

int64_t json_get_whole(const json_t *object, const char *key)
{
	double value = json_get_real(object, key).value;

	return value > 0 && value < (double)INT64_MAX ? (int64_t)value : 0;
}

void json_add_lines(struct case_builder *builder, enum case_builder_text which,
		    const json_t *object, const char *key)
{
	const json_t *lines = json_object_get(object, key);

	case_builder_add_text(builder, which, json_string_value(lines));
	for (size_t i = 0; i < json_array_size(lines); i++)
		case_builder_add_text(builder, which, json_string_value(json_array_get(lines, i)));
}

void json_add_items(struct case_builder *builder, enum case_builder_list which, const json_t *items,
		    const char *key)
{
	for (size_t i = 0; i < json_array_size(items); i++) {
		const json_t *item = json_array_get(items, i);

		case_builder_add_item(builder, which,
				      key ? json_get_text(item, key) : json_string_value(item));
	}
}
