#include "stream/decode.h"

#include <math.h>

#include "stream/field_size.h"
#include "stream/json_scan.h"
#include "stream/records_reports.h"

#define OPENING_BYTES (sizeof(RECORD_OPENING) - 1)
/* Any run of this many digits fits in an int64_t. */
#define SAFE_DIGITS 18

FIELDS_COPY(case_fields, case_record, CASE_FIELDS);

struct decoder {
	struct json_scan scan;
	struct arena *memory;
	const char *type_name;
};

static struct json_scan scan_line(const struct record_line *line, struct arena *memory,
				  struct error *err)
{
	return (struct json_scan){ line->text, line->text, line->text + line->len,
				   arena_bytes(memory, line->len + 1), err };
}

static int refuse(struct decoder *decoder, const struct field *field, const char *expected)
{
	return error_set(decoder->scan.err, "\"%s\" must be %s", field->name, expected);
}

static inline int take_text(struct decoder *decoder, const struct field *field, const char **text)
{
	if (json_peek(&decoder->scan) != '"')
		return refuse(decoder, field, field->kind == FIELD_TEXTS ? "strings" : "a string");
	return json_take_string(&decoder->scan, text);
}

/* Numbers as we write them are read in one pass, and others are left to the whole grammar. */
static inline bool take_plain_number(struct json_scan *scan, const char *stop)
{
	if (stop == scan->at || stop == scan->end || (*stop != ',' && *stop != '}') ||
	    (*scan->at == '0' && ascii_is_digit(scan->at[1])))
		return false;
	scan->at = stop;
	return true;
}

static int take_any_real(struct decoder *decoder, const struct field *field, double *value)
{
	const char *digits;
	size_t len;

	if (json_take_number(&decoder->scan, &digits, &len) < 0 ||
	    !number_parse_real_span(digits, len, value))
		return refuse(decoder, field, "a number");
	return 0;
}

static inline int take_real(struct decoder *decoder, const struct field *field, double *value)
{
	struct json_scan *scan = &decoder->scan;

	if (take_plain_number(scan, number_take_decimal(scan->at, scan->end, value)))
		return 0;
	return take_any_real(decoder, field, value);
}

/* JSON has one kind of number, so 3.0 and 1e3 are whole. */
static bool parse_whole(const char *digits, size_t len, struct arena *memory, int64_t *value)
{
	double real;

	if (number_parse_int(arena_strndup(memory, digits, len), value))
		return true;
	if (!number_parse_real_span(digits, len, &real) || fabs(real) >= (double)INT64_MAX ||
	    real != (double)(int64_t)real)
		return false;
	*value = (int64_t)real;
	return true;
}

static int take_any_int(struct decoder *decoder, const struct field *field, int64_t *value)
{
	const char *digits;
	size_t len;

	if (json_take_number(&decoder->scan, &digits, &len) < 0 ||
	    !parse_whole(digits, len, decoder->memory, value))
		return refuse(decoder, field, "a whole number");
	return 0;
}

static FIELDS_INLINE int take_int(struct decoder *decoder, const struct field *field,
				  int64_t *value)
{
	struct json_scan *scan = &decoder->scan;
	const char *at = scan->at, *last = at + MIN(scan->end - at, SAFE_DIGITS);
	int64_t sum = 0;

	for (; at < last && ascii_is_digit(*at); at++)
		sum = sum * 10 + (*at - '0');
	*value = sum;
	return take_plain_number(scan, at) ? 0 : take_any_int(decoder, field, value);
}

static int take_bool(struct decoder *decoder, const struct field *field, bool *value)
{
	*value = json_take_word(&decoder->scan, "true");
	if (*value || json_take_word(&decoder->scan, "false"))
		return 0;
	return refuse(decoder, field, "true or false");
}

static int take_word(struct decoder *decoder, const struct field *field, unsigned *value)
{
	const char *word;

	if (take_text(decoder, field, &word) < 0)
		return -1;
	for (*value = 1; field->words[*value]; ++*value)
		if (text_equals(field->words[*value], word))
			return 0;
	/* A later release may add a word; only a field that we cannot do without refuses it. */
	*value = 0;
	if (field->kind == FIELD_ENUM)
		return 0;
	return error_set(decoder->scan.err, "\"%s\" cannot be \"%.80s\"", field->name, word);
}

static int take_object(struct decoder *decoder, const struct record_type *type, char *record);

