/*
 * One tool's place in a pipe: the frame around its output, the records that it passes on, its
 * problems and gates, and the exit status that follows. One thread at a time may use a stage.
 */
#ifndef STREAM_STAGE_H
#define STREAM_STAGE_H

#include "base/buf.h"
#include "cli/cli.h"
#include "stream/decode.h"
#include "stream/records_stream.h"

enum stage_format { FORMAT_BY_TERMINAL, FORMAT_JSON, FORMAT_TEXT };

struct stage_options {
	unsigned format; /* An enum stage_format; preset FORMAT_TEXT for a tool that ends a pipe. */
	bool unframed;
	/* The tool's own errors are warnings. */
	bool best_effort;
	/* The same, except that a cut or garbled input stream stays an error. */
	bool forgiving;
	/* Errors do not change the exit status. */
	bool allow_incomplete;
};

/* clang-format off */
/* For a tool that reads no records. */
#define STAGE_SOURCE_OPTIONS(options) \
	CLI_CHOICE("format", &(options)->format, "json|text", "write records, or text for people"), \
	CLI_FLAG("best-effort", &(options)->best_effort, "lower this tool's own errors to warnings")
#define STAGE_OPTIONS(options) \
	STAGE_SOURCE_OPTIONS(options), \
	CLI_FLAG("unframed", &(options)->unframed, "accept records that have no begin and end")
/* clang-format on */

struct stage;

/* Writes the begin marker, so check usage first. */
struct stage *stage_new(const struct stage_options *options);

/* Writes the end marker, frees the stage and gives the exit status. */
int stage_finish(struct stage *stage);

/* Output. It is buffered; if it cannot be written, the process exits as incomplete. */

bool stage_is_text(const struct stage *stage);

/* These three write nothing as text. In a workflow, stage_pass() escapes a bare "##[". */
void stage_emit(struct stage *stage, const struct record_type *type, const void *record);
void stage_emit_encoded(struct stage *stage, const char *lines, size_t len);
void stage_pass(struct stage *stage, const struct record_line *line);

/* Writes only as text. Untrusted parts must have gone through text_add_inert() or its kin. */
void stage_print(struct stage *stage, const struct buf *text);

/* Lets the next stage start on what has been written. stage_read() does so before it waits. */
void stage_flush(struct stage *stage);

/* Trouble. */

/*
 * Raises a problem: prints it on standard error and writes its record. An error is lowered to a
 * warning by the options, and if its origin is superseded or past. No level means an error.
 */
void stage_problem(struct stage *stage, const struct problem_record *problem);

/* The same, with the message from a format. It must name the thing itself. */
PRINTF_LIKE(3, 4)
void stage_problemf(struct stage *stage, const struct problem_record *problem, const char *format,
		    ...);

/* Short forms, given a kind, a path that may be NULL, and a format with its arguments. */
/* clang-format off */
#define stage_error(stage, its_kind, its_path, ...) stage_problemf(stage, \
	&(struct problem_record){ .level = LEVEL_ERROR, .kind = (its_kind), .path = (its_path) }, \
	__VA_ARGS__)
#define stage_warn(stage, its_kind, its_path, ...) stage_problemf(stage, \
	&(struct problem_record){ .level = LEVEL_WARNING, .kind = (its_kind), .path = (its_path) }, \
	__VA_ARGS__)
/* clang-format on */

PRINTF_LIKE(3, 4) void stage_gate(struct stage *stage, const char *name, const char *format, ...);

/* Error-level problems so far, raised here or upstream. */
int64_t stage_errors(const struct stage *stage);

/* Has watch called with every problem, at its final level; own is false if it came from upstream.
 */
void stage_watch(struct stage *stage,
		 void (*watch)(const struct problem_record *problem, bool own, void *context),
		 void *context);

/* Input. */

enum stage_use { STAGE_PASS, STAGE_CONSUME };

struct stage_handler {
	const struct record_type *type;
	/* record is a struct of that type. It and its strings are valid until the call returns. */
	enum stage_use (*take)(const void *record, void *context);
};

/* An input that turned out to hold no records: a report or an archive, say. */
struct stage_bare {
	const char *path;
	int fd; /* Open, and already past head. */
	const char *head;
	size_t head_len;
};

struct stage_reader {
	/* Ends in a row of NULLs; may be NULL. Problems and gates are counted and passed on anyway.
	 */
	const struct stage_handler *handlers;
	/* The rest may be NULL. This is called with every valid line but the markers. */
	void (*each_line)(const struct record_line *line, void *context);
	/* Without this, an input that holds no records is a problem. */
	void (*bare)(const struct stage_bare *input, void *context);
	bool bare_only; /* With bare: an input that holds records is passed over. */
	/*
	 * For a tool whose workers write to the stage: must finish their work. It is called before
	 * the reader itself writes or raises anything.
	 */
	void (*settle)(void *context);
	void *context;
	/* A reader whose handlers, with its context, take the types that this one's do not. */
	const struct stage_reader *next;
};

/*
 * Reads the records of path ("-" is standard input), hands them to the handlers and passes on the
 * rest. Whatever is wrong with the input becomes a problem.
 */
void stage_read(struct stage *stage, const char *path, const struct stage_reader *reader);

#endif
