/* The bytes of a file or of memory, inflated if they are gzipped. base/source.h reads from here. */
#ifndef BASE_BYTES_H
#define BASE_BYTES_H

#include <stdint.h>
#include <sys/types.h>

#include "base/error.h"

#define BYTES_MAX_INFLATED ((int64_t)4 * 1024 * 1024 * 1024)

struct bytes;

/* "-" is standard input. NULL on failure. Errors give the cause alone. */
struct bytes *bytes_open(const char *path, struct error *err);
struct bytes *bytes_from_memory(const void *data, size_t len);
void bytes_free(struct bytes *bytes);

/* Fills data unless the end comes first. Gives the number of bytes, 0 at the end, or -1. */
ssize_t bytes_read(struct bytes *bytes, char *data, size_t size, struct error *err);

int bytes_rewind(struct bytes *bytes, struct error *err);

#endif
