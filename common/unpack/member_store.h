/*
 * Keeps the members of one archive readable without writing them to disk. The first few megabytes
 * stay in memory, and the rest of a zip's are inflated again when they are read.
 */
#ifndef UNPACK_MEMBER_STORE_H
#define UNPACK_MEMBER_STORE_H

#include "parse/gunzip.h"

#define MEMBER_STORE_MEMORY_BYTES ((size_t)4 * 1024 * 1024)
/* Each takes a descriptor. */
#define MEMBER_STORE_MAX_ZIPS 16

struct member_store;

struct stored_member {
	struct member_store *store; /* NULL if it is not stored. */
	struct stored_zip *zip;	    /* NULL if it is in memory. */
	int64_t number;		    /* Its place in the zip, from 0. */
	const char *data;
	size_t len;
};

struct member_store *member_store_new(void);

/* The store lasts until every member that was opened is closed, too. */
void member_store_free(struct member_store *store);

/* The memory that is left, and its size. */
char *member_store_room(struct member_store *store, size_t *size);

/* Makes a member of the first len bytes of that. */
struct stored_member member_store_hold(struct member_store *store, size_t len);

/* Keeps a zip open. fd is borrowed. Gives NULL if the store has too many. */
struct stored_zip *member_store_add_zip(struct member_store *store, int fd);

/* Any thread may open and read members, beside others. Those of a zip are quickest in order. */
struct gunzip *member_store_open(const struct stored_member *member);

#endif
