/*
 * AWS Signature Version 4, as S3 wants it. libcurl's own signing is of no use: before 7.87 it takes
 * no payload hash, and from 8.14 it refuses to keep a path such as a/../b.
 */
#ifndef REMOTE_S3_SIGNATURE_H
#define REMOTE_S3_SIGNATURE_H

#include <stdint.h>

#include "base/error.h"
#include "base/text.h"

struct s3_keys {
	char *id, *secret;
	char *session_token; /* May be NULL. */
};

struct s3_signing {
	const struct s3_keys *keys;
	const char *region;
	int64_t seconds; /* Since 1970. */
	const char *method;
	/* Signed as written, so it must be canonical: encoded as by url.h, parameters in order. */
	const char *url;
	const char *payload_sha256;
	struct texts headers; /* Each "Name: value", no name twice. */
};

/* Header lines that the list owns. All zeros is empty. */
struct s3_headers {
	VECTOR(char *) lines;
};

/*
 * Fills out with all the headers to send: those given, those that a signature needs, and last
 * Authorization. Release out even after a failure.
 */
int s3_sign(struct s3_headers *out, const struct s3_signing *request, struct error *err);

void s3_headers_release(struct s3_headers *headers);

#endif
