#include "render/annotations.h"

#include <inttypes.h>

#include "checkout/trace_parts.h"
#include "render/wording.h"
#include "verdict/signature.h"

/* The runner keeps 4,096 characters of a message, and the API takes a title of 255. */
#define MAX_MESSAGE_BYTES 4000
#define MAX_TITLE_BYTES 250
#define CONFIGS_NAMED 10
/* So many problems and gates go before the first failure; a flood of them must not hide it. */
#define LEADING_PROBLEMS 3

struct collector {
	struct annotations *result;
	const struct findings *findings;
	struct buf title, message, inert; /* The first two are the next annotation's raw texts. */
};

/* Counts an annotation, and tells whether it is worth wording. */
static bool begin(struct collector *notes, enum annotation_level level)
{
	buf_clear(&notes->title);
	buf_clear(&notes->message);
	if (notes->result->counts[level]++ < notes->result->most_per_level &&
	    notes->result->list.count < notes->result->most_in_all)
		return true;
	notes->result->left_out++;
	return false;
}

static const char *keep_line(struct collector *notes, const char *text, size_t max_bytes)
{
	buf_clear(&notes->inert);
	text_add_inert(&notes->inert, text);
	text_shorten(&notes->inert, max_bytes);
	return arena_strdup(&notes->result->memory, buf_text(&notes->inert));
}

static const char *keep_lines(struct collector *notes, const char *text)
{
	buf_clear(&notes->inert);
	text_add_indented(&notes->inert, text, "");
	text_trim(&notes->inert);
	text_shorten(&notes->inert, MAX_MESSAGE_BYTES);
	return arena_strdup(&notes->result->memory, text_or(notes->inert.data, "No message."));
}

/* GitHub shows an annotation in the head's files. */
static void move_to_head(struct collector *notes, const char **path, struct line_range *lines)
{
	const char *tested_path = *path;
	int64_t tested_line = lines->first;
	enum head_answer answer = head_lines_move(&notes->findings->head, path, lines);
	struct buf message = BUF_INIT;

	notes->result->unplaced += answer == HEAD_UNKNOWN;
	if (answer != HEAD_LACKS_IT)
		return;
	buf_printf(&message, "At %s", tested_path);
	if (tested_line > 0)
		buf_printf(&message, ":%" PRId64, tested_line);
	buf_printf(&message, " of the merge, which comes from the base branch.\n\n%s",
		   buf_text(&notes->message));
	buf_release(&notes->message);
	notes->message = message;
}

static void finish(struct collector *notes, enum annotation_level level, const char *path,
		   struct line_range lines)
{
	struct annotation *annotation = VECTOR_PUSH(notes->result->list);

	if (path_is_in_repository(path))
		move_to_head(notes, &path, &lines);
	annotation->level = level;
	annotation->title = keep_line(notes, buf_text(&notes->title), MAX_TITLE_BYTES);
	annotation->message = keep_lines(notes, buf_text(&notes->message));
	if (!path_is_in_repository(path))
		return;
	annotation->path = keep_line(notes, path, SIZE_MAX);
	if (lines.first > 0)
		annotation->lines =
			(struct line_range){ lines.first, MAX(lines.first, lines.last) };
}

static void add_remark(struct collector *notes, enum annotation_level level, const char *title,
		       const char *message)
{
	if (!begin(notes, level))
		return;
	buf_puts(&notes->title, title);
	buf_puts(&notes->message, message);
	finish(notes, level, NULL, (struct line_range){ 0 });
}

/* Those from first up to end of the missing evidence and the gates, taken as one list. */
static void add_trouble(struct collector *notes, size_t first, size_t end)
{
	const struct findings *findings = notes->findings;
	size_t errors = findings->errors.count;

	for (size_t i = first; i < MIN(end, errors + findings->gates.count); i++) {
		if (i < errors)
			add_remark(notes, ANNOTATION_ERROR, "Missing evidence",
				   findings->errors.items[i]->message);
		else
			add_remark(notes, ANNOTATION_ERROR, "A gate tripped",
				   findings->gates.items[i - errors]->message);
	}
}

