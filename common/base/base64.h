/* Base64, through libcrypto. */
#ifndef BASE_BASE64_H
#define BASE_BASE64_H

#include "base/buf.h"

/* len must be below 1 GiB. */
void base64_add(struct buf *out, const void *data, size_t len);

#endif
