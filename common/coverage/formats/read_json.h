/* What the readers of JSON formats share. */
#ifndef COVERAGE_FORMATS_READ_JSON_H
#define COVERAGE_FORMATS_READ_JSON_H

#include "coverage/format.h"
#include "parse/json_pull.h"

/* A count, be it written as an integer, a real or a string. 0 for NULL and for other types. */
static inline int64_t json_count(const json_t *value)
{
	if (json_is_string(value))
		return cov_parse_count(json_string_value(value));
	return json_is_real(value) ? cov_count_from_real(json_real_value(value))
				   : json_integer_value(value);
}

static inline int64_t json_get_count(const json_t *object, const char *key)
{
	return json_count(json_object_get(object, key));
}

static inline int64_t json_count_at(const json_t *array, size_t index)
{
	return json_count(json_array_get(array, index));
}

/* As cov_require_count(). */
static inline int64_t json_require_count(struct cov_reading *reading, const json_t *value)
{
	return json_is_number(value) ? json_count(value)
				     : cov_require_count(reading, json_string_value(value));
}

/* A list of lines, which may be absent; another type marks the file as garbled. */
static inline const json_t *json_get_lines(struct cov_reading *reading, const json_t *object,
					   const char *key)
{
	const json_t *list = json_object_get(object, key);

	reading->file.garbled |= list && !json_is_array(list);
	return list;
}

/* Takes the next value and has use describe it to the reading that is in's context. */
static inline int cov_pull(struct json_pull *in, const char *key,
			   int (*use)(struct cov_reading *reading, const char *key, json_t *value,
				      struct error *err))
{
	json_t *value = json_pull_value(in);
	int rc = value ? use(in->context, key, value, in->err) : -1;

	json_decref(value);
	return rc;
}

static inline int cov_pull_documents(struct cov_reading *reading, json_pull_fn *member,
				     struct error *err)
{
	struct json_pull in = { .source = reading->source, .err = err, .context = reading };

	return json_pull_documents(&in, member);
}

#endif
