/*
 * The Test Anything Protocol. Subtests come before the line that sums them up, names them and may
 * excuse them, so they are held until the outermost such line.
 */
#include <inttypes.h>

#include "base/hash.h"
#include "base/path.h"
#include "report/format.h"
#include "report/formats/bats.h"
#include "report/formats/tap_line.h"
#include "report/reader.h"

#define LEVEL_COLUMNS 4
#define MAX_LEVELS 64
#define NAME_SEPARATOR " > "

/* The tests under one parent. Group 0 is the document's. */
struct group {
	size_t parent;
	const char *name;
	bool excused;
};

/* An open group. */
struct level {
	size_t group;
	int64_t points, bad_before;
	struct maybe_int plan;
	bool plan_is_last;
	/* Points may come in any order: the hashes of their numbers, less those of their places. */
	uint64_t imbalance;
	int64_t last_number;
	bool is_uneven;	       /* Numbers that count up are sound wherever they start. */
	const char *announced; /* The name in the last "# Subtest:". */
};

struct tap {
	struct reader reader;
	struct level levels[MAX_LEVELS];
	size_t depth; /* Of the innermost open level. */
	VECTOR(struct group) groups;
	struct arena names;
	bool begun, bailed_out;

	/* Of the last point, which is the reader's builder until a line that is not about it. */
	size_t point_indent;
	bool is_not_ok, is_parent, has_bad_child, opens_brace, in_yaml;
	struct tap_yaml yaml;

	struct buf remarks; /* The comments since then. */
	struct buf classname;
};

static void add_path(struct tap *tap, size_t group, bool *excused)
{
	const struct group *own = &tap->groups.items[group];

	if (!group)
		return;
	add_path(tap, own->parent, excused);
	buf_printf(&tap->classname, "%s%s", tap->classname.len ? NAME_SEPARATOR : "",
		   text_or(own->name, "subtest"));
	*excused |= own->excused;
}

static void release_point(struct execution *execution, uint64_t group, void *context)
{
	struct tap *tap = context;
	struct case_record *record = &execution->record;
	bool excused = false;

	buf_clear(&tap->classname);
	add_path(tap, (size_t)group, &excused);
	record->classname = buf_text_or_null(&tap->classname);
	if (excused && case_status_is_bad(record->status)) {
		record->status = CASE_SKIPPED;
		record->xfail = true;
		record->synthetic = false;
	}
	reader_choose_batch_of_namesakes(&tap->reader, case_status_is_bad(record->status));
	reader_add(&tap->reader, execution);
}

static void release_points(struct tap *tap)
{
	reader_replay(&tap->reader, release_point);
	tap->groups.count = 1;
	tap->levels[0].announced = NULL;
	arena_reset(&tap->names);
}

/* Node's runner writes a point for a file whose process failed, after what that printed. */
static void describe_process(struct tap *tap, struct case_record *record)
{
	struct case_builder *builder = tap->reader.builder;

	record->synthetic = true;
	record->status = tap->yaml.killed ? CASE_CRASHED : CASE_ERRORED;
	case_builder_add_text(builder, BUILDER_DETAILS, case_builder_complete(builder)->out);
	if (tap->yaml.killed)
		report_unfinished(tap->reader.report, "the process of %s was killed", record->name);
}

/* A parent is a case only if it has nothing under it, or went wrong by itself. */
static bool is_case(const struct tap *tap, const struct case_record *record)
{
	bool is_runners = tap->yaml.location != NULL;

	if (case_status_is_bad(record->status))
		return !tap->has_bad_child || (is_runners && !tap->yaml.sums_up);
	return !tap->is_parent && (!tap->yaml.is_suite || record->status == CASE_SKIPPED);
}

