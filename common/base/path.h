/* Paths as text, often another machine's. Nothing here touches the disk. */
#ifndef BASE_PATH_H
#define BASE_PATH_H

#include <stdbool.h>

#include "base/buf.h"
#include "base/table.h"
#include "base/text.h"

/* What follows the last slash. */
const char *path_base(const char *path);

/* Does it start with a slash or a drive, as "D:/" is? */
bool path_is_absolute(const char *path);

/* Replaces out with path in forward slashes, less "file://", ".", "x/.." and spare slashes. */
void path_normalize(struct buf *out, const char *path);

/* The rest of path if it lies under the folder dir, else NULL. Both are normalized. */
const char *path_under(const char *path, const char *dir);

/* Does path start with one of the keys of folders, each of which ends in a slash? */
bool path_is_under_any(const char *path, const struct table *folders);

/* Are the last components of path those of tail? */
bool path_ends_with(const char *path, const char *tail);

/*
 * The rest of a normalized absolute path that lies in an Actions runner's checkout, on Linux,
 * macOS or Windows, hosted or not, or in a container; else NULL.
 */
const char *path_under_runner_checkout(const char *path);

/* Replaces out with path, normalized, and relative if under root (may be NULL) or such a checkout.
 */
void path_from_checkout(struct buf *out, const char *path, const char *root);

/* Adds an untrusted name as one safe file name: no slash, no controls, not "..", not too long. */
void path_add_safe_name(struct buf *out, const char *name, size_t len);

#endif
