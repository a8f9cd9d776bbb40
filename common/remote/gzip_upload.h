/* Gzipped lines, gathered in a scratch file until it is known whether and where they are to go. */
#ifndef REMOTE_GZIP_UPLOAD_H
#define REMOTE_GZIP_UPLOAD_H

#include "remote/retry.h"

struct gzip_upload;

struct gzip_upload *gzip_upload_new(void);
void gzip_upload_free(struct gzip_upload *upload);

/* Adds text and a newline. The first failure is kept for gzip_upload_close(). */
void gzip_upload_add_line(struct gzip_upload *upload, const char *text, size_t len);

/* Ends the gzip stream, and gives its size or -1. Equal lines give equal bytes. */
int64_t gzip_upload_close(struct gzip_upload *upload, struct error *err);

/* Stores a closed upload, whole or not at all, at an s3:// URL or a local path. err names it. */
int gzip_upload_store(const struct gzip_upload *upload, const char *url,
		      const struct retry_options *retry, struct error *err);

#endif
