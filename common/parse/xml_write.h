/* Text into XML. Whatever it holds, the result is well-formed and stays text. */
#ifndef PARSE_XML_WRITE_H
#define PARSE_XML_WRITE_H

#include "base/buf.h"

#define XML_DECLARATION "<?xml version=\"1.0\" encoding=\"utf-8\"?>\n"

/* Adds character data. Controls become Control Pictures, and bad UTF-8 U+FFFD. NULL adds nothing.
 */
void xml_add_text(struct buf *out, const char *text);

/* Adds ` name="value"`, or nothing if value is NULL. */
void xml_add_attr(struct buf *out, const char *name, const char *value);

#endif
