/*
 * Walks the outer levels of a large JSON document and has jansson load the values within one at a
 * time, so that memory follows the largest value and not the document.
 */
#ifndef PARSE_JSON_PULL_H
#define PARSE_JSON_PULL_H

#include "parse/json_load.h"

#define JSON_PULL_MAX_VALUE_BYTES ((size_t)256 * 1024 * 1024)

struct json_pull {
	struct source *source;
	struct error *err;
	void *context;	    /* For the callbacks. */
	long long newlines; /* Those passed so far. */
};

/* Must take exactly one value, whose key is NULL in an array. Returns 0, or -1 with err filled. */
typedef int json_pull_fn(struct json_pull *in, const char *key);

/* Each of these takes one value. They return 0, or -1 with the line and the cause in err. */
int json_pull_object(struct json_pull *in, json_pull_fn *member);
int json_pull_array(struct json_pull *in, json_pull_fn *item);
int json_pull_skip(struct json_pull *in);

/* The caller calls json_decref(). NULL on failure. It is read as json_from_text() reads. */
json_t *json_pull_value(struct json_pull *in);

/* Walks each of the objects that make up the rest of the source. */
int json_pull_documents(struct json_pull *in, json_pull_fn *member);

#endif
