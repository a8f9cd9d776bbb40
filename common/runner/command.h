/* The words of a test command. */
#ifndef RUNNER_COMMAND_H
#define RUNNER_COMMAND_H

#include "base/arena.h"
#include "base/text.h"

#define COMMAND_JUNIT "{junit}"

struct command {
	const char **argv;   /* With the report's path for COMMAND_JUNIT. */
	const char *line;    /* The words as they were given. */
	const char *program; /* What messages call it. */
	const char *junit;   /* The report's absolute path. */
	bool promises_report;
	bool names_pytest;
	bool asks_version; /* Of pytest, which may answer without loading a plugin. */
	struct arena memory;
};

/* words must not be empty, and must outlive the command. */
void command_init(struct command *command, struct texts words, const char *junit);
void command_release(struct command *command);

#endif
