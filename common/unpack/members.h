/* Reads the members of a zip, a tar, a compressed tar or one compressed file, in their order. */
#ifndef UNPACK_MEMBERS_H
#define UNPACK_MEMBERS_H

#include <sys/types.h>

#include "base/error.h"
#include "unpack/archive.h"

enum member_kind { MEMBER_FILE, MEMBER_FOLDER, MEMBER_OTHER };

struct member {
	const char *name; /* In UTF-8; NULL for a compressed file. Valid until the next member. */
	enum member_kind kind;
	int64_t declared_bytes; /* 0 if unknown. It may be a lie. */
};

struct members;

/* fd is borrowed, and must allow seeking; its offset is left alone. Trouble is told by
 * members_next(). */
struct members *members_open(int fd, enum packing packing);
void members_free(struct members *members);

/* Does passing over a member cost as much as reading it? So it is in a tar. */
bool members_skip_by_reading(const struct members *members);

/* Gives 1 and the next member, 0 at a sound end, or -1 if the archive is damaged here. */
int members_next(struct members *members, struct member *member, struct error *err);

/*
 * Fills data from the member unless its end comes first. Gives the number of bytes, 0 at the end,
 * or -1 if it is damaged; later members may still be whole.
 */
ssize_t members_read(struct members *members, char *data, size_t size, struct error *err);

#endif
