#include "stream/record.h"

static void copy_members(const struct record_type *type, char *record, struct arena *memory);

static void copy_text(void *member, struct arena *memory)
{
	const char **text = member;

	*text = arena_strdup(memory, *text);
}

/* row_type is NULL for a list of strings. */
static void copy_list(void *member, const struct record_type *row_type, struct arena *memory)
{
	struct rows rows = field_rows(member);
	size_t size = row_type ? row_type->size : sizeof(char *);
	char *items;

	if (!rows.count)
		return;
	items = memcpy(arena_alloc(memory, rows.count * size), rows.items, rows.count * size);
	for (size_t i = 0; i < rows.count; i++) {
		if (row_type)
			copy_members(row_type, items + i * size, memory);
		else
			copy_text(items + i * size, memory);
	}
	rows.items = items;
	memcpy(member, &rows, sizeof(rows));
}

static void copy_members(const struct record_type *type, char *record, struct arena *memory)
{
	for (size_t i = 0; i < type->field_count; i++) {
		const struct field *field = &type->fields[i];

		if (field->kind == FIELD_TEXT)
			copy_text(record + field->offset, memory);
		else if (field->kind == FIELD_TEXTS || field->kind == FIELD_ROWS)
			copy_list(record + field->offset, field->inner, memory);
		else if (field->kind == FIELD_GROUP)
			copy_members(field->inner, record + field->offset, memory);
	}
}

void *record_copy(const struct record_type *type, const void *record, struct arena *memory)
{
	void *copy = memcpy(arena_alloc(memory, type->size), record, type->size);

	copy_members(type, copy, memory);
	return copy;
}