static void add_circumstances(struct buf *out, const struct test_record *test, size_t alike)
{
	buf_puts(out, "This test ");
	buf_puts(out, test->verdict == VERDICT_FLAKY ? "is flaky" : verdict_names[test->verdict]);
	wording_add_names(out, " in ", test->configs, CONFIGS_NAMED);
	buf_putc(out, '.');
	if (test->quarantined)
		buf_puts(out, " It is quarantined.");
	if (test->refusal)
		buf_printf(out, " It is new: %s.", test->refusal);
	if (test->red && test->cause == CAUSE_KNOWN_FLAKY)
		buf_puts(out, " It is a known flake.");
	if (test->red && test->cause == CAUSE_BROKEN_ON_BASE)
		buf_puts(out, " It already fails on the base branch.");
	if (alike) {
		buf_puts(out, " The same cause seems to fail ");
		wording_add_amount(out, (int64_t)alike, "other test");
		buf_putc(out, '.');
	}
}

static void add_test(struct collector *notes, const struct test_record *test, size_t alike)
{
	enum annotation_level level = test->red ? ANNOTATION_ERROR : ANNOTATION_WARNING;
	const char *cause = signature_headline(test);

	if (test->by_subtests || !begin(notes, level))
		return;
	buf_puts(&notes->title, test->id);
	if (test->synthetic && cause && !text_contains(test->message, cause))
		buf_printf(&notes->message, "%.*s\n\n", (int)strcspn(cause, "\n"), cause);
	else if (test->message)
		buf_printf(&notes->message, "%s\n\n", test->message);
	add_circumstances(&notes->message, test, alike);
	if (test->details && !text_equals(test->details, test->message)) {
		buf_puts(&notes->message, "\n\n");
		trace_add_folded(&notes->message, test->details, NULL);
	}
	finish(notes, level, test->file, (struct line_range){ test->line, test->line });
}

static void add_tests(struct collector *notes, enum standing standing)
{
	const struct test_list *tests = &notes->findings->tests[standing];

	for (size_t i = 0; i < tests->count; i++)
		add_test(notes, tests->items[i], 0);
}

/* Every cause is shown once before any is shown twice. */
static void add_errors(struct collector *notes)
{
	const struct failure_group *groups = notes->findings->groups.items;
	size_t count = notes->findings->groups.count;

	add_trouble(notes, 0, LEADING_PROBLEMS);
	for (size_t i = 0; i < count; i++)
		add_test(notes, groups[i].tests[0], groups[i].count - 1);
	add_trouble(notes, LEADING_PROBLEMS, SIZE_MAX);
	for (size_t i = 0; i < count; i++)
		for (size_t j = 1; j < groups[i].count; j++)
			add_test(notes, groups[i].tests[j], groups[i].count - 1);
	add_tests(notes, STANDING_KNOWN_FLAKE);
	add_tests(notes, STANDING_BROKEN_ON_BASE);
}

static void add_slower(struct collector *notes, const struct slow_record *slow)
{
	if (slow->exempt || !begin(notes, ANNOTATION_WARNING))
		return;
	buf_puts(&notes->title, text_or(slow->id, text_or(slow->config, "All tests")));
	buf_puts(&notes->message, "Slower than its baseline");
	if (slow->id && slow->config)
		buf_printf(&notes->message, " in %s", slow->config);
	buf_puts(&notes->message, ": ");
	wording_add_slowdown(&notes->message, slow);
	finish(notes, ANNOTATION_WARNING, slow->file,
	       (struct line_range){ slow->line, slow->line });
}

