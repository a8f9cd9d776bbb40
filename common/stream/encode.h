/* Writes records as JSON, with no allocation beyond the growth of the buffer. */
#ifndef STREAM_ENCODE_H
#define STREAM_ENCODE_H

#include "base/buf.h"
#include "stream/record.h"

/* Adds record, a struct of the given type, as one line with its newline. */
void record_encode(struct buf *out, const struct record_type *type, const void *record);

/*
 * Adds text as a JSON string, quotes included. Bad UTF-8 becomes U+FFFD. Whatever a terminal or
 * the Actions runner would obey ("##[", DEL, C1 controls) is escaped.
 */
void json_add_string(struct buf *out, const char *text);

#endif
