/*
 * Mends what careless writers put in XML, on its way to libxml2: references to characters that XML
 * forbids, bare ampersands, "]]>" in text and "--" in comments. It also splits long CDATA
 * sections, which libxml2 would hold whole. Mending its own output changes no text.
 */
#ifndef PARSE_XML_REPAIR_H
#define PARSE_XML_REPAIR_H

#include <stdbool.h>
#include <stddef.h>

#include "base/buf.h"

/* How far past a piece xml_repair_add() may have to look. */
#define XML_REPAIR_LOOKAHEAD 32

/* A comment that is longer, or has more than words and numbers, is emptied. */
#define XML_REPAIR_KEPT_COMMENT_BYTES 24

/* All zeros is the state at a root's "<". */
struct xml_repair {
	enum { XML_IN_MARKUP, XML_IN_CDATA, XML_IN_COMMENT } place;
	size_t cdata_bytes;
	bool after_angle; /* The last piece ended in "<". */
};

/*
 * Adds the mended form of about len bytes of text to out, and gives the number used, which is at
 * least len. text goes on for XML_REPAIR_LOOKAHEAD more bytes, or to its NUL.
 */
size_t xml_repair_add(struct xml_repair *repair, struct buf *out, const char *text, size_t len);

#endif
