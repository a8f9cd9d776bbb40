#include "flakes/issue_state.h"

#include <inttypes.h>

#include "base/hash.h"
#include "judge/quarantine_file.h"
#include "parse/json_load.h"
#include "verdict/signature.h"

#define OPENING "<!-- testpipe-flake v1 "
#define OPENING_END " -->"
#define CLOSING "<!-- /testpipe-flake -->"

const char *const tracked_status_names[] = { "flaky", "broken", "fixed", "removed" };

static struct texts take_texts(const json_t *list, struct arena *memory)
{
	const char **items = arena_alloc(memory, json_array_size(list) * sizeof(*items));
	size_t count = 0;

	for (size_t i = 0; i < json_array_size(list); i++)
		if (json_is_string(json_array_get(list, i)))
			items[count++] =
				arena_strdup(memory, json_string_value(json_array_get(list, i)));
	return (struct texts){ items, count };
}

static int64_t take_count(const json_t *object, const char *key)
{
	return MIN(MAX(json_get_int(object, key), 0), INT32_MAX);
}

/* Without a signature an entry would excuse any failure. */
static void take_errors(struct tracked_test *test, const json_t *list, struct arena *memory)
{
	test->errors = arena_alloc(memory, json_array_size(list) * sizeof(*test->errors));
	for (size_t i = 0; i < json_array_size(list); i++) {
		const json_t *error = json_array_get(list, i);
		const char *signature = json_get_text(error, "signature");

		if (signature && signature_is_token(signature))
			test->errors[test->error_count++] = (struct tracked_error){
				arena_strdup(memory, signature),
				take_texts(json_object_get(error, "configs"), memory),
			};
	}
}

static bool take_test(struct tracked_test *test, const json_t *json, struct arena *memory)
{
	*test = (struct tracked_test){
		.id = arena_strdup(memory, json_get_text(json, "id")),
		.runs = take_count(json, "runs"),
		.bad_runs = take_count(json, "bad_runs"),
		.last_flake = json_get_int(json, "last_flake"),
	};
	take_errors(test, json_object_get(json, "errors"), memory);
	for (size_t i = 0; i < ARRAY_LEN(tracked_status_names); i++) {
		test->status = (enum tracked_status)i;
		if (text_equals(json_get_text(json, "status"), tracked_status_names[i]))
			return text_or(test->id, NULL);
	}
	return false;
}

static bool take_state(struct issue_state *state, const json_t *json, struct arena *memory)
{
	const json_t *tests = json_object_get(json, "tests");

	*state = (struct issue_state){
		.tests = arena_alloc(memory, json_array_size(tests) * sizeof(*state->tests)),
		.test_count = json_array_size(tests),
		.file = arena_strdup(memory, json_get_text(json, "file")),
		.reproduce = arena_strdup(memory, json_get_text(json, "reproduce")),
		.began_after = arena_strdup(memory, json_get_text(json, "began_after")),
		.began_by = arena_strdup(memory, json_get_text(json, "began_by")),
		.closed = json_get_flag(json, "closed"),
		.digest = arena_strdup(memory, json_get_text(json, "digest")),
	};
	for (size_t i = 0; i < state->test_count; i++)
		if (!take_test(&state->tests[i], json_array_get(tests, i), memory))
			return false;
	return state->test_count;
}

/* A test's name or error may hold a marker, but the tool never starts a line with one. */
static const char *find_line(const char *text, const char *start)
{
	const char *at = text;

	while ((at = strstr(at, start)) && at != text && at[-1] != '\n')
		at++;
	return at;
}

bool issue_body_parse(struct issue_body *body, const char *given, struct arena *memory)
{
	const char *opening = given ? find_line(given, OPENING) : NULL, *start, *end, *closing;
	json_t *json;
	bool taken;

	if (!opening || !(end = strstr(start = opening + strlen(OPENING), OPENING_END)))
		return false;
	json = json_loadb(start, (size_t)(end - start), 0, NULL);
	taken = take_state(&body->state, json, memory);
	json_decref(json);
	start = end + strlen(OPENING_END);
	start += strspn(start, "\r\n");
	closing = find_line(start, CLOSING);
	end = closing ? closing : start + strlen(start);
	body->before = arena_strndup(memory, given, (size_t)(opening - given));
	body->text = arena_strndup(memory, start, (size_t)(end - start));
	body->after = arena_strdup(memory, closing ? closing + strlen(CLOSING) : "");
	return taken;
}

/* GitHub's editor changes line ends, which is no edit. */
static const char *digest_of(const char *text, struct arena *memory)
{
	char hex[sizeof("0123456789abcdef")];
	uint64_t hash = 0;

	for (size_t len; *(text += strspn(text, " \r\n")); text += len) {
		len = strcspn(text, " \r\n");
		hash = hash_stable(hash, text, len);
	}
	snprintf(hex, sizeof(hex), "%016" PRIx64, hash);
	return arena_strdup(memory, hex);
}

