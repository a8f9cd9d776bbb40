/*
 * Streams XML as it really comes through libxml2: log lines before the root, several documents in
 * one file, references to control characters and bare ampersands are all read. No DTD or external
 * entity is ever loaded, and entity declarations are refused.
 */
#ifndef PARSE_XML_H
#define PARSE_XML_H

#include <stdbool.h>
#include <stddef.h>

#include "parse/source.h"

#define XML_MAX_DEPTH 1024
#define XML_MAX_ATTRIBUTES 1024
#define XML_MAX_NAMESPACES 4096 /* Declared by an element and those around it. */
#define XML_MAX_TAG_BYTES ((size_t)64 * 1024 * 1024)

struct xml_attribute {
	const char *name; /* Local, as an element's is. */
	const char *value;
};

/* A start tag. Its strings are valid until the handler returns. */
struct xml_element {
	const char *name;
	size_t depth; /* 0 for a root. */
	const struct xml_attribute *attributes;
	size_t attribute_count;
	struct buf *values; /* Holds the values of the attributes. */
};

/* NULL if there is no such attribute. */
const char *xml_attr(const struct xml_element *element, const char *name);

/* Makes the values of its attributes last, without a copy, until keeper is used again. */
static inline void xml_keep_values(const struct xml_element *element, struct buf *keeper)
{
	struct buf spare = *keeper;

	*keeper = *element->values;
	*element->values = spare;
}

struct xml_handlers {
	/* Returns 0, or fills err and returns -1 to stop. */
	int (*open)(const struct xml_element *element, void *context, struct error *err);
	/* The rest may be NULL. Text and CDATA come in pieces, with no NUL after them. */
	void (*close)(const char *name, size_t depth, void *context);
	void (*text)(const char *data, size_t len, void *context);
	/* Only a short and plain comment keeps its text: see xml_repair.h. */
	void (*comment)(const char *text, void *context);
};

/*
 * Reads every document in source. Returns 0, or -1 with the line and the cause in err; earlier
 * events stay delivered, and an element that was cut off is never closed. Any thread may call it.
 */
int xml_read(struct source *source, const struct xml_handlers *handlers, void *context,
	     struct error *err);

#define XML_ROOT_BYTES 64

/*
 * Finds the root in a source's head, copies its local name to name and gives the address of its
 * "<". Gives NULL, and "", if the head shows no root.
 */
const char *xml_sniff(const char *head, size_t len, char name[XML_ROOT_BYTES]);

/*
 * Is a file meant as XML, by its first character or its extension? A root found in any other file
 * may well be an example in a document or a string in a program.
 */
bool xml_is_meant(const char *head, const char *path);

#endif
