/*
 * A case is a mask of the members that are set, and then those members in the order of their
 * fields. A text is its size and its bytes. A list is its count, then aligned room for its array,
 * then its items.
 */
#include "report/case_pack.h"

#include "stream/field_size.h"

FIELDS_COPY(case_fields, case_record, CASE_FIELDS);

/* What an execution has beside its record. */
static const struct field more_fields[] = {
	{ .kind = FIELD_TEXT, .offset = offsetof(struct execution, type) },
	{ .kind = FIELD_TEXT, .offset = offsetof(struct execution, out) },
	{ .kind = FIELD_TEXT, .offset = offsetof(struct execution, err) },
};

#define EXECUTION_FIELDS (ARRAY_LEN(case_fields) + ARRAY_LEN(more_fields))
_Static_assert(EXECUTION_FIELDS <= 64, "a mask has a bit for each field");
_Static_assert(offsetof(struct execution, record) == 0, "offsets in the record hold here too");

/* A list of strings is packed as rows that have one text each. */
static const struct field text_field = { .kind = FIELD_TEXT };
static const struct record_type text_row = { NULL, NULL, sizeof(char *), &text_field, 1 };

static FIELDS_INLINE const struct field *field_at(size_t index)
{
	return index < ARRAY_LEN(case_fields) ? &case_fields[index]
					      : &more_fields[index - ARRAY_LEN(case_fields)];
}

static inline void add_text(struct buf *out, const char *text)
{
	size_t size = strlen(text) + 1;
	char *to = buf_reserve(out, sizeof(size) + size);

	memcpy(to, &size, sizeof(size));
	memcpy(to + sizeof(size), text, size);
	buf_advance(out, sizeof(size) + size);
}

static inline void take_bytes(char **at, void *to, size_t size)
{
	memcpy(to, *at, size);
	*at += size;
}

static inline const char *take_text(char **at)
{
	size_t size;

	take_bytes(at, &size, sizeof(size));
	*at += size;
	return *at - size;
}

static void add_list(struct buf *out, const struct record_type *row, struct rows list);
static struct rows take_list(char **at, const struct record_type *row);

static FIELDS_INLINE bool is_list(const struct field *field)
{
	return field->kind == FIELD_TEXTS || field->kind == FIELD_ROWS;
}

/* Tells whether the member is set, and so was added. */
static FIELDS_INLINE bool add_member(struct buf *out, const struct field *field, const void *member)
{
	static const char zeros[sizeof(int64_t)];
	size_t size = field_size(field->kind);

	/* A larger member is a struct, whose padding may hold anything. */
	if (is_list(field) ? !field_rows(member).count
			   : size <= sizeof(zeros) && !memcmp(member, zeros, size))
		return false;
	if (is_list(field))
		add_list(out, field->inner ? field->inner : &text_row, field_rows(member));
	else if (field->kind == FIELD_TEXT)
		add_text(out, *(const char *const *)member);
	else
		buf_add(out, member, size);
	return true;
}

static FIELDS_INLINE void take_member(char **at, const struct field *field, void *member)
{
	if (is_list(field)) {
		struct rows list = take_list(at, field->inner ? field->inner : &text_row);

		memcpy(member, &list, sizeof(list));
	} else if (field->kind == FIELD_TEXT) {
		*(const char **)member = take_text(at);
	} else {
		take_bytes(at, member, field_size(field->kind));
	}
}

/* A row has few fields, so each stands behind a byte that says whether it is set. */
static void add_list(struct buf *out, const struct record_type *row, struct rows list)
{
	uint16_t count = (uint16_t)MIN(list.count, REPORT_MAX_LIST_ITEMS);

	buf_add(out, &count, sizeof(count));
	buf_repeat(out, 0, -out->len % sizeof(int64_t) + count * row->size);
	for (const char *item = list.items; count--; item += row->size) {
		for (size_t i = 0; i < row->field_count; i++) {
			buf_putc(out, true);
			if (!add_member(out, &row->fields[i], item + row->fields[i].offset))
				out->data[out->len - 1] = false;
		}
	}
}

static struct rows take_list(char **at, const struct record_type *row)
{
	uint16_t count;
	char *items;

	take_bytes(at, &count, sizeof(count));
	items = *at + -(uintptr_t)*at % sizeof(int64_t);
	*at = items + count * row->size;
	for (char *item = items; item < items + count * row->size; item += row->size)
		for (size_t i = 0; i < row->field_count; i++)
			if (*(*at)++)
				take_member(at, &row->fields[i], item + row->fields[i].offset);
	return (struct rows){ items, count };
}

void case_pack_add(struct buf *out, const struct execution *execution)
{
	size_t start = out->len;
	uint64_t mask = 0;

	buf_add(out, &mask, sizeof(mask));
	FIELDS_UNROLL
	for (size_t i = 0; i < EXECUTION_FIELDS; i++)
		if (add_member(out, field_at(i), (const char *)execution + field_at(i)->offset))
			mask |= (uint64_t)1 << i;
	memcpy(out->data + start, &mask, sizeof(mask));
}

void case_pack_take(char **at, struct execution *execution)
{
	char *next = *at;
	uint64_t mask;

	*execution = (struct execution){ 0 };
	take_bytes(&next, &mask, sizeof(mask));
	FIELDS_UNROLL
	for (size_t i = 0; i < EXECUTION_FIELDS; i++)
		if (mask >> i & 1)
			take_member(&next, field_at(i), (char *)execution + field_at(i)->offset);
	*at = next;
}
