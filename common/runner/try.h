/* One try of a job, and the invocations of the runner that make it up. */
#ifndef RUNNER_TRY_H
#define RUNNER_TRY_H

#include "base/error.h"
#include "base/table.h"
#include "process/supervise.h"
#include "runner/checks.h"
#include "runner/command.h"

/* What an invocation may spend on naming tests. Linux allows one word 128 KiB. */
#define TRY_MAX_SELECTION_BYTES ((size_t)96 * 1024)
#define TRY_WRAPPER_REMEDY "a script needs \"$@\", and sh -c a word after the script too"
#define TRY_MAX_OUTPUT_BYTES ((size_t)1024 * 1024)

struct plan;

/* All zeros is whatever the command runs by itself. */
struct selection {
	/* Tests and whole units, mixed. They take the place of those that the command names. */
	struct texts ids;
	/*
	 * In a later try, the known tests that are not to run now. Those that lie in a unit of ids
	 * should be left out, or one that crashes will keep the rest of its unit from running. What
	 * passes again in spite of that is dropped.
	 */
	struct texts others;
	struct texts first_ids;	 /* What --only named, in every try. */
	const struct plan *plan; /* In every try; or NULL. */
	bool goes_on;		 /* The ids are what a crash or a stop has left unrun. */
	bool is_empty;		 /* Known sessions run no test at all; see can_run_none. */
	bool is_ordered;	 /* The order of ids is to be kept; see keeps_order. */
};

struct invocation {
	struct try *try;

	/* prepare() sets these. */
	struct words words;	/* At first, the command's. */
	struct texts ids;	/* The part of the selection that it runs; at first, all of it. */
	bool keeps_output;	/* Save both streams in output_path. */
	bool is_filtered;	/* Save just standard output there, and show it through filter(). */
	bool measures_coverage; /* So that a loss is pointed out if it is killed. */
	bool ids_are_guessed;	/* Its cases have no node_id, and go by their names and files. */
	struct texts worker_variables; /* See struct supervision. */
	void *state;		       /* The row's own, from the try's memory. */

	const char *folder; /* Empty, temporary and its own, until the job ends. */
	const char *output_path;

	/* collect() may read these. */
	struct ending ending;
	struct buf output; /* The head and tail of what was shown, with no NUL. */
	struct buf workers;

	/* collect() may change these. */
	const struct runner *runner; /* That whose exit statuses apply. */
	bool cut_short;		     /* The runner's events stop before their end. */
	bool status_is_wrappers;     /* The runner's own status is known, and was another. */
	const char *missing_report;  /* The pattern of promised reports that matched none. */

	struct words variables; /* Names and values in turn. */
	bool is_question;
	struct table known_reports; /* From a path to its struct stat before the run. */
};

/* What all the tries of a job share. */
struct try_setting {
	/* It needs Linux, and tools that only ask a runner for a command go without. */
	void (*supervise)(const struct supervision *supervision, struct ending *ending);
	const struct runner *runner;
	struct command command;
	struct checks checks;
	bool is_plain; /* There is one try, with no selection, and nothing needs its ids. */
	bool has_quarantine, has_retries;
	bool with_coverage;
	bool is_repeated; /* Not even the first try may be answered from a cache. */
	struct texts coverage_sources;
	int64_t timeout_ms, idle_timeout_ms, grace_ms;

	struct words folders;
	struct words warnings;
	struct buf python;    /* The first interpreter that measured coverage. */
	size_t most_sessions; /* In any invocation so far. */
	int64_t cancelled_ms; /* 0 until a cancellation. */
	int write_error;
	bool line_is_open; /* What was last shown did not end in a newline. */
};

struct
try {
	const struct command *command;
	struct selection selection;
	int64_t number;	     /* From 1; 0 for a listing. */
	struct arena memory; /* For the row. */

	struct try_setting *setting;
	VECTOR(struct invocation *) invocations;
	int64_t spent_ms;
};

/* For rows. */

/* Adds an invocation of the command as it was given. NULL if its folder cannot be made. */
struct invocation *try_add(struct try *try, struct error *err);

/* Fails if the job has a plan or a list, which the command cannot follow for that reason. */
int try_refuse_selection(const struct try *try, const char *why, struct error *err);

/* Fails because a question has shown that the words which a row adds do not reach the runner. */
int try_refuse_wrapper(const struct try *try, struct error *err);

/* Leaves the try to the row of other commands, where the runner is not asked to run tests. */
int try_add_as_other(struct try *try, struct error *err);

/* Is it the first of the job to run tests? The others must not replace the files that it wrote. */
bool invocation_is_first(const struct invocation *invocation);

/* Makes one that is no part of the try, for try_ask(). It lives as long as the try. */
struct invocation *try_add_question(struct try *try, struct error *err);

/*
 * Runs a question now and shows nothing. Its standard output is in output_path, also on failure,
 * and its standard error in output. Fails, quoting the end of that, unless it exits with 0.
 */
int try_ask(struct invocation *question, struct error *err);

/* Takes from the front of *ids as many as one command line has room for, even when escaped. */
struct texts try_take_ids(struct texts *ids);

/* Is printed once, when the job ends. */
PRINTF_LIKE(2, 3) void try_warn(struct try *try, const char *format, ...);

/*
 * Takes options, whose names have blanks between, out of the runner's arguments before any "--".
 * A value is the next word, or follows a "=" or a name of one letter.
 */
void invocation_drop_options(struct invocation *invocation, const char *names, bool have_values);

/* Hands over each line of output_path, less its colours and its end. take may change the line. */
void invocation_read_lines(const struct invocation *invocation,
			   void (*take)(char *line, void *context), void *context);

/* Sets a variable for it alone; a NULL value unsets it. */
void invocation_set_variable(struct invocation *invocation, const char *name, const char *value);

/* Puts value in front of what the variable holds already. */
void invocation_extend_variable(struct invocation *invocation, const char *name, const char *value,
				const char *separator);

/* The path of name in its folder. It lives as long as the try. */
const char *invocation_path(struct invocation *invocation, const char *name);

/* Writes a file in its folder, and gives the path; NULL on failure. The second, a line each. */
const char *invocation_write(struct invocation *invocation, const char *name, const char *text,
			     struct error *err);
const char *invocation_write_lines(struct invocation *invocation, const char *name,
				   struct texts lines, struct error *err);

/* For the job. */

void try_init(struct try *try, struct try_setting *setting, int64_t number);
void try_release(struct try *try);

/* Runs it in what is left of the try's time. Call cancel_hold() first. */
void invocation_run(struct invocation *invocation);

/* Adds how it ended: "pytest timed out after 5s". */
void invocation_add_ending(struct buf *out, const struct invocation *invocation);

/* A fatal error's trace where there is one, else the end of its output. */
const char *invocation_last_words(const struct invocation *invocation);

void try_setting_remove_folders(struct try_setting *setting);
void try_setting_release(struct try_setting *setting);

#endif
