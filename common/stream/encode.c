#include "stream/encode.h"

#include <math.h>

#include "base/scan.h"
#include "base/utf8.h"
#include "stream/records_reports.h"
#include "stream/records_verdicts.h"

#define DEL 0x7F
#define LAST_C1_CONTROL 0x9F

SCAN_DEFINE(find_unusual, (c < ' ') | (c == '"') | (c == '\\') | (c == '#') | (c == DEL))

static void add_escape(struct buf *out, uint32_t code)
{
	static const char digits[] = "0123456789abcdef";
	static const char letters[] = {
		['\t'] = 't', ['\n'] = 'n', ['\r'] = 'r', ['"'] = '"', ['\\'] = '\\',
	};
	char escape[] = { '\\', 'u', '0', '0', digits[code >> 4], digits[code & 15] };

	if (code < sizeof(letters) && letters[code]) {
		escape[1] = letters[code];
		buf_add(out, escape, 2);
	} else {
		buf_add(out, escape, sizeof(escape));
	}
}

/* Gives the number of bytes dealt with. */
static size_t add_unusual(struct buf *out, const char *at, const char *end)
{
	uint32_t code = (unsigned char)*at;
	size_t len = code <= DEL ? 1 : utf8_decode(at, end, &code);

	if (!len) {
		utf8_add(out, UTF8_REPLACEMENT);
		return 1;
	}
	if (code > LAST_C1_CONTROL || (code == '#' && (at[1] != '#' || at[2] != '[')))
		buf_add(out, at, len);
	else
		add_escape(out, code);
	return len;
}

__attribute__((noinline)) static void add_any_string(struct buf *out, const char *text,
						     const char *end)
{
	buf_putc(out, '"');
	for (;;) {
		const char *stop = find_unusual(text, end);

		buf_add(out, text, (size_t)(stop - text));
		if (stop == end)
			break;
		text = stop + add_unusual(out, stop, end);
	}
	buf_putc(out, '"');
}

/* Checks and copies in one pass. False if text is very short or has an unusual byte. */
static inline bool copy_plain(char *to, const char *text, ptrdiff_t len)
{
	scan_block block;

	if (len < SCAN_WORD_BYTES)
		return false;
	if (len < SCAN_BLOCK_BYTES) {
		block = scan_load_short(text, text + len);
		scan_store_short(to, to + len, block);
		return find_unusual_in_block(block) == SCAN_BLOCK_BYTES;
	}
	for (ptrdiff_t at = 0; at < len - SCAN_BLOCK_BYTES; at += SCAN_BLOCK_BYTES) {
		block = scan_load(text + at);
		memcpy(to + at, &block, sizeof(block));
		if (find_unusual_in_block(block) < SCAN_BLOCK_BYTES)
			return false;
	}
	block = scan_load(text + len - SCAN_BLOCK_BYTES);
	memcpy(to + len - SCAN_BLOCK_BYTES, &block, sizeof(block));
	return find_unusual_in_block(block) == SCAN_BLOCK_BYTES;
}

void json_add_string(struct buf *out, const char *text)
{
	size_t len = strlen(text);
	char *to = buf_reserve(out, len + 2);

	if (!copy_plain(to + 1, text, (ptrdiff_t)len)) {
		add_any_string(out, text, text + len);
		return;
	}
	to[0] = to[len + 1] = '"';
	buf_advance(out, len + 2);
}

static FIELDS_INLINE bool is_known(const struct field *field, const void *value)
{
	const char *const *text = value;
	const struct maybe_real *real = value;

	switch (field->kind) {
	case FIELD_TEXT:
		return *text && **text;
	case FIELD_INT:
		return *(const int64_t *)value != 0;
	case FIELD_MAYBE_INT:
	case FIELD_MAYBE_BOOL:
		return ((const struct maybe_int *)value)->known;
	case FIELD_REAL:
		return real->known && isfinite(real->value);
	case FIELD_FLAG:
		return *(const bool *)value;
	case FIELD_TEXTS:
	case FIELD_ROWS:
		return field_rows(value).count != 0 || field->even_empty;
	case FIELD_ENUM:
		return *(const unsigned *)value != 0;
	default:
		return true;
	}
}

