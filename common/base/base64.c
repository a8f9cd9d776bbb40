#include "base/base64.h"

#include <openssl/evp.h>

void base64_add(struct buf *out, const void *data, size_t len)
{
	unsigned char *letters = (unsigned char *)buf_reserve(out, (len + 2) / 3 * 4);

	buf_advance(out, (size_t)EVP_EncodeBlock(letters, data, (int)len));
}
