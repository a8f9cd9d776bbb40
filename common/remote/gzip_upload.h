/* Gzipped lines, gathered in a scratch file until it is known whether and where they are to go. */
#ifndef REMOTE_GZIP_UPLOAD_H
#define REMOTE_GZIP_UPLOAD_H

#include "remote/retry.h"

struct bundle;

struct bundle *bundle_new(void);
void bundle_free(struct bundle *bundle);

/* Adds text and a newline. The first failure is kept for bundle_close(). */
void bundle_add_line(struct bundle *bundle, const char *text, size_t len);

/* Ends the gzip stream, and gives its size or -1. Equal lines give equal bytes. */
int64_t bundle_close(struct bundle *bundle, struct error *err);

/* Stores a closed bundle, whole or not at all, at an s3:// URL or a local path. err names it. */
int bundle_store(const struct bundle *bundle, const char *url, const struct retry_options *retry,
		 struct error *err);

#endif
