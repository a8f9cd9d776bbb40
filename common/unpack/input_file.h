/* One artifact or loose file on its way to a tool: unpacked if need be, then handed over. */
#ifndef UNPACK_INPUT_FILE_H
#define UNPACK_INPUT_FILE_H

#include "unpack/archive.h"
#include "unpack/inputs.h"

struct input_file;

/* What the files of one operand or artifact turned out to be. */
struct input_tally {
	bool coverage;	/* Some are coverage. */
	bool accounted; /* Some are coverage or reports, or the sink took them, or had a problem. */
};

/* Where files go. */
struct input_courier {
	struct stage *stage;
	const struct inputs_options *options;
	const struct inputs_sink *sink;
	struct table told; /* Paths whose problems an earlier tool has raised. */
};

/* Copies file. It is an artifact's if its origin names one. tally may be NULL. */
struct input_file *input_file_new(const struct file_record *file, struct input_tally *tally);

/* Looks at the file and unpacks it. The options' limits are all set. Any thread may call it. */
void input_file_open(struct input_file *input, const struct inputs_options *options);

/* Raises its problems, gives its files to the sink, and frees it. */
void input_file_deliver(struct input_file *input, const struct input_courier *courier);

/* Finds the kind of a file and gives it to the sink. mixed is as in struct file_reader. */
enum stage_use input_hand_over(struct input *input, bool mixed,
			       const struct input_courier *courier);

#endif
