#include "base/gzip.h"

#include <zlib.h>

#define BLOCK_BYTES ((size_t)128 * 1024)
#define GZIP_WINDOW_BITS (16 + MAX_WBITS)

struct gzip {
	z_stream zlib;
};

struct gzip *gzip_new(int level)
{
	struct gzip *gzip = xcalloc(1, sizeof(*gzip));

	if (deflateInit2(&gzip->zlib, level, Z_DEFLATED, GZIP_WINDOW_BITS, MAX_MEM_LEVEL,
			 Z_DEFAULT_STRATEGY) != Z_OK)
		out_of_memory();
	return gzip;
}

void gzip_free(struct gzip *gzip)
{
	if (gzip)
		deflateEnd(&gzip->zlib);
	free(gzip);
}

void gzip_take(struct gzip *gzip, struct buf *text, bool is_last, struct buf *out)
{
	z_stream *zlib = &gzip->zlib;

	zlib->next_in = (Bytef *)text->data;
	zlib->avail_in = (uInt)text->len;
	do {
		zlib->next_out = (Bytef *)buf_reserve(out, BLOCK_BYTES);
		zlib->avail_out = BLOCK_BYTES;
		deflate(zlib, is_last ? Z_FINISH : Z_NO_FLUSH);
		buf_advance(out, BLOCK_BYTES - zlib->avail_out);
	} while (!zlib->avail_out);
	buf_clear(text);
}
