/* Prints the JSON Schema of the records, from their declarations. */
#include <jansson.h>

#include "stream/record.h"

static json_t *describe_object(const struct record_type *type);

static json_t *describe_words(const char *const *words)
{
	json_t *list = json_array();

	/* The first word stands for "not known", which is never written. */
	for (words++; *words; words++)
		json_array_append_new(list, json_string(*words));
	return json_pack("{s:o}", "enum", list);
}

static json_t *describe_list(const struct field *field, json_t *items)
{
	return json_pack("{s:s, s:i, s:o}", "type", "array", "minItems", !field->even_empty,
			 "items", items);
}

static json_t *describe_value(const struct field *field)
{
	switch (field->kind) {
	case FIELD_TEXT:
		return json_pack("{s:s, s:i}", "type", "string", "minLength", 1);
	case FIELD_INT:
	case FIELD_COUNT:
	case FIELD_MAYBE_INT:
		return json_pack("{s:s}", "type", "integer");
	case FIELD_REAL:
		return json_pack("{s:s}", "type", "number");
	case FIELD_FLAG:
	case FIELD_BOOL:
	case FIELD_MAYBE_BOOL:
		return json_pack("{s:s}", "type", "boolean");
	case FIELD_TEXTS:
		return describe_list(field, json_pack("{s:s}", "type", "string"));
	case FIELD_ENUM:
	case FIELD_NEEDED:
		return describe_words(field->words);
	case FIELD_ROWS:
		return describe_list(field, describe_object(field->inner));
	case FIELD_GROUP:
		break;
	}
	abort();
}

static bool is_always_written(const struct field *field)
{
	return field->kind == FIELD_COUNT || field->kind == FIELD_BOOL ||
	       field->kind == FIELD_NEEDED || field->even_empty;
}

static void add_fields(json_t *properties, json_t *required, const struct record_type *type)
{
	for (size_t i = 0; i < type->field_count; i++) {
		const struct field *field = &type->fields[i];
		json_t *property;

		if (field->kind == FIELD_GROUP) {
			add_fields(properties, required, field->inner);
			continue;
		}
		property = json_pack("{s:s}", "description", field->doc);
		json_object_update_new(property, describe_value(field));
		json_object_set_new(properties, field->name, property);
		if (is_always_written(field))
			json_array_append_new(required, json_string(field->name));
	}
}

static json_t *describe_object(const struct record_type *type)
{
	json_t *properties = json_object();
	json_t *required = json_array();

	if (type->name)
		json_object_set_new(properties, "type", json_pack("{s:s}", "const", type->name));
	add_fields(properties, required, type);
	return json_pack("{s:s, s:s, s:o, s:o}", "description", type->doc, "type", "object",
			 "required", required, "properties", properties);
}

/* "If its type is this one, it must fit this type's definition." */
static json_t *describe_choice(const char *name)
{
	return json_pack("{s:{s:{s:{s:s}}}, s:{s:s+}}", "if", "properties", "type", "const", name,
			 "then", "$ref", "#/$defs/", name);
}

static json_t *describe_records(void)
{
	json_t *choices = json_array();
	json_t *definitions = json_object();

	for (const struct record_type *const *type = record_types; *type; type++) {
		json_array_append_new(choices, describe_choice((*type)->name));
		json_object_set_new(definitions, (*type)->name, describe_object(*type));
	}
	/* clang-format off */
	return json_pack("{s:s, s:s, s:s, s:s, s:[s], s:{s:{s:s}}, s:o, s:o}",
		"$schema", "https://json-schema.org/draft/2020-12/schema",
		"title", "A testpipe record",
		"description", "One line of a stream. Later versions may add types and fields.",
		"type", "object",
		"required", "type",
		"properties", "type", "type", "string",
		"$defs", definitions,
		"allOf", choices);
	/* clang-format on */
}

int main(void)
{
	json_t *schema = describe_records();
	bool written = schema && !json_dumpf(schema, stdout, JSON_INDENT(2)) && puts("") >= 0;

	json_decref(schema);
	if (written && !fclose(stdout))
		return EXIT_SUCCESS;
	perror("records-schema: cannot write the schema");
	return EXIT_FAILURE;
}
