/* What stands before and between XML documents. libxml2 is given none of it. */
#ifndef PARSE_XML_PROLOG_H
#define PARSE_XML_PROLOG_H

#include <stdbool.h>
#include <stddef.h>

struct xml_prolog {
	const char *root; /* The "<" of the root's start tag, or NULL. */
	size_t name_len;  /* Of the root, prefix and all. */
	bool begun;	  /* A document has begun, with a declaration say. */
	bool declares_entities;
};

/* Looks for a root in text, which ends in a NUL. whole says that no more text follows. */
struct xml_prolog xml_prolog_scan(const char *text, bool whole);

#endif
