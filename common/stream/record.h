/*
 * How a record type is declared. One list of fields gives its struct, its reader, its writer and
 * its JSON Schema:
 *
 *	#define GATE_FIELDS(F, T) \
 *		F(T, TEXT, name, "The option that asked for the gate.") \
 *		F(T, TEXT, message, "Why it tripped.")
 *	RECORD_DECLARE(gate, GATE_FIELDS);
 *
 * makes struct gate_record and declares gate_type, which RECORD_DEFINE() in records.c defines. A
 * zeroed record knows nothing, and what is unknown is not written.
 *
 *	Kind		C type			Left out when
 *	TEXT		const char *		NULL or empty
 *	INT		int64_t			0
 *	COUNT		int64_t			never
 *	MAYBE_INT	struct maybe_int	not known
 *	REAL		struct maybe_real	not known
 *	FLAG		bool			false
 *	BOOL		bool			never
 *	MAYBE_BOOL	struct maybe_int	not known; the value is 0 or 1
 *	TEXTS		struct texts		empty
 *	LIST		struct texts		never
 *	ENUM(x)		enum x			0; x_names[] has the words, from 1, and a last NULL
 *	NEEDED(x)	enum x			never; a record without one of its words is refused
 *	ROWS(x)		struct x_rows		empty; an array of objects, see ROW_DECLARE()
 *	GROUP(x)	struct x		its fields are written as the record's own
 */
#ifndef STREAM_RECORD_H
#define STREAM_RECORD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/arena.h"
#include "base/number.h"
#include "base/text.h"

/* The "schema" of the begin marker. Adding a type or a field does not raise it. */
#define RECORD_SCHEMA 1

/* Longer lines are refused, so that a damaged stream cannot exhaust a runner's memory. */
#define RECORD_MAX_BYTES ((size_t)64 * 1024 * 1024)

/* How every line that we write starts. */
#define RECORD_OPENING "{\"type\":\""

enum field_kind {
	FIELD_TEXT,
	FIELD_INT,
	FIELD_COUNT,
	FIELD_MAYBE_INT,
	FIELD_REAL,
	FIELD_FLAG,
	FIELD_BOOL,
	FIELD_MAYBE_BOOL,
	FIELD_TEXTS,
	FIELD_ENUM,
	FIELD_NEEDED,
	FIELD_ROWS,
	FIELD_GROUP,
};

/* Room for the longest ,"name": so that it can be copied as one block. */
#define FIELD_KEY_BYTES 32

struct field {
	char key[FIELD_KEY_BYTES];
	const char *name;
	const char *doc;
	const char *const *words;	 /* Of ENUM and NEEDED. */
	const struct record_type *inner; /* Of ROWS and GROUP. */
	uint32_t offset;
	uint16_t name_len;
	bool even_empty; /* Makes a LIST of TEXTS. */
	enum field_kind kind;
};

struct record_type {
	const char *name; /* NULL for a row or a group. */
	const char *doc;
	size_t size;
	const struct field *fields;
	size_t field_count;
};

/* The layout of every struct x_rows, and of struct texts. */
struct rows {
	const void *items;
	size_t count;
};

/* Reads a member of kind ROWS or TEXTS. */
static inline struct rows field_rows(const void *member)
{
	struct rows rows;

	memcpy(&rows, member, sizeof(rows));
	return rows;
}

static inline size_t field_key_len(const struct field *field)
{
	return field->name_len + sizeof(",\"\":") - 1;
}

/* Every type that a tool writes, and a last NULL. */
extern const struct record_type *const record_types[];

/* NULL if no tool writes a type of that name. */
const struct record_type *record_type_named(const char *name);

/* A copy of record that lives in memory, strings and lists too. */
void *record_copy(const struct record_type *type, const void *record, struct arena *memory);

