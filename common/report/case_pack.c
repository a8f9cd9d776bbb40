/*
 * The members follow each other in the order of their fields. A text stands behind a byte that says
 * whether it is known. A list is its count, then aligned room for its array, then its items.
 */
#include "report/case_pack.h"

/* A list of strings is packed as rows that have one text each. */
static const struct field text_field = { .kind = FIELD_TEXT };
static const struct record_type text_row = { NULL, NULL, sizeof(char *), &text_field, 1 };

static size_t member_size(const struct record_type *type, size_t i)
{
	return (i + 1 < type->field_count ? type->fields[i + 1].offset : type->size) -
	       type->fields[i].offset;
}

static void add_text(struct buf *out, const char *text)
{
	buf_putc(out, text != NULL);
	if (text)
		buf_add(out, text, strlen(text) + 1);
}

static const char *take_text(char **at)
{
	const char *text = *(*at)++ ? *at : NULL;

	*at += text ? strlen(text) + 1 : 0;
	return text;
}

static void add_members(struct buf *out, const struct record_type *type, const char *record)
{
	for (size_t i = 0; i < type->field_count; i++) {
		const struct field *field = &type->fields[i];
		const void *member = record + field->offset;

		if (field->kind == FIELD_TEXT) {
			add_text(out, *(const char *const *)member);
		} else if (field->kind == FIELD_TEXTS || field->kind == FIELD_ROWS) {
			const struct record_type *row = field->inner ? field->inner : &text_row;
			struct rows list = field_rows(member);
			uint16_t count = (uint16_t)MIN(list.count, REPORT_MAX_LIST_ITEMS);

			buf_add(out, &count, sizeof(count));
			if (count)
				buf_repeat(out, 0, -out->len % sizeof(int64_t) + count * row->size);
			for (size_t j = 0; j < count; j++)
				add_members(out, row, (const char *)list.items + j * row->size);
		} else if (field->kind == FIELD_GROUP) {
			add_members(out, field->inner, member);
		} else {
			buf_add(out, member, member_size(type, i));
		}
	}
}

static void take_members(char **at, const struct record_type *type, char *record)
{
	for (size_t i = 0; i < type->field_count; i++) {
		const struct field *field = &type->fields[i];
		void *member = record + field->offset;

		if (field->kind == FIELD_TEXT) {
			*(const char **)member = take_text(at);
		} else if (field->kind == FIELD_TEXTS || field->kind == FIELD_ROWS) {
			const struct record_type *row = field->inner ? field->inner : &text_row;
			uint16_t count;
			char *items;

			memcpy(&count, *at, sizeof(count));
			*at += sizeof(count);
			items = count ? *at + -(uintptr_t)*at % sizeof(int64_t) : NULL;
			*at = count ? items + count * row->size : *at;
			for (size_t j = 0; j < count; j++)
				take_members(at, row, items + j * row->size);
			memcpy(member, &(struct rows){ items, count }, sizeof(struct rows));
		} else if (field->kind == FIELD_GROUP) {
			take_members(at, field->inner, member);
		} else {
			memcpy(member, *at, member_size(type, i));
			*at += member_size(type, i);
		}
	}
}

void case_pack_add(struct buf *out, const struct execution *execution)
{
	add_members(out, &case_type, (const char *)&execution->record);
	add_text(out, execution->type);
	add_text(out, execution->out);
	add_text(out, execution->err);
}

void case_pack_take(char **at, struct execution *execution)
{
	take_members(at, &case_type, (char *)&execution->record);
	execution->type = take_text(at);
	execution->out = take_text(at);
	execution->err = take_text(at);
}