static int take_list(struct decoder *decoder, const struct field *field, void *member)
{
	size_t size = field->inner ? field->inner->size : sizeof(char *);
	size_t count = 0, room = 0;
	char *items = NULL;

	if (!json_take(&decoder->scan, '['))
		return refuse(decoder, field, "an array");
	while (!json_take(&decoder->scan, ']')) {
		void *item;

		if (count && !json_take(&decoder->scan, ','))
			return json_unexpected(&decoder->scan, "',' or ']'");
		if (count == room) {
			char *old = items;

			room = MAX(4, 2 * room);
			items = arena_alloc(decoder->memory, room * size);
			if (old)
				memcpy(items, old, count * size);
		}
		item = items + count++ * size;
		if ((field->inner ? take_object(decoder, field->inner, item)
				  : take_text(decoder, field, item)) < 0)
			return -1;
	}
	memcpy(member, &(struct rows){ items, count }, sizeof(struct rows));
	return 0;
}

static FIELDS_INLINE int take_value(struct decoder *decoder, const struct field *field,
				    void *member)
{
	struct maybe_int *maybe = member;
	struct maybe_real *real = member;
	const char **text = member;
	char next = json_peek(&decoder->scan);
	bool truth;

	if (next == 'n' && json_take_word(&decoder->scan, "null")) {
		memset(member, 0, field_size(field->kind));
		return 0;
	}
	switch (field->kind) {
	case FIELD_TEXT:
		if (next != '"')
			return refuse(decoder, field, "a string");
		if (json_take_string(&decoder->scan, text) < 0)
			return -1;
		*text = text_or(*text, NULL);
		return 0;
	case FIELD_INT:
	case FIELD_COUNT:
		return take_int(decoder, field, member);
	case FIELD_MAYBE_INT:
		maybe->known = true;
		return take_int(decoder, field, &maybe->value);
	case FIELD_REAL:
		real->known = true;
		return take_real(decoder, field, &real->value);
	case FIELD_FLAG:
	case FIELD_BOOL:
		return take_bool(decoder, field, member);
	case FIELD_MAYBE_BOOL:
		if (take_bool(decoder, field, &truth) < 0)
			return -1;
		*maybe = known_int(truth);
		return 0;
	case FIELD_ENUM:
	case FIELD_NEEDED:
		return take_word(decoder, field, member);
	default:
		return take_list(decoder, field, member);
	}
}

/* Adds the field's offset to *offset. */
static const struct field *find_field(const struct record_type *type, const char *key,
				      size_t *offset)
{
	for (size_t i = 0; type && i < type->field_count; i++) {
		const struct field *field = &type->fields[i];
		const struct field *found = NULL;

		if (field->kind == FIELD_GROUP)
			found = find_field(field->inner, key, offset);
		else if (text_equals(field->name, key))
			found = field;
		if (found) {
			*offset += field->offset;
			return found;
		}
	}
	return NULL;
}

static int take_member(struct decoder *decoder, const struct record_type *type, char *record)
{
	struct json_scan *scan = &decoder->scan;
	const struct field *field;
	const char *key, *name;
	size_t offset = 0;

	if (json_take_key(scan, &key) < 0)
		return -1;
	if (text_equals(key, "type") && (!type || type->name)) {
		if (json_take_string(scan, &name) < 0)
			return -1;
		return text_equals(name, decoder->type_name)
			       ? 0
			       : error_set(scan->err, "the record has two types");
	}
	field = find_field(type, key, &offset);
	return field ? take_value(decoder, field, record + offset) : json_skip_value(scan, 1);
}

/* The first letter of the next member's name, if that stands as we write it. */
static inline char next_initial(const struct json_scan *scan)
{
	return scan->end - scan->at > 2 ? scan->at[2] : '\0';
}

/* Most fields are absent, and *initial tells so with one comparison. */
static FIELDS_INLINE int take_if_next(struct decoder *decoder, const struct field *field,
				      char *record, char *initial)
{
	struct json_scan *scan = &decoder->scan;
	size_t len = field_key_len(field);

	if (*initial != field->key[2] || (size_t)(scan->end - scan->at) <= len ||
	    field->kind == FIELD_GROUP || memcmp(scan->at, field->key, len) != 0)
		return 0;
	scan->at += len;
	if (take_value(decoder, field, record + field->offset) < 0)
		return -1;
	*initial = next_initial(scan);
	return 0;
}

