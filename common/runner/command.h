/* The words of a test command. */
#ifndef RUNNER_COMMAND_H
#define RUNNER_COMMAND_H

#include "runner/words.h"

#define COMMAND_JUNIT "{junit}"
#define COMMAND_TESTS "{tests}"
#define COMMAND_TESTS_FILE "{tests-file}"

struct command {
	/* With the report's path for COMMAND_JUNIT. */
	struct words words;
	/*
	 * Where the runner's own arguments start. Behind a wrapper that is the end, after the "--"
	 * that npm needs; words that are added there are taken to reach the runner.
	 */
	size_t args_at;
	bool is_wrapped;     /* The words do not show the runner; --runner named it. */
	const char *line;    /* The words as they were given. */
	const char *program; /* What messages call it. */
	const char *junit;   /* The report's absolute path. */
	bool promises_report;
	bool takes_tests;     /* It holds COMMAND_TESTS or COMMAND_TESTS_FILE. */
	struct texts reports; /* Globs for the reports that it promises elsewhere. */
};

struct runner;

/* words must not be empty. runner may be NULL, to detect it. Gives the command's runner. */
const struct runner *command_init(struct command *command, struct texts words, const char *junit,
				  const struct runner *runner);
void command_release(struct command *command);

/*
 * The index after the word that starts program, or 0. That is the first word or, if the first is a
 * launcher such as npx, env or python, any later one. A folder, a "@VERSION" and the ending of a
 * script, such as ".js", do not count.
 */
size_t command_find(struct texts words, const char *program);

/* The runner's own arguments, as far as the words show them. */
struct texts command_args(const struct command *command);

/* Is one of them that option, alone or with "=VALUE"? */
bool command_has_option(const struct command *command, const char *option);

/* The value of the last "OPTION VALUE" or "OPTION=VALUE" among them, or NULL. */
const char *command_option(const struct command *command, const char *option);

/* Is the word at that index a script, as after "sh -c" and "bash -ec"? */
bool command_is_script(struct texts words, size_t at);

/* Does a shell's script in it do more after the runner's step, or after its first if none shows? */
bool command_has_later_steps(const struct command *command);

/* The option, in it or in a script of it, by which a runner stops at a failure; or NULL. */
const char *command_stopping_option(const struct command *command);

/* Replaces out with word, and value for each placeholder in it. */
void command_substitute(struct buf *out, const char *word, const char *placeholder,
			const char *value);

#endif
