#define ZLIB_CONST
#include "render/page/payload.h"

#include <openssl/evp.h>
#include <zlib.h>

#define PLAIN_BYTES ((size_t)256 * 1024)
#define BLOCK_BYTES ((size_t)64 * 1024)
#define GZIP_WINDOW_BITS (16 + MAX_WBITS)
/* zlib's default makes a page 6% smaller, and takes two thirds longer. */
#define LEVEL 4

void base64_add(struct buf *out, const void *data, size_t len)
{
	unsigned char *letters = (unsigned char *)buf_reserve(out, (len + 2) / 3 * 4);

	buf_advance(out, (size_t)EVP_EncodeBlock(letters, data, (int)len));
}

/* With no "<" in it, nothing can end the script element that holds it. */
static void write_plain(struct payload *payload)
{
	const char *at = buf_text(&payload->json), *angle;

	for (; (angle = strchr(at, '<')); at = angle + 1) {
		outfile_write(payload->file, at, (size_t)(angle - at));
		outfile_write(payload->file, "\\u003c", strlen("\\u003c"));
	}
	outfile_write(payload->file, at, strlen(at));
}

static void write_packed(struct payload *payload, int flush)
{
	z_stream *zlib = payload->zlib;
	size_t ready;

	zlib->next_in = (const Bytef *)payload->json.data;
	zlib->avail_in = (uInt)payload->json.len;
	do {
		zlib->next_out = (Bytef *)buf_reserve(&payload->packed, BLOCK_BYTES);
		zlib->avail_out = BLOCK_BYTES;
		deflate(zlib, flush);
		buf_advance(&payload->packed, BLOCK_BYTES - zlib->avail_out);
	} while (!zlib->avail_out);
	buf_clear(&payload->json);

	/* Only the end may be padded, so all else goes in groups of three bytes. */
	ready = payload->packed.len - (flush == Z_FINISH ? 0 : payload->packed.len % 3);
	buf_clear(&payload->letters);
	base64_add(&payload->letters, payload->packed.data, ready);
	buf_remove(&payload->packed, 0, ready);
	outfile_write(payload->file, payload->letters.data, payload->letters.len);
}

void payload_settle(struct payload *payload)
{
	if (payload->json.len <= PLAIN_BYTES)
		return;
	if (!payload->zlib) {
		payload->zlib = xcalloc(1, sizeof(*payload->zlib));
		if (deflateInit2(payload->zlib, LEVEL, Z_DEFLATED, GZIP_WINDOW_BITS, MAX_MEM_LEVEL,
				 Z_DEFAULT_STRATEGY) != Z_OK)
			out_of_memory();
	}
	write_packed(payload, Z_NO_FLUSH);
}

void payload_finish(struct payload *payload)
{
	payload_settle(payload);
	if (payload->zlib) {
		write_packed(payload, Z_FINISH);
		deflateEnd(payload->zlib);
	} else {
		write_plain(payload);
	}
	free(payload->zlib);
	buf_release(&payload->json);
	buf_release(&payload->packed);
	buf_release(&payload->letters);
}