static void end_point(struct tap *tap)
{
	struct reader *reader = &tap->reader;
	struct case_record *record;

	if (!reader->builder)
		return;
	record = &reader->builder->execution.record;
	if (case_status_is_bad(record->status)) {
		record->synthetic = tap->yaml.is_suite || bats_is_hook(record->name);
		if (tap->yaml.is_process && tap->yaml.location)
			describe_process(tap, record);
		case_builder_add_text(reader->builder, BUILDER_DETAILS, tap->yaml.location);
	}
	if (is_case(tap, record))
		reader_defer(reader, tap->levels[tap->depth].group);
	else
		reader_drop(reader);
	if (!tap->depth)
		release_points(tap);
	tap->opens_brace = tap->in_yaml = false;
}

static void check_plan(struct tap *tap, const struct level *level, const char *whose)
{
	if (tap->bailed_out || !level->plan.known)
		return;
	if (level->plan.value != level->points)
		report_unfinished(tap->reader.report,
				  "%s planned %" PRId64 " test%s and ran %" PRId64, whose,
				  level->plan.value, text_plural(level->plan.value), level->points);
	else if (level->imbalance && level->is_uneven)
		report_unfinished(tap->reader.report,
				  "%s repeats or skips the number of a test, so one did not run",
				  whose);
}

/* Opens or closes levels. Those that it closes have lost the line that sums them up. */
static void move_to(struct tap *tap, size_t depth)
{
	if (tap->depth > depth && !tap->bailed_out)
		report_unfinished(tap->reader.report, "%s has no result",
				  text_or(tap->groups.items[tap->levels[tap->depth].group].name,
					  "a subtest"));
	for (; tap->depth < depth; tap->depth++) {
		struct level *outer = &tap->levels[tap->depth];

		outer[1] =
			(struct level){ .group = tap->groups.count, .bad_before = tap->reader.bad };
		*VECTOR_PUSH(tap->groups) = (struct group){ outer->group, outer->announced, false };
	}
	tap->depth = depth;
}

static void end_document(struct tap *tap, bool whole)
{
	end_point(tap);
	tap->bailed_out |= !whole;
	move_to(tap, 0);
	release_points(tap);
	check_plan(tap, &tap->levels[0], "it");
	if (tap->begun && !tap->bailed_out && !tap->levels[0].plan.known)
		report_unfinished(tap->reader.report, "it has no plan, such as 1..%" PRId64,
				  tap->levels[0].points);
	tap->levels[0] = (struct level){ 0 };
	tap->begun = tap->bailed_out = false;
	reader_begin_batch(&tap->reader);
}

static const char *keep_name(struct tap *tap, const char *name)
{
	struct buf kept = BUF_INIT;

	buf_puts(&kept, name);
	text_shorten(&kept, CASE_MAX_NAME_BYTES);
	name = arena_strdup(&tap->names, kept.data);
	buf_release(&kept);
	return name;
}

/* Gives the innermost level's group the name and the directive of the current point. */
static void close_level(struct tap *tap, const struct case_record *parent)
{
	const struct level *level = &tap->levels[tap->depth--];
	struct group *group = &tap->groups.items[level->group];

	group->name = keep_name(tap, parent->name);
	group->excused = parent->status == CASE_SKIPPED;
	check_plan(tap, level, parent->name);
	tap->is_parent = level->points > 0;
	tap->has_bad_child = tap->reader.bad > level->bad_before;
	/* What is excused does not explain the failure of a parent further out. */
	if (group->excused)
		tap->reader.bad = level->bad_before;
}

/* A number alone says nothing of which test it is, so the file's name is its suite. */
static void name_by_number(struct tap *tap, size_t depth, struct case_record *record)
{
	char name[sizeof("test 9223372036854775807")];

	snprintf(name, sizeof(name), "test %" PRId64, tap->levels[depth].points);
	record->name = case_builder_keep(tap->reader.builder, name);
	record->suite = path_base(report_name(tap->reader.report));
}

static void count_point(struct level *level, struct maybe_int given)
{
	int64_t place = ++level->points, number = given.known ? given.value : place;

	level->imbalance +=
		hash_stable(0, &number, sizeof(number)) - hash_stable(0, &place, sizeof(place));
	level->is_uneven |= place > 1 && number - 1 != level->last_number;
	level->last_number = number;
}

