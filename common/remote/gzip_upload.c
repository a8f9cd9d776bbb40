#include "remote/gzip_upload.h"

#include "base/gzip.h"
#include "base/spill.h"
#include "remote/s3/s3.h"

#define BLOCK_BYTES ((size_t)128 * 1024)
/* The last of zlib's quick levels: twice the speed of its default, for a few more bytes. */
#define LEVEL 3

struct gzip_upload {
	struct spill file;
	struct gzip *gzip;
	struct buf pending;
};

struct gzip_upload *gzip_upload_new(void)
{
	struct gzip_upload *upload = xcalloc(1, sizeof(*upload));

	upload->gzip = gzip_new(LEVEL);
	return upload;
}

void gzip_upload_free(struct gzip_upload *upload)
{
	if (!upload)
		return;
	spill_release(&upload->file);
	gzip_free(upload->gzip);
	buf_release(&upload->pending);
	free(upload);
}

static void compress_pending(struct gzip_upload *upload, bool is_last)
{
	if (upload->file.failed)
		buf_clear(&upload->pending);
	else
		gzip_take(upload->gzip, &upload->pending, is_last, &upload->file.held);
	(void)spill_settle(&upload->file, 0);
}

void gzip_upload_add_line(struct gzip_upload *upload, const char *text, size_t len)
{
	buf_add(&upload->pending, text, len);
	buf_putc(&upload->pending, '\n');
	if (upload->pending.len >= BLOCK_BYTES)
		compress_pending(upload, false);
}

int64_t gzip_upload_close(struct gzip_upload *upload, struct error *err)
{
	compress_pending(upload, true);
	return upload->file.failed ? error_set(err, "%s", upload->file.failure.message)
				   : (int64_t)upload->file.stored;
}

static int store_on_disk(const struct gzip_upload *upload, const char *path, struct error *err)
{
	struct outfile *file = outfile_new(path, err);
	int rc = file && spill_copy(&upload->file, file, err) == 0 ? outfile_commit(file, err) : -1;

	outfile_free(file);
	return rc;
}

static int store_in_s3(const struct gzip_upload *upload, const char *url,
		       const struct retry_options *retry, struct error *err)
{
	/* What PyTorch's uploader sends, and so what the loaders behind it expect. */
	static const char *const headers[] = { "Content-Type: application/json",
					       "Content-Encoding: gzip" };
	struct http_upload file = { .fd = upload->file.fd, .bytes = (int64_t)upload->file.stored };
	struct s3 *s3 = s3_new(url, retry);
	int rc = s3_put(s3, s3_url_key(url), &file, (struct texts){ headers, ARRAY_LEN(headers) },
			err);

	s3_free(s3);
	return rc < 0 ? error_set(err, "cannot upload to %s: %s", url, err->message) : 0;
}

int gzip_upload_store(const struct gzip_upload *upload, const char *url,
		      const struct retry_options *retry, struct error *err)
{
	return s3_url_key(url) ? store_in_s3(upload, url, retry, err)
			       : store_on_disk(upload, url, err);
}
