/* Command lines. One table for each tool gives its parser, its --help and its completions. */
#ifndef CLI_CLI_H
#define CLI_CLI_H

#include <stdbool.h>
#include <stdint.h>

#include "base/alloc.h"
#include "base/number.h"
#include "base/text.h"

enum cli_kind {
	CLI_KIND_END,
	CLI_KIND_HEADING,
	CLI_KIND_FLAG,
	CLI_KIND_TEXT,
	CLI_KIND_LIST,
	CLI_KIND_INT,
	CLI_KIND_BYTES,
	CLI_KIND_REAL,
	CLI_KIND_CHOICE,
	CLI_KIND_CHOICES,
};

struct cli_option {
	enum cli_kind kind;
	const char *name;
	/* What --help calls the value. FILE and DIR get completions; choices are written "a|b|c".
	 */
	const char *value_name;
	const char *help;
	union {
		bool *flag;
		const char **text;
		struct texts *list;
		int64_t *integer;
		struct maybe_real *real;
		unsigned *choice;
	} to;
	int64_t least, most;
};

/* clang-format off */
/* A target keeps its value unless the option is given; of a repeated option, the last counts. */
#define CLI_FLAG(name, target, help) \
	{ CLI_KIND_FLAG, name, NULL, help, { .flag = (target) }, 0, 0 }
#define CLI_TEXT(name, target, value_name, help) \
	{ CLI_KIND_TEXT, name, value_name, help, { .text = (target) }, 0, 0 }
#define CLI_INT(name, target, value_name, least, most, help) \
	{ CLI_KIND_INT, name, value_name, help, { .integer = (target) }, least, most }
#define CLI_REAL(name, target, value_name, least, most, help) \
	{ CLI_KIND_REAL, name, value_name, help, { .real = (target) }, least, most }
/* A size such as 512M. */
#define CLI_BYTES(name, target, help) \
	{ CLI_KIND_BYTES, name, "SIZE", help, { .integer = (target) }, 0, 0 }
/* Sets the target to the chosen word's place in "a|b|c", from 1. */
#define CLI_CHOICE(name, target, words, help) \
	{ CLI_KIND_CHOICE, name, words, help, { .choice = (target) }, 0, 0 }
/* These two may be repeated. The first collects values; the second sets bit 0 for "a", 1 for "b". */
#define CLI_LIST(name, target, value_name, help) \
	{ CLI_KIND_LIST, name, value_name, help, { .list = (target) }, 0, 0 }
#define CLI_CHOICES(name, target, words, help) \
	{ CLI_KIND_CHOICES, name, words, help, { .choice = (target) }, 0, 0 }
/* Starts a group in --help. */
#define CLI_HEADING(title) { CLI_KIND_HEADING, NULL, NULL, title, { NULL }, 0, 0 }
#define CLI_END { CLI_KIND_END, NULL, NULL, NULL, { NULL }, 0, 0 }
/* clang-format on */

struct cli {
	const char *name;
	const char *usage;   /* What follows the name; a newline starts another form. */
	const char *summary; /* One sentence. */
	const char *notes;   /* Printed as it is after the options; may be NULL. */
	const struct cli_option *options;
	bool options_first; /* The first operand ends the options, as it must when it is a command.
			     */
};

/*
 * Fills the options' targets and gives the operands, which end in a NULL. Lists live as long as
 * the process. Exits after --help, --version and wrong usage.
 *
 * As every tool starts here, it also names the tool for base/diag.h and ignores SIGPIPE and
 * SIGXFSZ, so that they arrive as errors of write(); restore both in a child.
 */
struct texts cli_parse(const struct cli *cli, int argc, char **argv);

/* Prints the message and a pointer to --help, and exits with STATUS_USAGE. */
_Noreturn PRINTF_LIKE(1, 2) void cli_fail(const char *format, ...);

/* operands, or "-" if there are none; but at a terminal, prints the usage and exits instead. */
struct texts cli_operands_or_stdin(const struct cli *cli, struct texts operands);

#endif
