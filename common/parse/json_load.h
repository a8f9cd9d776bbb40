/* Whole JSON documents from a source, through jansson. */
#ifndef PARSE_JSON_LOAD_H
#define PARSE_JSON_LOAD_H

#include <jansson.h>

#include "parse/source.h"

#define JSON_MAX_DOCUMENT_BYTES ((size_t)1024 * 1024 * 1024)

/* Makes jansson safe for threads; call it before loading by other means than these. */
void json_prepare(void);

/*
 * Reads the rest of source as one object or array; the caller calls json_decref(). NULL on failure,
 * with the line and the cause in err. "\u0000" is allowed, and ends the string for C's purposes.
 */
json_t *json_from_source(struct source *source, struct error *err);

/* The same for a file that an option names; err names path. */
json_t *json_from_file(const char *path, struct error *err);

/*
 * Loads one value of any type as it really comes: "\u0000" is read as its Control Picture, half a
 * surrogate pair as U+FFFD, and an integer beyond 64 bits makes all reals. NULL on failure.
 */
json_t *json_from_text(const char *text, size_t len, json_error_t *trouble);

/* Members of an object. Each accepts NULL and other types, and then gives NULL, 0 or false. */
static inline const char *json_get_text(const json_t *object, const char *key)
{
	return json_string_value(json_object_get(object, key));
}

static inline int64_t json_get_int(const json_t *object, const char *key)
{
	return json_integer_value(json_object_get(object, key));
}

static inline bool json_get_flag(const json_t *object, const char *key)
{
	return json_is_true(json_object_get(object, key));
}

#endif
