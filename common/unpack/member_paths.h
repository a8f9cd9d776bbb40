/* Gives each member of an archive a path of its own inside one folder. */
#ifndef UNPACK_MEMBER_PATHS_H
#define UNPACK_MEMBER_PATHS_H

#include "base/buf.h"
#include "base/error.h"
#include "base/table.h"

/* Set root, and zero the rest. */
struct member_paths {
	const char *root;
	struct table files, folders;
	size_t displaced;
};

void member_paths_release(struct member_paths *layout);

/*
 * Replaces path with the member's. The archive's tree is kept where it can be; a member whose place
 * is taken, or too deep, gets a numbered folder.
 */
void member_paths_place(struct member_paths *layout, const char *member, struct buf *path);

/* Makes root and the folders between it and such a path. */
int member_paths_make_folders(const char *root, const char *path, struct error *err);

#endif
