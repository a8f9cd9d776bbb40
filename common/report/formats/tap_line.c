#include "report/formats/tap_line.h"

#include <strings.h>

#include "base/utf8.h"
#include "report/reader.h"

#define TAB_COLUMNS 4

static const char *skip_blanks(const char *text)
{
	return text + strspn(text, " \t");
}

static bool ends_word(const char *at)
{
	return !*at || ascii_is_space(*at);
}

static const char *after_nocase(const char *text, const char *prefix)
{
	return strncasecmp(text, prefix, strlen(prefix)) ? NULL : text + strlen(prefix);
}

static bool parse_point(struct tap_line *line)
{
	const char *at = text_after(text_or(text_after(line->text, "not "), line->text), "ok");

	if (!at || !ends_word(at))
		return false;
	line->ok = *line->text == 'o';
	line->rest = at = skip_blanks(at);
	line->number.known = number_take(&at, &line->number.value) && ends_word(at);
	if (line->number.known)
		line->rest = skip_blanks(at);
	return true;
}

static bool parse_plan(struct tap_line *line)
{
	const char *at = text_after(line->text, "1..");

	line->number.known =
		at && number_take(&at, &line->number.value) && strchr("#\r\n", *skip_blanks(at));
	return line->number.known;
}

struct tap_line tap_line_parse(const char *text)
{
	struct tap_line line = { .text = utf8_skip_bom(text) };

	for (; *line.text == ' ' || *line.text == '\t'; line.text++)
		line.indent += *line.text == ' ' ? 1 : TAB_COLUMNS;
	if (parse_point(&line))
		line.kind = TAP_POINT;
	else if (parse_plan(&line))
		line.kind = TAP_PLAN;
	else if ((line.rest = text_after(line.text, "#")))
		line.kind = TAP_COMMENT;
	else if ((line.rest = after_nocase(line.text, "Bail out!")))
		line.kind = TAP_BAIL_OUT;
	else if ((line.rest = after_nocase(line.text, "TAP version ")) &&
		 ascii_is_digit(*line.rest))
		line.kind = TAP_VERSION;
	return line;
}

/* Takes what follows a "#" if it is a directive. "Skipped" is one, but excuses no failure. */
static bool take_directive(const char *text, bool ok, struct case_builder *builder)
{
	struct case_record *record = &builder->execution.record;
	const char *skip = after_nocase(text, "SKIP"), *todo = after_nocase(text, "TODO");
	const char *time = text_after(text, "time=");

	if (time) {
		size_t len = strspn(time, "0123456789.,");

		record->seconds = number_parse_seconds(arena_strndup(&builder->memory, time, len));
		if (text_starts_with(skip_blanks(time + len), "ms"))
			record->seconds = seconds_from_ms(record->seconds);
		return true;
	}
	/* Bats says so after the name, which must stay the same. */
	if (!ok && text_starts_with(text, "timeout after ")) {
		record->message = case_builder_keep(builder, text);
		return true;
	}
	if (skip && (ok || !ascii_is_alnum(*skip))) {
		record->status = CASE_SKIPPED;
	} else if (todo && !ascii_is_alnum(*todo)) {
		record->status = ok ? CASE_PASSED : CASE_SKIPPED;
		record->xfail = !ok;
	} else {
		return false;
	}
	record->message = case_builder_keep(builder, skip_blanks(text + strcspn(text, " \t")));
	return true;
}

/* bats --timing ends a name in " in 27ms", which would make each run's test another. */
static void take_bats_time(char *name, struct case_record *record)
{
	char *in = strrchr(name, ' ');
	const char *time;
	int64_t ms;

	if (!in || (size_t)(in - name) < strlen(" in"))
		return;
	in -= strlen(" in");
	time = text_or(text_after(in, " in "), "");
	if (!number_take(&time, &ms) || !text_equals(time, "ms"))
		return;
	*in = '\0';
	record->seconds = seconds_from_ms(known_real((double)ms));
}

void tap_line_describe(const struct tap_line *line, struct case_builder *builder)
{
	const char *at = line->rest;
	char *name = arena_bytes(&builder->memory, strlen(at) + 1);
	size_t len = 0;

	builder->execution.record.status = line->ok ? CASE_PASSED : CASE_FAILED;
	if (*at == '-' && ends_word(at + 1))
		at = skip_blanks(at + 1);
	for (; *at; at++) {
		if (*at == '#' && (!len || ascii_is_space(at[-1])) &&
		    take_directive(skip_blanks(at + 1), line->ok, builder))
			break;
		at += *at == '\\' && (at[1] == '\\' || at[1] == '#');
		name[len++] = *at;
	}
	while (len && ascii_is_space(name[len - 1]))
		len--;
	name[len] = '\0';
	/* Unlike most, Bats puts no dash before a name. */
	if (*line->rest != '-')
		take_bats_time(name, &builder->execution.record);
	builder->execution.record.name = text_or(name, NULL);
}

/* The text of a scalar on one line; NULL for none, and for the mark that opens a block. */
static const char *scalar(struct case_builder *builder, const char *value)
{
	size_t len = strlen(value);

	if (len >= 2 && strchr("'\"`", *value) && value[len - 1] == *value)
		return arena_strndup(&builder->memory, value + 1, len - 2);
	if (len <= strlen("|2-") && strchr("|>~", *value))
		return NULL;
	return case_builder_keep(builder, value);
}

/* Tells whether the key, having been taken, has no place among the details. */
static bool take_key(struct tap_yaml *yaml, const char *text, struct case_builder *builder)
{
	const char *colon = strchr(text, ':'), *value = colon ? skip_blanks(colon + 1) : "";

	if (text_starts_with(text, "message:") || text_starts_with(text, "error:")) {
		case_builder_add_text(builder, BUILDER_MESSAGE, scalar(builder, value));
		yaml->sink = BUILDER_MESSAGE;
	} else if (text_starts_with(text, "duration_ms:")) {
		builder->execution.record.seconds = seconds_from_ms(number_parse_seconds(value));
	} else if (text_starts_with(text, "location:")) {
		yaml->location = scalar(builder, value);
	} else if (text_starts_with(text, "type:")) {
		yaml->is_suite = text_equals(scalar(builder, value), "suite");
	} else if (text_starts_with(text, "failureType:")) {
		yaml->sums_up = text_equals(scalar(builder, value), "subtestsFailed");
	} else {
		yaml->is_process |= text_starts_with(text, "exitCode:");
		yaml->killed |= text_starts_with(text, "signal:") && text_contains(value, "SIG");
		return false;
	}
	return true;
}

void tap_yaml_take(struct tap_yaml *yaml, const struct tap_line *line, struct case_builder *builder)
{
	size_t kept_indent = line->indent - MIN(line->indent, yaml->indent);

	if (*line->text && !kept_indent) {
		yaml->sink = BUILDER_DETAILS;
		if (take_key(yaml, line->text, builder))
			return;
	}
	if (!case_status_is_bad(builder->execution.record.status))
		return;
	case_builder_capture_into(builder, yaml->sink ? yaml->sink : BUILDER_DETAILS);
	for (size_t i = yaml->sink == BUILDER_MESSAGE ? 2 : 0; *line->text && i < kept_indent; i++)
		case_builder_capture(builder, " ", 1);
	case_builder_capture(builder, line->text, strlen(line->text));
	case_builder_capture(builder, "\n", 1);
}
