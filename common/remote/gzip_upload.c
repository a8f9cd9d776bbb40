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

struct gzip_upload {
	struct http_upload file;
	z_stream zlib;
	struct buf pending;
	bool failed;
	struct error err;
	unsigned char block[BLOCK_BYTES];
};

struct gzip_upload *gzip_upload_new(void)
{
	struct gzip_upload *upload = xcalloc(1, sizeof(*upload));

	if (deflateInit2(&upload->zlib, LEVEL, Z_DEFLATED, GZIP_WINDOW_BITS, MAX_MEM_LEVEL,
			 Z_DEFAULT_STRATEGY) != Z_OK)
		out_of_memory();
	upload->file.fd = fs_open_scratch(&upload->err);
	upload->failed = upload->file.fd < 0;
	return upload;
}

void gzip_upload_free(struct gzip_upload *upload)
{
	if (!upload)
		return;
	if (upload->file.fd >= 0)
		close(upload->file.fd);
	deflateEnd(&upload->zlib);
	buf_release(&upload->pending);
	free(upload);
}

static void compress_pending(struct gzip_upload *upload, int flush)
{
	z_stream *zlib = &upload->zlib;

	zlib->next_in = (const Bytef *)upload->pending.data;
	zlib->avail_in = (uInt)upload->pending.len;
	for (zlib->avail_out = 0; !upload->failed && !zlib->avail_out;) {
		size_t len;

		zlib->next_out = upload->block;
		zlib->avail_out = BLOCK_BYTES;
		deflate(zlib, flush);
		len = BLOCK_BYTES - zlib->avail_out;
		upload->file.bytes += (int64_t)len;
		upload->failed = fs_write_all(upload->file.fd, upload->block, len) < 0;
		if (upload->failed)
			error_format_errno(&upload->err, "cannot write a scratch file in TMPDIR");
	}
	buf_clear(&upload->pending);
}

void gzip_upload_add_line(struct gzip_upload *upload, const char *text, size_t len)
{
	buf_add(&upload->pending, text, len);
	buf_putc(&upload->pending, '\n');
	if (upload->pending.len >= BLOCK_BYTES)
		compress_pending(upload, Z_NO_FLUSH);
}

int64_t gzip_upload_close(struct gzip_upload *upload, struct error *err)
{
	compress_pending(upload, Z_FINISH);
	return upload->failed ? error_set(err, "%s", upload->err.message) : upload->file.bytes;
}

static int store_on_disk(const struct gzip_upload *upload, const char *path, struct error *err)
{
	struct outfile *file = outfile_new(path, err);
	char *block;
	ssize_t got;
	int rc;

	if (!file)
		return -1;
	block = xmalloc(BLOCK_BYTES);
	for (off_t at = 0; (got = pread(upload->file.fd, block, BLOCK_BYTES, at)) > 0; at += got)
		outfile_write(file, block, (size_t)got);
	rc = got < 0 ? error_errno(err, "cannot write %s", path) : outfile_commit(file, err);
	free(block);
	outfile_free(file);
	return rc;
}

static int store_in_s3(const struct gzip_upload *upload, const char *url,
		       const struct retry_options *retry, struct error *err)
{
	/* What PyTorch's uploader sends, and so what the loaders behind it expect. */
	static const char *const headers[] = { "Content-Type: application/json",
					       "Content-Encoding: gzip" };
	struct s3 *s3 = s3_new(url, retry);
	int rc = s3_put(s3, s3_url_key(url), &upload->file,
			(struct texts){ headers, ARRAY_LEN(headers) }, err);

	s3_free(s3);
	return rc < 0 ? error_set(err, "cannot upload to %s: %s", url, err->message) : 0;
}

int gzip_upload_store(const struct gzip_upload *upload, const char *url,
		      const struct retry_options *retry, struct error *err)
{
	return s3_url_key(url) ? store_in_s3(upload, url, retry, err)
			       : store_on_disk(upload, url, err);
}
