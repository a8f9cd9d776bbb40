/* Gives each member of an archive a path of its own inside one folder. */
#ifndef UNPACK_MEMBER_PATHS_H
#define UNPACK_MEMBER_PATHS_H

#include "base/buf.h"
#include "base/error.h"
#include "base/table.h"

/* Set root, and zero the rest. */
struct layout {
	const char *root;
	struct table files, folders;
	size_t displaced;
};

void layout_release(struct layout *layout);

/*
 * Replaces path with the member's, and makes the folders above it. The archive's tree is kept where
 * it can be; a member whose place is taken, or too deep, gets a numbered folder.
 */
int layout_place(struct layout *layout, const char *member, struct buf *path, struct error *err);

#endif
