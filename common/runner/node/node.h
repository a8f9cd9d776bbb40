/*
 * What the runners on Node have in common. A script beside this file comes into the runner through
 * NODE_OPTIONS, and so is reached behind any wrapper. It follows the selection and writes a
 * journal.
 *
 * A unit is a file, from run-tests' own folder. A test's id is "FILE::NAME" or
 * "FILE::PROJECT::NAME". A session's target is the file of settings that the command names, after
 * "FOLDER/./" if the runner has another working directory.
 */
#ifndef RUNNER_NODE_NODE_H
#define RUNNER_NODE_NODE_H

#include "runner/runner.h"

/* These three are a row's, given the text of its script. */
int node_list(struct try *try, const char *script, struct table *ids, struct error *err);
int node_prepare(struct try *try, const char *script, struct error *err);
bool node_collect(struct invocation *invocation, struct results *results);

/* The parts of an id, as the runner sees them from its working directory. */
struct node_test {
	const char *file;
	const char *project; /* May be NULL. */
	const char *name;    /* NULL for a whole file. */
};

struct node_syntax {
	const char *program, *verb; /* The second may be NULL. */
	/* Adds the arguments that choose a test. */
	void (*choose)(const struct node_test *test, struct words *out);
};

bool node_reproduce(const struct node_syntax *syntax, const char *id, const char *target,
		    struct words *out);

/* Adds a regular expression for a test's name, with joint for each separator between its titles. */
void node_add_name_pattern(struct buf *out, const char *name, const char *separator,
			   const char *joint);

/* Adds "-t" and a pattern for the whole name, if there is one, as Jest and Vitest take it. */
void node_add_name_option(struct words *out, const char *name);

#endif
