#include "parse/json_pull.h"

#include "base/text.h"

/* How far the search for the end of a value has come. */
struct extent {
	size_t len;
	size_t depth;
	long long newlines;
	bool in_string, escaped;
};

/* The next character that is not white space, which is not taken; 0 at the end, or -1. */
static int peek(struct json_pull *in)
{
	for (;;) {
		size_t len, at = 0;
		const char *text = source_peek(in->source, 1, &len, in->err);

		if (!text || !len)
			return text ? 0 : -1;
		for (; ascii_is_space(text[at]); at++)
			in->newlines += text[at] == '\n';
		source_skip(in->source, at);
		if (at < len)
			return (unsigned char)text[at];
	}
}

static int fail_cut(struct json_pull *in)
{
	return error_set(in->err, "the JSON is cut off at line %lld", in->newlines + 1);
}

/* Takes the next character, which must be one of choices, and gives it; or -1. */
static int expect(struct json_pull *in, const char *choices)
{
	int c = peek(in);

	if (c <= 0)
		return c < 0 ? -1 : fail_cut(in);
	if (!strchr(choices, c))
		return error_set(in->err, "line %lld: expected '%c' in the JSON", in->newlines + 1,
				 *choices);
	source_skip(in->source, 1);
	return c;
}

/* Tells whether the value ends within text. Whether it is valid is for jansson to say. */
static bool find_end(struct extent *value, const char *text, size_t len)
{
	for (; value->len < len; value->len++) {
		char c = text[value->len];

		if (value->in_string) {
			value->in_string = value->escaped || c != '"';
			value->escaped = !value->escaped && c == '\\';
		} else if (!value->depth && (c == ',' || c == ':' || c == ']' || c == '}')) {
			return true;
		} else {
			value->in_string = c == '"';
			value->depth += c == '[' || c == '{';
			value->depth -= c == ']' || c == '}';
			value->newlines += c == '\n';
		}
	}
	return false;
}

/* Shows the whole of the next value. NULL on failure. */
static const char *show_value(struct json_pull *in, struct extent *value)
{
	while (value->len <= JSON_PULL_MAX_VALUE_BYTES) {
		size_t len;
		const char *text = source_peek(in->source, value->len + 1, &len, in->err);

		if (!text)
			return NULL;
		if (len == value->len) {
			in->newlines += value->newlines;
			fail_cut(in);
			return NULL;
		}
		if (find_end(value, text, len))
			return text;
	}
	error_format(in->err, "line %lld: a JSON value is longer than %zu MiB", in->newlines + 1,
		     JSON_PULL_MAX_VALUE_BYTES >> 20);
	return NULL;
}

json_t *json_pull_value(struct json_pull *in)
{
	struct extent extent = { 0 };
	const char *text = show_value(in, &extent);
	json_error_t trouble;
	json_t *value;

	if (!text)
		return NULL;
	value = json_from_text(text, extent.len, &trouble);
	if (!value)
		error_format(in->err, "line %lld: not valid JSON: %s", in->newlines + trouble.line,
			     trouble.text);
	source_skip(in->source, extent.len);
	in->newlines += extent.newlines;
	return value;
}

int json_pull_skip(struct json_pull *in)
{
	json_t *value = json_pull_value(in);

	json_decref(value);
	return value ? 0 : -1;
}

static int take_member(struct json_pull *in, json_pull_fn *member)
{
	json_t *key = json_pull_value(in);
	int rc = -1;

	if (key && !json_is_string(key))
		error_format(in->err, "line %lld: expected a key in the JSON", in->newlines + 1);
	else if (key && expect(in, ":") > 0)
		rc = member(in, json_string_value(key));
	json_decref(key);
	return rc;
}

static int take_sequence(struct json_pull *in, bool keyed, json_pull_fn *take)
{
	const char *endings = keyed ? "}," : "],";
	int c;

	if (expect(in, keyed ? "{" : "[") < 0)
		return -1;
	if (peek(in) == *endings)
		return expect(in, endings) < 0 ? -1 : 0;
	do {
		if ((keyed ? take_member(in, take) : take(in, NULL)) < 0)
			return -1;
	} while ((c = expect(in, endings)) == ',');
	return c < 0 ? -1 : 0;
}

int json_pull_object(struct json_pull *in, json_pull_fn *member)
{
	return take_sequence(in, true, member);
}

int json_pull_array(struct json_pull *in, json_pull_fn *item)
{
	return take_sequence(in, false, item);
}

int json_pull_documents(struct json_pull *in, json_pull_fn *member)
{
	int c;

	do {
		if (json_pull_object(in, member) < 0)
			return -1;
	} while ((c = peek(in)) > 0);
	return c;
}