static void take_point(struct tap *tap, const struct tap_line *line, size_t depth)
{
	const struct level *top = &tap->levels[0];
	struct case_record *record;

	if (!tap->depth && top->plan.known &&
	    (top->plan_is_last || (top->points == top->plan.value && line->number.value == 1)))
		end_document(tap, true);
	move_to(tap, tap->depth > depth ? depth + 1 : depth);
	count_point(&tap->levels[depth], line->number);
	tap->point_indent = line->indent;
	tap->is_not_ok = !line->ok;
	tap->is_parent = tap->has_bad_child = false;
	tap->yaml = (struct tap_yaml){ 0 };
	record = reader_open(&tap->reader);
	tap_line_describe(line, tap->reader.builder);
	/* Test2 may write a parent first, with its subtests in braces. */
	tap->opens_brace = text_ends_with(record->name, " {");
	if (tap->opens_brace)
		record->name = arena_strndup(&tap->reader.builder->memory, record->name,
					     strlen(record->name) - strlen(" {"));
	if (!record->name)
		name_by_number(tap, depth, record);
	if (tap->depth > depth)
		close_level(tap, record);
	tap->levels[depth].announced = NULL;
	text_shorten(&tap->remarks, CASE_MAX_DETAILS_BYTES);
	case_builder_add_text(tap->reader.builder, BUILDER_OUT, tap->remarks.data);
	buf_clear(&tap->remarks);
}

static void take_plan(struct tap *tap, const struct tap_line *line, size_t depth)
{
	if (!depth && tap->levels[0].plan.known)
		end_document(tap, true);
	move_to(tap, depth);
	tap->levels[depth].plan = line->number;
	tap->levels[depth].plan_is_last = tap->levels[depth].points > 0;
}

/* Bats allows no failure, and does not escape a "# TODO" or "# skip" in a test's title. */
static void heed_bats_trace(struct tap *tap, const char *comment)
{
	struct case_record *record = &tap->reader.builder->execution.record;

	if (tap->is_not_ok && record->status == CASE_SKIPPED &&
	    (text_starts_with(comment, "(in test file ") ||
	     text_starts_with(comment, "(from function `"))) {
		record->status = CASE_FAILED;
		record->xfail = false;
		record->message = NULL;
	}
}

static void take_comment(struct tap *tap, const struct tap_line *line)
{
	const char *text = line->rest + (*line->rest == ' '), *name = text_after(text, "Subtest: ");
	struct case_builder *builder = tap->reader.builder;

	if (builder)
		heed_bats_trace(tap, text);
	if (name) {
		end_point(tap);
		tap->levels[tap->depth].announced =
			text_or(tap->levels[tap->depth].announced, keep_name(tap, name));
	} else if (builder && case_status_is_bad(builder->execution.record.status) &&
		   !tap->yaml.indent) {
		case_builder_add_text(builder, BUILDER_DETAILS, text);
	} else {
		text_add_bounded(&tap->remarks, text, strlen(text), CASE_MAX_DETAILS_BYTES);
		text_add_bounded(&tap->remarks, "\n", 1, CASE_MAX_DETAILS_BYTES);
	}
}

static bool is_mark(const char *text, const char *mark)
{
	text = text_after(text, mark);
	return text && !*text_skip_space(text);
}

/* Takes the line if it belongs to the YAML or the braces under the last point. */
static bool take_under_point(struct tap *tap, const struct tap_line *line)
{
	if (tap->in_yaml && (line->indent >= tap->yaml.indent || !*line->text)) {
		tap->in_yaml = line->indent > tap->yaml.indent || !is_mark(line->text, "...");
		if (tap->in_yaml)
			tap_yaml_take(&tap->yaml, line, tap->reader.builder);
		return true;
	}
	tap->in_yaml = false;
	if (!tap->reader.builder || line->indent <= tap->point_indent)
		return false;
	if (is_mark(line->text, "---")) {
		tap->in_yaml = true;
		tap->yaml.indent = line->indent;
	} else if (tap->opens_brace) {
		case_builder_add_text(tap->reader.builder, BUILDER_OUT, line->text);
	}
	return tap->in_yaml || tap->opens_brace;
}