/* clang-format off */
#define FIELD_C_TEXT const char *
#define FIELD_C_INT int64_t
#define FIELD_C_COUNT int64_t
#define FIELD_C_MAYBE_INT struct maybe_int
#define FIELD_C_REAL struct maybe_real
#define FIELD_C_FLAG bool
#define FIELD_C_BOOL bool
#define FIELD_C_MAYBE_BOOL struct maybe_int
#define FIELD_C_TEXTS struct texts
#define FIELD_C_LIST struct texts
#define FIELD_C_ENUM(x) enum x
#define FIELD_C_NEEDED(x) enum x
#define FIELD_C_ROWS(x) struct x##_rows
#define FIELD_C_GROUP(x) struct x

#define FIELD_IS_TEXT .kind = FIELD_TEXT
#define FIELD_IS_INT .kind = FIELD_INT
#define FIELD_IS_COUNT .kind = FIELD_COUNT
#define FIELD_IS_MAYBE_INT .kind = FIELD_MAYBE_INT
#define FIELD_IS_REAL .kind = FIELD_REAL
#define FIELD_IS_FLAG .kind = FIELD_FLAG
#define FIELD_IS_BOOL .kind = FIELD_BOOL
#define FIELD_IS_MAYBE_BOOL .kind = FIELD_MAYBE_BOOL
#define FIELD_IS_TEXTS .kind = FIELD_TEXTS
#define FIELD_IS_LIST .kind = FIELD_TEXTS, .even_empty = true
#define FIELD_IS_ENUM(x) .kind = FIELD_ENUM, .words = x##_names
#define FIELD_IS_NEEDED(x) .kind = FIELD_NEEDED, .words = x##_names
#define FIELD_IS_ROWS(x) .kind = FIELD_ROWS, .inner = &x##_row_type
#define FIELD_IS_GROUP(x) .kind = FIELD_GROUP, .inner = &x##_type

#define FIELD_MEMBER(T, KIND, member, text) FIELD_C_##KIND member;
#define FIELD_DESCRIPTOR(T, KIND, member, text) \
	{ .key = ",\"" #member "\":", .name = #member, .name_len = sizeof(#member) - 1, \
	  .doc = (text), .offset = offsetof(struct T, member), FIELD_IS_##KIND },

#define FIELDS_DECLARE(T, symbol, FIELDS) \
	struct T { FIELDS(FIELD_MEMBER, T) }; \
	extern const struct record_type symbol
#define FIELDS_DEFINE(T, symbol, name, doc, FIELDS) \
	static const struct field T##_fields[] = { FIELDS(FIELD_DESCRIPTOR, T) }; \
	const struct record_type symbol = \
		{ name, doc, sizeof(struct T), T##_fields, ARRAY_LEN(T##_fields) }

#define RECORD_DECLARE(x, FIELDS) FIELDS_DECLARE(x##_record, x##_type, FIELDS)
#define RECORD_DEFINE(x, name, doc, FIELDS) FIELDS_DEFINE(x##_record, x##_type, name, doc, FIELDS)
/* Another type whose records are a struct x_record. */
#define RECORD_DEFINE_LIKE(x, other, name, doc) \
	const struct record_type other##_type = \
		{ name, doc, sizeof(struct x##_record), x##_record_fields, ARRAY_LEN(x##_record_fields) }

/*
 * Cases and tests are nearly all of a stream, so the codec keeps its own copy of their fields. In a
 * FIELDS_INLINE function, a FIELDS_UNROLL loop over such a copy compiles to straight code.
 */
#define FIELDS_COPY(name, T, FIELDS) static const struct field name[] = { FIELDS(FIELD_DESCRIPTOR, T) }
#define FIELDS_INLINE __attribute__((always_inline)) inline
#define FIELDS_UNROLL _Pragma("GCC unroll 64")

/* Makes struct x_row, and struct x_rows for a list of them. */
#define ROW_DECLARE(x, FIELDS) \
	struct x##_rows { const struct x##_row *items; size_t count; }; \
	FIELDS_DECLARE(x##_row, x##_row_type, FIELDS)
#define ROW_DEFINE(x, doc, FIELDS) FIELDS_DEFINE(x##_row, x##_row_type, NULL, doc, FIELDS)
/* clang-format on */

#endif