static void add_fields(struct buf *out, const struct record_type *type, const char *record);

static void add_texts(struct buf *out, const struct texts *texts)
{
	buf_putc(out, '[');
	for (size_t i = 0; i < texts->count; i++) {
		if (i)
			buf_putc(out, ',');
		json_add_string(out, text_or(texts->items[i], ""));
	}
	buf_putc(out, ']');
}

static void add_rows(struct buf *out, const struct record_type *type, struct rows rows)
{
	for (size_t i = 0; i < rows.count; i++) {
		size_t start;

		buf_putc(out, i ? ',' : '[');
		start = out->len;
		add_fields(out, type, (const char *)rows.items + i * type->size);
		/* Every field comes with a comma before it; the first one's becomes the brace. */
		if (out->len == start)
			buf_putc(out, '{');
		out->data[start] = '{';
		buf_putc(out, '}');
	}
	buf_putc(out, ']');
}

static FIELDS_INLINE void add_value(struct buf *out, const struct field *field, const void *value)
{
	const struct maybe_int *maybe = value;

	switch (field->kind) {
	case FIELD_TEXT:
		json_add_string(out, *(const char *const *)value);
		break;
	case FIELD_INT:
	case FIELD_COUNT:
		number_add_int(out, *(const int64_t *)value);
		break;
	case FIELD_MAYBE_INT:
		number_add_int(out, maybe->value);
		break;
	case FIELD_REAL:
		number_add_real(out, ((const struct maybe_real *)value)->value);
		break;
	case FIELD_FLAG:
	case FIELD_BOOL:
		buf_puts(out, *(const bool *)value ? "true" : "false");
		break;
	case FIELD_MAYBE_BOOL:
		buf_puts(out, maybe->value ? "true" : "false");
		break;
	case FIELD_TEXTS:
		add_texts(out, value);
		break;
	case FIELD_ENUM:
	case FIELD_NEEDED:
		buf_putc(out, '"');
		buf_puts(out, field->words[*(const unsigned *)value]);
		buf_putc(out, '"');
		break;
	default:
		add_rows(out, field->inner, field_rows(value));
	}
}

static FIELDS_INLINE void add_field(struct buf *out, const struct field *field, const char *record)
{
	const char *value = record + field->offset;

	if (field->kind == FIELD_GROUP) {
		add_fields(out, field->inner, value);
	} else if (is_known(field, value)) {
		memcpy(buf_reserve(out, FIELD_KEY_BYTES), field->key, FIELD_KEY_BYTES);
		buf_advance(out, field_key_len(field));
		add_value(out, field, value);
	}
}

static void add_fields(struct buf *out, const struct record_type *type, const char *record)
{
	FIELDS_COPY(case_fields, case_record, CASE_FIELDS);
	FIELDS_COPY(test_fields, test_record, TEST_FIELDS);

	if (type == &case_type) {
		FIELDS_UNROLL
		for (size_t i = 0; i < ARRAY_LEN(case_fields); i++)
			add_field(out, &case_fields[i], record);
	} else if (type == &test_type) {
		FIELDS_UNROLL
		for (size_t i = 0; i < ARRAY_LEN(test_fields); i++)
			add_field(out, &test_fields[i], record);
	} else {
		for (size_t i = 0; i < type->field_count; i++)
			add_field(out, &type->fields[i], record);
	}
}

void record_encode(struct buf *out, const struct record_type *type, const void *record)
{
	buf_puts(out, RECORD_OPENING);
	buf_puts(out, type->name);
	buf_putc(out, '"');
	add_fields(out, type, record);
	buf_puts(out, "}\n");
}
