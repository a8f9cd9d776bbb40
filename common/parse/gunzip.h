/* The bytes of a file or of memory, inflated if they are gzipped. parse/source.h reads from here.
 */
#ifndef PARSE_GUNZIP_H
#define PARSE_GUNZIP_H

#include <stdint.h>
#include <sys/types.h>

#include "base/error.h"
#include "base/outfile.h"

#define GZIP_MAGIC "\x1F\x8B\x08"

struct gunzip;

struct byte_reader {
	/* Gives up to size bytes, 0 at the end, or -1; after that, -1 again. */
	ssize_t (*read)(void *context, char *data, size_t size, struct error *err);
	void (*close)(void *context); /* May be NULL. */
	void *context;
};

struct gunzip *gunzip_from_reader(struct byte_reader reader);

/* "-" is standard input. NULL on failure. Errors give the cause alone. */
struct gunzip *gunzip_open(const char *path, struct error *err);
struct gunzip *gunzip_from_memory(const void *data, size_t len);
/* For memory that must be in zlib's or gzip's format. */
struct gunzip *gunzip_from_deflated(const void *data, size_t len);
void gunzip_free(struct gunzip *bytes);

/* Fills data unless the end comes first. Gives the number of bytes, 0 at the end, or -1. */
ssize_t gunzip_read(struct gunzip *bytes, char *data, size_t size, struct error *err);

/* Writes all that is left to file, and commits it. */
int gunzip_save(struct gunzip *bytes, struct outfile *file, struct error *err);

/* How much has come out of gzip so far. */
int64_t gunzip_inflated(const struct gunzip *bytes);

#endif
