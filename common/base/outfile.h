/*
 * A file that appears whole or not at all. Until the commit it has no name where the system
 * allows that, so even SIGKILL leaves nothing; elsewhere its name starts with OUTFILE_DRAFT_PREFIX.
 */
#ifndef BASE_OUTFILE_H
#define BASE_OUTFILE_H

#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"

#define OUTFILE_DRAFT_PREFIX ".testpipe-draft-"

struct outfile;

/*
 * For a path that the user named. Makes the folders above it and follows a link; "-", a device or
 * a pipe is written in place. NULL on failure.
 */
struct outfile *outfile_new(const char *path, struct error *err);

/* For a path that we chose, in a folder that exists: whatever stands there is replaced. */
struct outfile *outfile_new_replacing(const char *path, struct error *err);

/* Buffered. The first failure is kept for outfile_check() and outfile_commit(). */
void outfile_write(struct outfile *file, const void *data, size_t len);

/* Whether readers may see each write at once, as those of a pipe do. */
bool outfile_is_in_place(const struct outfile *file);

/* Writes over the first bytes of a file that is not in place. Only the commit may follow. */
void outfile_overwrite_start(struct outfile *file, const void *data, size_t len);

/* Returns -1 if a write has failed, for those who would rather stop early. */
int outfile_check(const struct outfile *file, struct error *err);

/* The same once all that is buffered has been written. A failure leaves errno set. */
int outfile_flush(struct outfile *file, struct error *err);

/* Gives the file its name. */
int outfile_commit(struct outfile *file, struct error *err);

/* Discards the file unless it was committed. */
void outfile_free(struct outfile *file);

/* outfile_new() to outfile_free() in one call. */
int outfile_save(const char *path, const void *data, size_t len, struct error *err);

#endif
