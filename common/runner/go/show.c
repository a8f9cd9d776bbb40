#include "parse/json_load.h"
#include "runner/go/run.h"

#define INDENT "    "

/* What go test would be holding back. */
struct go_shown {
	struct table held; /* From the id of a package or a running test to a struct buf. */
	struct buf id;
};

static struct buf *held(struct go_shown *state, const char *package, const char *test, size_t len)
{
	buf_set(&state->id, package);
	if (test)
		buf_printf(&state->id, GO_JOINT "%.*s", (int)len, test);
	return table_put(&state->held, buf_text(&state->id));
}

/* A running test has a log, if only an empty one. */
static void start_test(struct go_shown *state, const char *package, const char *test)
{
	struct buf *log = held(state, package, test, strlen(test));

	buf_reserve(log, 1);
	buf_advance(log, 0);
}

static bool is_running(struct go_shown *state, const char *package, const char *test, size_t len)
{
	return held(state, package, test, len)->data != NULL;
}

/* The name of a subtest may have slashes of its own. Gives 0 for a test that has no parent. */
static size_t parent_len(struct go_shown *state, const char *package, const char *test)
{
	size_t len = strlen(test);

	while (len && (test[--len] != '/' || !is_running(state, package, test, len)))
		continue;
	return len;
}

static void add_indented(struct buf *out, const char *text)
{
	while (*text) {
		size_t len = strcspn(text, "\n");

		len += text[len] == '\n';
		buf_puts(out, INDENT);
		buf_add(out, text, len);
		text += len;
	}
}

/* A test's result comes before its log, and a subtest's within its parent's. */
static void end_test(struct go_run *run, const char *package, const char *test, const char *result)
{
	struct buf *log = held(run->shown, package, test, strlen(test));
	char *text = xasprintf("%s%s", result, buf_text(log));
	size_t len;

	buf_release(log);
	len = parent_len(run->shown, package, test);
	if (run->is_verbose || text_starts_with(result, "--- FAIL: ")) {
		if (len)
			add_indented(held(run->shown, package, test, len), text);
		else
			buf_puts(held(run->shown, package, NULL, 0), text);
	}
	free(text);
}

static void take_output(struct go_run *run, const char *package, const char *test,
			const char *output)
{
	const char *bare = text_skip_space(output);
	size_t len = test ? strlen(test) : 0;
	bool runs = test && is_running(run->shown, package, test, len);

	if (runs && (text_starts_with(bare, "--- PASS: ") || text_starts_with(bare, "--- FAIL: ") ||
		     text_starts_with(bare, "--- SKIP: ")))
		end_test(run, package, test, bare);
	else if (run->is_verbose || !runs)
		buf_puts(held(run->shown, package, NULL, 0), output);
	else if (!text_starts_with(output, "=== "))
		buf_puts(held(run->shown, package, text_starts_with(output, INDENT) ? test : NULL,
			      len),
			 output);
}

/* Of a package that has passed, go shows just the last line. */
static void show_package(struct go_run *run, const char *package, bool passed, struct buf *shown)
{
	struct buf *output = held(run->shown, package, NULL, 0);
	bool is_brief = passed && !run->is_verbose && !run->is_local;
	size_t from = is_brief && output->len ? output->len - 1 : 0;

	while (from && output->data[from - 1] != '\n')
		from--;
	buf_puts(shown, buf_text(output) + from);
	buf_release(output);
}

void go_show(struct invocation *invocation, const char *line, struct buf *shown)
{
	struct go_run *run = invocation->state;
	json_error_t ignored;
	json_t *event = run->shows_events ? NULL : json_from_text(line, strlen(line), &ignored);
	const char *action = json_get_text(event, "Action"), *test = json_get_text(event, "Test");
	const char *package = json_get_text(event, "Package");
	const char *output = json_get_text(event, "Output");
	bool passed = text_equals(action, "pass") || text_equals(action, "skip");

	if (!run->shown) {
		run->shown = xcalloc(1, sizeof(*run->shown));
		run->shown->held = (struct table)TABLE_INIT(struct buf);
	}
	if (!action || !package)
		buf_puts(shown, action ? output : line);
	else if (output)
		take_output(run, package, test, output);
	else if (test && text_equals(action, "run"))
		start_test(run->shown, package, test);
	if (package && (run->streams || (!test && (passed || text_equals(action, "fail")))))
		show_package(run, package, passed, shown);
	json_decref(event);
}

void go_show_end(struct go_run *run)
{
	if (!run->shown)
		return;
	for (size_t i = 0; i < run->shown->held.count; i++)
		buf_release(table_value(&run->shown->held, i));
	table_release(&run->shown->held);
	buf_release(&run->shown->id);
	free(run->shown);
	run->shown = NULL;
}
