/*
 * The source files under a root. Paths are normalized and relative to it. Nothing is read before
 * it is asked for. One thread at a time may use a checkout.
 */
#ifndef CHECKOUT_SOURCE_TREE_H
#define CHECKOUT_SOURCE_TREE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define CHECKOUT_MAX_ENTRIES 500000
#define CHECKOUT_MAX_SOURCE_BYTES ((size_t)8 * 1024 * 1024)

struct checkout;

struct checkout *checkout_new(const char *root);
void checkout_free(struct checkout *checkout);

/* Is it a regular file under the root? */
bool checkout_has(struct checkout *checkout, const char *path);

/* Is it a folder under the root? */
bool checkout_has_folder(struct checkout *checkout, const char *path);

/* Does a normalized path lie among installed packages or in a language's own library? */
bool checkout_is_dependency(const char *path);

struct checkout_file {
	const struct checkout_file *next;
	char path[];
};

/*
 * The source files whose name is stem and an extension, in no fixed order. The first call walks
 * the tree, less hidden folders and dependencies; past CHECKOUT_MAX_ENTRIES none is ever found.
 */
const struct checkout_file *checkout_find(struct checkout *checkout, const char *stem, size_t len);

/* A file's text, which is valid until another file is read; "" if it cannot be read. */
const char *checkout_text(struct checkout *checkout, const char *path);

/* Is the file that long? */
bool checkout_has_line(struct checkout *checkout, const char *path, int64_t line);

#endif
