/* The XML that S3 answers with. */
#ifndef REMOTE_S3_REPLY_H
#define REMOTE_S3_REPLY_H

#include "base/arena.h"
#include "base/error.h"
#include "base/number.h"

struct s3_object {
	const char *key;
	const char *etag; /* Without its quotes; may be NULL. */
	struct maybe_int bytes;
};

/* A page of a listing, or an error. All zeros is empty; what is absent is NULL. */
struct s3_reply {
	bool is_listing;
	VECTOR(struct s3_object) objects;
	bool truncated;
	const char *next_token;
	const char *code, *message;
	struct arena memory;
};

/* Replaces reply with what the len bytes at xml say. */
int s3_reply_parse(struct s3_reply *reply, const char *xml, size_t len, struct error *err);
void s3_reply_release(struct s3_reply *reply);

#endif