static void take_line(struct tap *tap, const struct tap_line *line)
{
	size_t depth = line->indent / LEVEL_COLUMNS;

	if (take_under_point(tap, line))
		return;
	if (line->kind == TAP_COMMENT) {
		take_comment(tap, line);
		return;
	}
	if (line->kind == TAP_BAIL_OUT && !tap->bailed_out) {
		tap->bailed_out = true;
		report_unfinished(tap->reader.report, "%s", line->text);
	}
	if (line->kind == TAP_OTHER || line->indent % LEVEL_COLUMNS || depth >= MAX_LEVELS)
		return;
	end_point(tap);
	if (line->kind == TAP_POINT)
		take_point(tap, line, depth);
	else if (line->kind == TAP_PLAN)
		take_plan(tap, line, depth);
	else if (line->kind == TAP_VERSION && !depth)
		end_document(tap, true);
	tap->begun = true;
}

/* Runners that take a CI log for a terminal colour "not ok". The line lives in plain. */
static struct tap_line parse_plain(struct buf *plain, const char *text)
{
	buf_clear(plain);
	text_add_plain(plain, text);
	while (plain->len && ascii_is_space(plain->data[plain->len - 1]))
		buf_truncate(plain, plain->len - 1);
	return tap_line_parse(buf_text(plain));
}

static int tap_read(struct source *source, struct report *report, struct error *err)
{
	struct tap tap = { .reader.report = report };
	struct source_line text;
	struct buf plain = BUF_INIT;
	int rc;

	(void)VECTOR_PUSH(tap.groups);
	while ((rc = source_line(source, &text, err)) > 0) {
		struct tap_line line = parse_plain(&plain, text.text);

		take_line(&tap, &line);
	}
	if (!rc && tap.in_yaml)
		rc = error_set(err, "it is cut off in a YAML block");
	end_document(&tap, rc == 0);
	free(tap.groups.items);
	arena_release(&tap.names);
	buf_release(&plain);
	buf_release(&tap.remarks);
	buf_release(&tap.classname);
	return reader_finish(&tap.reader, rc, err);
}

/* "ok" also starts the plain output of go test, and CTest's record of a test of that name. */
static bool is_telling(const struct tap_line *line, bool named_as_tap, bool named)
{
	if (line->kind == TAP_POINT)
		return named_as_tap || *line->rest == '-' || !line->ok ||
		       (named && line->number.known);
	return line->kind != TAP_OTHER && line->kind != TAP_COMMENT;
}

/* Logs often hold a copy of TAP, so only a file that is meant may start with other text. */
static bool tap_detect(const struct file_head *head)
{
	bool named_as_tap = text_ends_with_nocase(head->name, ".tap");
	bool may_have_noise = named_as_tap || head->named, found = false;
	struct buf raw = BUF_INIT, plain = BUF_INIT;

	for (const char *at = head->text; at && !found; at = file_head_next_line(at)) {
		struct tap_line line;
		bool is_banner; /* npm's. */

		buf_clear(&raw);
		buf_add(&raw, at, strcspn(at, "\n"));
		line = parse_plain(&plain, buf_text(&raw));
		is_banner = !*line.text || *line.text == '>';
		found = !line.indent && is_telling(&line, named_as_tap, head->named);
		may_have_noise |= line.kind == TAP_POINT;
		if (line.kind == TAP_OTHER && !is_banner && !may_have_noise)
			break;
	}
	buf_release(&raw);
	buf_release(&plain);
	return found;
}

const struct report_format tap_format = { .name = "tap", .detect = tap_detect, .read = tap_read };
