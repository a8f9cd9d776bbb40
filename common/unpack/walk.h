/* The files that operands name or that their folders hold. */
#ifndef UNPACK_WALK_H
#define UNPACK_WALK_H

#include "base/table.h"
#include "stream/records_files.h"
#include "unpack/inputs.h"

/* Set the first three, and zero the rest. */
struct walked_files {
	const struct inputs_options *options;
	/* Told of what cannot be read. */
	void (*complain)(const char *path, const char *cause, void *context);
	void *context;

	VECTOR(struct file_record) files;
	struct table seen;
	struct table roots;	    /* The real paths of the folders that were added. */
	VECTOR(const char *) links; /* To folders. */
	struct buf home; /* The deepest folder that holds every operand outside the working one. */
	char *working_folder;
	struct arena memory;
};

void walk_release(struct walked_files *walked);

/* Adds the files under a folder, in the order of their names. Links to folders are not followed. */
void walk_add_folder(struct walked_files *walked, const char *path);

/* Counts the links to folders that lead out of all that was walked, and gives the first. */
size_t walk_count_lost_links(const struct walked_files *walked, const char **first);

/* Adds a file that is an operand, or that one matches. A file that was added before is not added
 * again. */
void walk_add_operand(struct walked_files *walked, const char *path, int64_t bytes, bool named);

/* Adds a copy of what came through a pipe. name is what to call it. */
void walk_add_copy(struct walked_files *walked, const char *path, const char *name, int64_t bytes);

/*
 * Sets each file's label: its path from the working folder or, so that configurations do not
 * depend on where a machine keeps its files, from the folder that the operands have in common.
 */
void walk_label(struct walked_files *walked);

#endif
