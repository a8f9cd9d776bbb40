/* Finds the name that a misspelt one was meant to be. */
#ifndef CLI_SUGGESTION_H
#define CLI_SUGGESTION_H

#include <stddef.h>

struct suggestion {
	const char *typed;
	size_t len;
	const char *name; /* The first of the nearest so far; NULL while none is near. */
	size_t distance;
};

/* For the first len bytes of typed. It borrows those, and each name that it considers. */
struct suggestion suggestion_for(const char *typed, size_t len);
void suggestion_consider(struct suggestion *best, const char *name);

#endif
