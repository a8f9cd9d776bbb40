/* Reads a file of records outside any pipe, where stream/stage.h has no place. */
#ifndef STREAM_RECORD_FILE_H
#define STREAM_RECORD_FILE_H

#include "parse/source.h"
#include "stream/decode.h"

/* Decodes into memory, which is emptied after the call. Returns 0, or fills err and returns -1. */
typedef int record_file_fn(const struct record_line *line, struct arena *memory, void *context,
			   struct error *err);

/* Passes each record to take. Stops at the first error, to which it adds the line's number. */
int record_file_read(struct source *source, record_file_fn *take, void *context, struct error *err);

#endif
