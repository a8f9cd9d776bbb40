/*
 * One bucket of S3, or of a store that speaks its protocol, with retries. Keys, region and endpoint
 * come from the usual AWS_* variables; without keys, requests are anonymous.
 *
 * After a failure err has the cause and the remedy, and the caller names the thing.
 */
#ifndef REMOTE_S3_S3_H
#define REMOTE_S3_S3_H

#include "remote/retry.h"
#include "remote/s3/address.h"
#include "remote/s3/reply.h"

#define S3_MAX_PAGES 1000

struct s3;

/* For the bucket of a url that s3_url_key() accepts. Any thread may make requests. */
struct s3 *s3_new(const char *url, const struct retry_options *options);
void s3_free(struct s3 *s3);

const char *s3_bucket(const struct s3 *s3);

/* Receives an object, valid until the call returns. Returns 0, or fills err and returns -1. */
typedef int s3_object_fn(const struct s3_object *object, void *context, struct error *err);

/* Passes to take each object whose key starts with prefix. Earlier ones stay delivered. */
int s3_list(struct s3 *s3, const char *prefix, s3_object_fn *take, void *context,
	    struct error *err);

/* Streams an object's bytes as they are stored into sink, which is opened afresh for each try. */
int s3_get(struct s3 *s3, const char *key, const struct http_sink *sink, struct error *err);

/* Stores file whole or not at all, with headers such as "Content-Type: text/plain". */
int s3_put(struct s3 *s3, const char *key, const struct http_upload *file, struct texts headers,
	   struct error *err);

#endif
