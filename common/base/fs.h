/* The file system, with short reads, short writes and interruptions dealt with. */
#ifndef BASE_FS_H
#define BASE_FS_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

#include "base/buf.h"
#include "base/error.h"
#include "base/os.h"

/* One read(): what is there, 0 at the end, or -1 with errno set. */
ssize_t fs_read(int fd, void *data, size_t size);

/* Returns 0, or -1 with errno set. */
int fs_write_all(int fd, const void *data, size_t len);

/* Adds the bytes of path ("-" is standard input) to out; more than max_bytes is an error. */
int fs_read_file(const char *path, size_t max_bytes, struct buf *out, struct error *err);

/* Appends to path, making it if need be. A failure leaves the file as long as it was. */
int fs_append(const char *path, const void *data, size_t len, struct error *err);

/* Makes a folder and those above it. */
int fs_make_dirs(const char *path, struct error *err);

/* Makes the folders above a file. */
int fs_make_parents(const char *path, struct error *err);

/* TMPDIR, else RUNNER_TEMP, else /tmp. */
const char *fs_temporary_dir(void);

/* Opens a nameless file in TMPDIR for reading and writing. Returns its descriptor, or -1. */
int fs_open_scratch(struct error *err);

/* Removes as much as it can of a folder and all that is in it, and follows no link. */
void fs_remove_tree(const char *path);

/* Both follow links. */
bool fs_is_dir(const char *path);
bool fs_is_file(const char *path);

/* Do two paths lead to one file, which exists? */
bool fs_is_same(const char *path, const char *other);

/* "standard input" for "-", else path. */
const char *fs_display_name(const char *path);

#endif