void issue_body_set_text(struct issue_body *body, const char *text, struct arena *memory)
{
	const char *old = body->text ? digest_of(body->text, memory) : NULL;
	const char *new = digest_of(text, memory);

	if (old && (!text_equals(old, body->state.digest) || text_equals(old, new)))
		return;
	body->text = text;
	body->state.digest = new;
}

static json_t *list_of(struct texts texts)
{
	json_t *list = json_array();

	for (size_t i = 0; i < texts.count; i++)
		json_array_append_new(list, json_string(texts.items[i]));
	return list;
}

static json_t *errors_of(const struct tracked_test *test)
{
	json_t *list = json_array();

	for (size_t i = 0; i < test->error_count; i++)
		json_array_append_new(list,
				      json_pack("{ss so}", "signature", test->errors[i].signature,
						"configs", list_of(test->errors[i].configs)));
	return list;
}

/* Characters that could end the comment, or mean something if it were shown, occur only in strings.
 */
static void add_state(struct buf *out, const struct issue_state *state)
{
	json_t *tests = json_array(), *json;
	char *text;

	for (size_t i = 0; i < state->test_count; i++) {
		const struct tracked_test *test = &state->tests[i];

		json_array_append_new(tests,
				      json_pack("{ss ss so sI sI sI}", "id", test->id, "status",
						tracked_status_names[test->status], "errors",
						errors_of(test), "runs", (json_int_t)test->runs,
						"bad_runs", (json_int_t)test->bad_runs,
						"last_flake", (json_int_t)test->last_flake));
	}
	json = json_pack("{so ss* ss* ss* ss* sb ss*}", "tests", tests, "file", state->file,
			 "reproduce", state->reproduce, "began_after", state->began_after,
			 "began_by", state->began_by, "closed", state->closed, "digest",
			 state->digest);
	text = json_dumps(json, JSON_COMPACT);
	if (!text)
		out_of_memory();
	for (const char *at = text; *at; at++) {
		if (strchr("<>@", *at) || (*at == '-' && at[1] == '-'))
			buf_printf(out, "\\u%04x", (unsigned)*at);
		else
			buf_putc(out, *at);
	}
	free(text);
	json_decref(json);
}

void issue_body_add(struct buf *out, const struct issue_body *body)
{
	buf_printf(out, "%s" OPENING, text_or(body->before, ""));
	add_state(out, &body->state);
	buf_printf(out, OPENING_END "\n%s", text_or(body->text, ""));
	if (!text_ends_with(out->data, "\n"))
		buf_putc(out, '\n');
	buf_printf(out, CLOSING "%s", text_or(body->after, ""));
}

/*
 * A line cannot hold a line end, and may be printed in a log. So "?" stands for a control
 * character, and for the start of a workflow command. Gives whether text is as it was.
 */
static bool add_quoted(struct buf *out, const char *text)
{
	bool exact = true;

	buf_putc(out, '"');
	for (; *text; text++) {
		const unsigned char *at = (const unsigned char *)text;
		bool is_c1_control = at[0] == 0xc2 && at[1] >= 0x80 && at[1] < 0xa0;
		bool is_unsafe = (*at < ' ' && *at != '\t') || *at == 0x7f || is_c1_control ||
				 text_starts_with(text, "##[");

		if (*text == '"' || *text == '\\')
			buf_putc(out, '\\');
		buf_putc(out, (char)(is_unsafe ? '?' : *text));
		text += is_c1_control;
		exact &= !is_unsafe;
	}
	buf_putc(out, '"');
	return exact;
}

static void add_entry(struct buf *out, const char *id, const struct tracked_error *error,
		      const char *url)
{
	size_t start = out->len;

	if (add_quoted(out, id) && quarantine_is_glob(id))
		buf_puts(out, " exact");
	buf_printf(out, " signature=%s", error->signature);
	for (size_t i = 0; i < error->configs.count; i++) {
		if (!*error->configs.items[i])
			continue;
		buf_puts(out, " config=");
		add_quoted(out, error->configs.items[i]);
	}
	if (*url)
		buf_printf(out, " link=%s", url);
	if (out->len - start > QUARANTINE_MAX_LINE_BYTES)
		buf_truncate(out, start);
	else
		buf_putc(out, '\n');
}

void issue_state_add_entries(struct buf *out, const struct issue_state *state, const char *url)
{
	for (size_t i = 0; i < state->test_count; i++) {
		const struct tracked_test *test = &state->tests[i];

		for (size_t e = 0; test->status == TRACKED_FLAKY && e < test->error_count; e++)
			add_entry(out, test->id, &test->errors[e], url);
	}
}
