/*
 * The source files under a root. Paths are normalized and relative to it. Nothing is read before
 * it is asked for. One thread at a time may use a checkout.
 */
#ifndef CHECKOUT_SOURCE_TREE_H
#define CHECKOUT_SOURCE_TREE_H

#include <stdbool.h>
#include <stdint.h>

#include "base/buf.h"
#include "checkout/declaration.h"

#define SOURCE_TREE_MAX_ENTRIES 500000
#define SOURCE_TREE_MAX_SOURCE_BYTES ((size_t)8 * 1024 * 1024)

struct source_tree;

struct source_tree *source_tree_new(const char *root);
void source_tree_free(struct source_tree *checkout);

/* Is it a regular file under the root, and so one whose text may be read and shown? */
bool source_tree_has(struct source_tree *checkout, const char *path);

/*
 * These two also take a path that is absolute or leads out of the root, follow links, and may be
 * called by any thread. The caller frees the path on this machine.
 */
char *source_tree_on_disk(const struct source_tree *checkout, const char *path);
bool source_tree_exists(const struct source_tree *checkout, const char *path);

/*
 * Adds to file, which is empty or a folder and a slash, the Python file there whose path, with
 * joint for each slash and less ".py", is name. With a dot for joint, classes may follow. Gives the
 * rest of name, or NULL if there is no such file.
 */
const char *source_tree_find_module(struct source_tree *checkout, const char *name, char joint,
				    struct buf *file);

/* Does a normalized path lie among installed packages or in a language's own library? */
bool source_tree_is_dependency(const char *path);

struct source_tree_file {
	const struct source_tree_file *next;
	char path[];
};

/*
 * The source files whose name is stem and an extension, in no fixed order. The first call walks
 * the tree, less hidden folders and dependencies; past SOURCE_TREE_MAX_ENTRIES none is ever found.
 */
const struct source_tree_file *source_tree_find(struct source_tree *checkout, const char *stem,
						size_t len);

/* What a file declares, valid until another file is asked about; nothing if it cannot be read. */
struct declarations *source_tree_declarations(struct source_tree *checkout, const char *path);

/* Notes the path of the report that searches are for, whose package is then preferred. */
void source_tree_look_from(struct source_tree *checkout, const char *report);

/* That report's folder, with a slash at each end. */
const char *source_tree_near(const struct source_tree *checkout);

/* Is the file that long? */
bool source_tree_has_line(struct source_tree *checkout, const char *path, int64_t line);

#endif
