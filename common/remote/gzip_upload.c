#define ZLIB_CONST
#include "remote/gzip_upload.h"

#include <unistd.h>
#include <zlib.h>

#include "base/fs.h"
#include "base/outfile.h"
#include "remote/s3.h"

#define BLOCK_BYTES ((size_t)128 * 1024)
/* The last of zlib's quick levels: twice the speed of its default, for a few more bytes. */
#define LEVEL 3
#define GZIP_WINDOW_BITS (16 + MAX_WBITS)

struct bundle {
	struct http_upload file;
	z_stream zlib;
	struct buf pending;
	bool failed;
	struct error err;
	unsigned char block[BLOCK_BYTES];
};

struct bundle *bundle_new(void)
{
	struct bundle *bundle = xcalloc(1, sizeof(*bundle));

	if (deflateInit2(&bundle->zlib, LEVEL, Z_DEFLATED, GZIP_WINDOW_BITS, MAX_MEM_LEVEL,
			 Z_DEFAULT_STRATEGY) != Z_OK)
		out_of_memory();
	bundle->file.fd = fs_open_scratch(&bundle->err);
	bundle->failed = bundle->file.fd < 0;
	return bundle;
}

void bundle_free(struct bundle *bundle)
{
	if (!bundle)
		return;
	if (bundle->file.fd >= 0)
		close(bundle->file.fd);
	deflateEnd(&bundle->zlib);
	buf_release(&bundle->pending);
	free(bundle);
}

static void compress_pending(struct bundle *bundle, int flush)
{
	z_stream *zlib = &bundle->zlib;

	zlib->next_in = (const Bytef *)bundle->pending.data;
	zlib->avail_in = (uInt)bundle->pending.len;
	for (zlib->avail_out = 0; !bundle->failed && !zlib->avail_out;) {
		size_t len;

		zlib->next_out = bundle->block;
		zlib->avail_out = BLOCK_BYTES;
		deflate(zlib, flush);
		len = BLOCK_BYTES - zlib->avail_out;
		bundle->file.bytes += (int64_t)len;
		bundle->failed = fs_write_all(bundle->file.fd, bundle->block, len) < 0;
		if (bundle->failed)
			error_format_errno(&bundle->err, "cannot write a scratch file in TMPDIR");
	}
	buf_clear(&bundle->pending);
}

void bundle_add_line(struct bundle *bundle, const char *text, size_t len)
{
	buf_add(&bundle->pending, text, len);
	buf_putc(&bundle->pending, '\n');
	if (bundle->pending.len >= BLOCK_BYTES)
		compress_pending(bundle, Z_NO_FLUSH);
}

int64_t bundle_close(struct bundle *bundle, struct error *err)
{
	compress_pending(bundle, Z_FINISH);
	return bundle->failed ? error_set(err, "%s", bundle->err.message) : bundle->file.bytes;
}

static int store_on_disk(const struct bundle *bundle, const char *path, struct error *err)
{
	struct outfile *file = outfile_new(path, err);
	char *block;
	ssize_t got;
	int rc;

	if (!file)
		return -1;
	block = xmalloc(BLOCK_BYTES);
	for (off_t at = 0; (got = pread(bundle->file.fd, block, BLOCK_BYTES, at)) > 0; at += got)
		outfile_write(file, block, (size_t)got);
	rc = got < 0 ? error_errno(err, "cannot write %s", path) : outfile_commit(file, err);
	free(block);
	outfile_free(file);
	return rc;
}

static int store_in_s3(const struct bundle *bundle, const char *url,
		       const struct retry_options *retry, struct error *err)
{
	/* What PyTorch's uploader sends, and so what the loaders behind it expect. */
	static const char *const headers[] = { "Content-Type: application/json",
					       "Content-Encoding: gzip" };
	struct s3 *s3 = s3_new(url, retry);
	int rc = s3_put(s3, s3_url_key(url), &bundle->file,
			(struct texts){ headers, ARRAY_LEN(headers) }, err);

	s3_free(s3);
	return rc < 0 ? error_set(err, "cannot upload to %s: %s", url, err->message) : 0;
}

int bundle_store(const struct bundle *bundle, const char *url, const struct retry_options *retry,
		 struct error *err)
{
	return s3_url_key(url) ? store_in_s3(bundle, url, retry, err)
			       : store_on_disk(bundle, url, err);
}
