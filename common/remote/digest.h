/* Digests in lower-case hexadecimal, through libcrypto. */
#ifndef REMOTE_DIGEST_H
#define REMOTE_DIGEST_H

#include <stddef.h>

#include "base/text.h"

#define SHA256_HEX_LEN 64

/* MD5 is only for S3: its ETags and Content-MD5. */
enum digest_kind { DIGEST_SHA256, DIGEST_MD5 };

struct digest_hex {
	char text[SHA256_HEX_LEN + 1]; /* Empty if the library refuses the algorithm. */
};

struct digest;

struct digest *digest_new(enum digest_kind kind);
void digest_free(struct digest *digest);
void digest_add(struct digest *digest, const void *data, size_t len);

/* Nothing may be added afterwards. */
struct digest_hex digest_finish(struct digest *digest);

struct digest_hex digest_text(enum digest_kind kind, const char *text);

/* HMAC-SHA256 of each of at least one text in turn, each result being the key for the next. */
struct digest_hex digest_hmac_chain(const char *key, struct texts texts);

/* Of the whole of an open file; empty if it cannot be read. */
struct digest_hex digest_file(enum digest_kind kind, int fd);

void digest_add_base64(struct buf *out, const struct digest_hex *hex);

#endif
