/* One artifact or loose file on its way to a tool: unpacked if need be, then handed over. */
#ifndef UNPACK_INPUT_FILE_H
#define UNPACK_INPUT_FILE_H

#include "unpack/archive.h"
#include "unpack/inputs.h"

struct input_file;

/* Copies file. It is an artifact's if its origin names one. */
struct input_file *input_file_new(const struct file_record *file);

/* Looks at the file and unpacks it. The options' limits are all set. Any thread may call it. */
void input_file_open(struct input_file *input, const struct inputs_options *options);

/* Raises its problems, gives its files to the sink, and frees it. */
void input_file_deliver(struct input_file *input, struct stage *stage,
			const struct inputs_sink *sink);

#endif