/* Takes members for as long as they stand as we write them, which needs no search by name. */
static int take_members_in_order(struct decoder *decoder, const struct record_type *type,
				 char *record)
{
	char initial = next_initial(&decoder->scan);

	if (type == &case_type) {
		FIELDS_UNROLL
		for (size_t i = 0; i < ARRAY_LEN(case_fields); i++)
			if (take_if_next(decoder, &case_fields[i], record, &initial) < 0)
				return -1;
		return 0;
	}
	for (size_t i = 0; i < type->field_count; i++)
		if (take_if_next(decoder, &type->fields[i], record, &initial) < 0)
			return -1;
	return 0;
}

static FIELDS_INLINE int check_field(struct decoder *decoder, const struct field *field,
				     const char *record)
{
	if (field->kind == FIELD_NEEDED && !*(const unsigned *)(record + field->offset))
		return error_set(decoder->scan.err, "\"%s\" is missing", field->name);
	return 0;
}

static int check_needed(struct decoder *decoder, const struct record_type *type, const char *record)
{
	if (type == &case_type) {
		FIELDS_UNROLL
		for (size_t i = 0; i < ARRAY_LEN(case_fields); i++)
			if (check_field(decoder, &case_fields[i], record) < 0)
				return -1;
		return 0;
	}
	for (size_t i = 0; type && i < type->field_count; i++)
		if (check_field(decoder, &type->fields[i], record) < 0)
			return -1;
	return 0;
}

/* Takes what follows an object's first member. */
static int take_rest(struct decoder *decoder, const struct record_type *type, char *record)
{
	struct json_scan *scan = &decoder->scan;

	if (type && take_members_in_order(decoder, type, record) < 0)
		return -1;
	while (json_take(scan, ','))
		if (take_member(decoder, type, record) < 0)
			return -1;
	if (!json_take(scan, '}'))
		return json_unexpected(scan, "',' or '}'");
	return check_needed(decoder, type, record);
}

static int take_object(struct decoder *decoder, const struct record_type *type, char *record)
{
	if (!json_take(&decoder->scan, '{'))
		return json_unexpected(&decoder->scan, "an object");
	if (json_take(&decoder->scan, '}'))
		return check_needed(decoder, type, record);
	return take_member(decoder, type, record) < 0 ? -1 : take_rest(decoder, type, record);
}

int record_decode(const struct record_line *line, const struct record_type *type, void *record,
		  struct arena *memory, struct error *err)
{
	struct decoder decoder = { scan_line(line, memory, err), memory, line->type };

	if (type)
		memset(record, 0, type->size);
	decoder.scan.at += line->opening_len;
	if ((line->opening_len ? take_rest : take_object)(&decoder, type, record) < 0)
		return -1;
	json_peek(&decoder.scan);
	if (decoder.scan.at != decoder.scan.end)
		return json_unexpected(&decoder.scan, "the end of the line");
	return 0;
}

int record_identify(struct record_line *line, struct arena *memory, struct error *err)
{
	struct json_scan scan = scan_line(line, memory, err);
	const char *key;

	line->opening_len = 0;
	if (line->len > OPENING_BYTES && !memcmp(line->text, RECORD_OPENING, OPENING_BYTES)) {
		scan.at += OPENING_BYTES - 1;
		if (json_take_string(&scan, &line->type) < 0)
			return -1;
		line->opening_len = (size_t)(scan.at - line->text);
		return 0;
	}
	if (!json_take(&scan, '{'))
		return json_unexpected(&scan, "an object");
	while (json_peek(&scan) != '}') {
		if (json_take_key(&scan, &key) < 0)
			return -1;
		if (text_equals(key, "type"))
			return json_take_string(&scan, &line->type);
		if (json_skip_value(&scan, 1) < 0)
			return -1;
		if (!json_take(&scan, ','))
			break;
	}
	return error_set(err, "the record has no \"type\"");
}

void record_add_untyped(struct buf *out, const struct record_line *line)
{
	struct error err;
	struct json_scan scan = { line->text, line->text, line->text + line->len, NULL, &err };
	struct buf strings = BUF_INIT;
	size_t opened;

	scan.strings = buf_reserve(&strings, line->len);
	buf_putc(out, '{');
	opened = out->len;
	json_take(&scan, '{');
	do {
		const char *member = scan.at;
		const char *key;

		if (json_take_key(&scan, &key) < 0 || json_skip_value(&scan, 1) < 0)
			break;
		if (text_equals(key, "type"))
			continue;
		if (out->len > opened)
			buf_putc(out, ',');
		buf_add(out, member, (size_t)(scan.at - member));
	} while (json_take(&scan, ','));
	buf_putc(out, '}');
	buf_release(&strings);
}
