/* Holds the stream's codec equal to jansson on one line. For a fuzz target and a test's driver. */
#ifndef TESTS_CODEC_CHECK_H
#define TESTS_CODEC_CHECK_H

#include <jansson.h>

#include "stream/decode.h"
#include "stream/encode.h"

static bool is_unknown(const json_t *value)
{
	return !value || json_is_null(value) || json_is_false(value) ||
	       (json_is_string(value) && !json_string_length(value)) ||
	       (json_is_number(value) && json_number_value(value) == 0) ||
	       (json_is_array(value) && !json_array_size(value));
}

static bool same_fields(const struct record_type *type, const json_t *given, const json_t *written);

static bool same_value(const struct field *field, const json_t *given, const json_t *written)
{
	if (is_unknown(given) || is_unknown(written))
		return is_unknown(written) && (is_unknown(given) || field->kind == FIELD_ENUM);
	if (field->kind != FIELD_ROWS)
		return json_equal(given, written);
	for (size_t i = 0; i < json_array_size(given); i++)
		if (!same_fields(field->inner, json_array_get(given, i),
				 json_array_get(written, i)))
			return false;
	return json_array_size(given) == json_array_size(written);
}

static bool same_fields(const struct record_type *type, const json_t *given, const json_t *written)
{
	for (const struct field *field = type->fields; field < type->fields + type->field_count;
	     field++)
		if (field->kind == FIELD_GROUP
			    ? !same_fields(field->inner, given, written)
			    : !same_value(field, json_object_get(given, field->name),
					  json_object_get(written, field->name)))
			return false;
	return true;
}

/* jansson refuses these, which JSON allows and the codec takes. */
static bool is_only_too_much_for_jansson(const json_error_t *error)
{
	return json_error_code(error) == json_error_numeric_overflow ||
	       json_error_code(error) == json_error_null_character ||
	       json_error_code(error) == json_error_null_byte_in_key ||
	       text_starts_with(error->text, "invalid Unicode");
}

/* jansson keeps only the last of a repeated key, so it cannot say if an earlier one was a type. */
static bool repeats_a_key(const char *text, size_t len)
{
	json_t *strict =
		json_loadb(text, len, JSON_DECODE_INT_AS_REAL | JSON_REJECT_DUPLICATES, NULL);

	json_decref(strict);
	return !strict;
}

/*
 * Gives how the two differ, or NULL. Adds the record, decoded and encoded again, to written unless
 * the line is refused or of no known type.
 */
static const char *codec_check(const char *text, size_t len, struct buf *written)
{
	struct record_line line = { .text = text, .len = len };
	const char *difference = NULL;
	const struct record_type *type;
	struct arena memory = { 0 };
	json_t *given, *again;
	json_error_t refusal;
	struct error err;
	void *record;
	bool valid;

	given = json_loadb(text, len, JSON_DECODE_INT_AS_REAL, &refusal);
	valid = record_identify(&line, &memory, &err) == 0 &&
		record_decode(&line, NULL, NULL, &memory, &err) == 0;
	if (valid && !given && !is_only_too_much_for_jansson(&refusal))
		difference = "jansson refuses the line";
	/* jansson passes over a NUL that follows a number or a word. */
	if (!valid && json_is_string(json_object_get(given, "type")) && !memchr(text, '\0', len) &&
	    !repeats_a_key(text, len))
		difference = "the codec refuses the line";
	type = valid ? record_type_named(line.type) : NULL;
	record = type ? arena_alloc(&memory, type->size) : NULL;
	if (type && record_decode(&line, type, record, &memory, &err) == 0) {
		record_encode(written, type, record_copy(type, record, &memory));
		again = json_loadb(written->data, written->len, JSON_DECODE_INT_AS_REAL, NULL);
		if (!again)
			difference = "jansson refuses what the codec writes";
		else if (given && !same_fields(type, given, again))
			difference = "a field has another value";
		json_decref(again);
	}
	json_decref(given);
	arena_release(&memory);
	return difference;
}

#endif
