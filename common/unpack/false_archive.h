/* Files that are named as archives, and do not start as one does. */
#ifndef UNPACK_FALSE_ARCHIVE_H
#define UNPACK_FALSE_ARCHIVE_H

#include <stdbool.h>
#include <stddef.h>

enum false_archive {
	FALSE_ARCHIVE_NO,
	/* XML or JSON may be a report under an odd name, or a server's error page. */
	FALSE_ARCHIVE_FOR_READER,
	FALSE_ARCHIVE_NO_BYTES,
	FALSE_ARCHIVE_OTHER,
};

/* head is the start of a file in which packing_of() finds nothing. */
enum false_archive false_archive_of(const char *name, const char *head, size_t len);

/* The cause of its damaged-archive, or NULL if it is to have none. */
const char *false_archive_damage(enum false_archive kind);

/* Are these bytes a whole tar with no member? That has no signature, so its name must agree. */
bool false_archive_is_empty_tar(const char *name, const char *data, size_t len);

#endif