static void add_warnings(struct collector *notes)
{
	const struct findings *findings = notes->findings;

	add_tests(notes, STANDING_FLAKY);
	for (size_t i = 0; i < findings->slower.count; i++)
		add_slower(notes, findings->slower.items[i]);
	for (size_t i = 0; i < findings->warnings.count; i++) {
		const struct problem_record *problem = findings->warnings.items[i];

		add_remark(notes, ANNOTATION_WARNING, text_or(problem->kind, "Warning"),
			   problem->message);
	}
	add_tests(notes, STANDING_QUARANTINED);
}

static void add_untested(struct collector *notes, const struct coverage_record *file)
{
	const char *list = file->diff_missing;
	struct line_range range;

	while (line_range_take(&list, &range)) {
		if (!begin(notes, ANNOTATION_NOTICE))
			continue;
		buf_puts(&notes->title, "Not covered");
		buf_printf(&notes->message, "No test ran %s.",
			   range.last > range.first ? "these changed lines" : "this changed line");
		finish(notes, ANNOTATION_NOTICE, file->path, range);
	}
}

static void add_notices(struct collector *notes)
{
	const struct findings *findings = notes->findings;
	struct buf name = BUF_INIT;

	for (size_t i = 0; i < findings->untested.count; i++)
		add_untested(notes, findings->untested.items[i]);
	for (size_t i = 0; i < findings->reenabled.count; i++) {
		buf_clear(&name);
		wording_add_disabled_name(&name, findings->reenabled.items[i]);
		add_remark(notes, ANNOTATION_NOTICE, "Ready to re-enable", name.data);
	}
	for (size_t i = 0; i < findings->releases.count; i++)
		add_remark(notes, ANNOTATION_NOTICE, "Ready to leave quarantine",
			   findings->releases.items[i]->entry);
	buf_release(&name);
}

static void collector_release(struct collector *notes)
{
	buf_release(&notes->title);
	buf_release(&notes->message);
	buf_release(&notes->inert);
}

void annotations_collect(struct annotations *annotations, const struct findings *findings)
{
	struct collector notes = { .result = annotations, .findings = findings };

	add_errors(&notes);
	add_warnings(&notes);
	add_notices(&notes);
	collector_release(&notes);
}

void annotations_add_warning(struct annotations *annotations, const char *title,
			     const char *message)
{
	struct collector notes = { .result = annotations };

	add_remark(&notes, ANNOTATION_WARNING, title, message);
	collector_release(&notes);
}

void annotations_release(struct annotations *annotations)
{
	free(annotations->list.items);
	arena_release(&annotations->memory);
}

static void add_escaped(struct buf *out, const char *text, const char *special)
{
	for (; *text; text++) {
		if (strchr(special, *text))
			buf_printf(out, "%%%02X", (unsigned char)*text);
		else
			buf_putc(out, *text);
	}
}

static void add_command(struct buf *out, const struct annotation *annotation)
{
	static const char *const commands[ANNOTATION_LEVELS] = { "error", "warning", "notice" };
	static const char in_message[] = "%\r\n", in_property[] = "%\r\n:,";

	buf_printf(out, "::%s ", commands[annotation->level]);
	if (annotation->path) {
		buf_puts(out, "file=");
		add_escaped(out, annotation->path, in_property);
		buf_putc(out, ',');
	}
	if (annotation->lines.first)
		buf_printf(out, "line=%" PRId64 ",", annotation->lines.first);
	if (annotation->lines.last > annotation->lines.first)
		buf_printf(out, "endLine=%" PRId64 ",", annotation->lines.last);
	buf_puts(out, "title=");
	add_escaped(out, annotation->title, in_property);
	buf_puts(out, "::");
	add_escaped(out, annotation->message, in_message);
	buf_putc(out, '\n');
}

void annotations_add_commands(struct buf *out, const struct annotations *annotations, size_t first)
{
	for (size_t i = first; i < annotations->list.count; i++)
		add_command(out, &annotations->list.items[i]);
}
