/* Where a bucket is, by its s3:// URL and the AWS_* variables. */
#ifndef REMOTE_S3_ADDRESS_H
#define REMOTE_S3_ADDRESS_H

#include <stdbool.h>

#include "base/buf.h"
#include "base/error.h"

#define S3_SCHEME "s3://"

/* The KEY of s3://BUCKET/KEY, which may be empty; NULL if url is not of that form. */
const char *s3_url_key(const char *url);

struct s3_address {
	char *bucket;
	char *endpoint;	    /* NULL for AWS itself. */
	const char *region; /* The one to ask in first. */
};

/* url is one that s3_url_key() accepts. */
void s3_address_init(struct s3_address *address, const char *url);
void s3_address_release(struct s3_address *address);

/* Fails if the variables name no place that a request could go to. */
int s3_address_check(const struct s3_address *address, struct error *err);

/* Could text, which may be NULL, be a region, and so part of a host's name? */
bool s3_is_region(const char *text);

/* Adds the web address of key, or of the bucket for "", in the form that S3 signs. */
void s3_address_add_url(struct buf *out, const struct s3_address *address, const char *region,
			const char *key);

#endif
