/*
 * The test runners. A new one is a file in runners/, a line below and a row in runner.c.
 *
 * A job is one or more tries: the first, and those that retry, repeat or go on after a crash. A
 * row turns a try into invocations, which the job runs one after another, and turns what each has
 * left into results. What is run again, and what the whole comes to, is the job's to decide.
 *
 * Each test has an id, which is the node_id of its cases. It is made from the runner's own names,
 * is the same in every process and checkout, and is one line. Where the runner lists files or
 * packages rather than tests, such a unit has an id too, and a test's id is "UNIT::REST".
 */
#ifndef RUNNER_RUNNER_H
#define RUNNER_RUNNER_H

#include "runner/results.h"
#include "runner/try.h"

enum exit_meaning {
	EXIT_TESTS_FAILED, /* An ordinary failure, which passing retries may forgive. */
	EXIT_NO_TESTS,	   /* It found nothing to run. That is a success. */
	EXIT_INTERRUPTED,  /* It gave up before the end, so the run is incomplete. */
	EXIT_REFUSED,	   /* Bad options or settings: incomplete, and an error of the command. */
};

/* Which parts of an id stand for other tests too. */
enum id_nesting {
	IDS_NESTED,   /* What comes before any "::", or before parameters in brackets. */
	IDS_IN_UNITS, /* What comes before the first "::". */
	IDS_FLAT,     /* None: "a" and "a::b" are two tests. */
};

struct runner {
	const char *name; /* For --runner, for messages and in stored reports. */

	/*
	 * The index of the first word after the runner's own, as 2 is for "npx jest" and "go test";
	 * 0 if the command is another's. command_find() looks behind launchers.
	 */
	size_t (*detect)(struct texts words);

	/*
	 * Adds to ids, a set, what split-tests should deal: tests or units, in the runner's order,
	 * within what the command's own arguments choose. It runs no test; see try_ask(). A unit
	 * that will not load is listed, so that one shard reports it.
	 */
	int (*list)(struct try *try, struct table *ids, struct error *err);

	/* May be NULL. Is given each new invocation of any row, as any command may start it. */
	int (*inject)(struct invocation *invocation, struct error *err);

	/*
	 * Adds the invocations that run try->selection, with try_add(): one as a rule, and several
	 * where one command line cannot say it or would be too long. Their output must look as the
	 * command's own would. A later try must not overwrite the coverage of an earlier one, nor
	 * hold its few tests to a coverage threshold. Fails if the selection cannot be followed.
	 */
	int (*prepare)(struct try *try, struct error *err);

	/*
	 * May be NULL. Is given each line of the standard output of an invocation that has
	 * is_filtered set, with its newline if it has one, and adds what is to be shown for it.
	 */
	void (*filter)(struct invocation *invocation, const char *line, struct buf *shown);

	/*
	 * Tells results what an invocation did, however it ended; after a cancellation it has only
	 * a second or two. False if the runner left nothing: then a report at the --junit path is
	 * read if there is one, and else the command itself becomes a case.
	 */
	bool (*collect)(struct invocation *invocation, struct results *results);

	/* Of a status other than 0. If it is NULL, each is EXIT_TESTS_FAILED. */
	enum exit_meaning (*exit_means)(int status);

	/*
	 * Adds the unquoted words of a command that, in the session's folder, runs just that test.
	 * target is the session's, or NULL. Both come from a report that a stranger may have
	 * written: neither has a control character or starts with "-", and target is a relative
	 * path with no "..". False where the command might run anything else.
	 */
	bool (*reproduce)(const char *id, const char *target, struct words *out);

	/*
	 * May be NULL. Tells a case of the runner's own report, which run-tests did not write. Adds
	 * the folder that it ran in, from the checkout's root, and its id; false unless that is
	 * sure.
	 */
	bool (*recognize)(const struct case_record *execution, struct buf *folder, struct buf *id);

	enum id_nesting nesting;
	bool keeps_order; /* It runs a selection in the order given, if asked to. */
	/* It follows selection.plan itself, so it is run even for a shard with no ids. */
	bool deals_plan;
	/* It follows selection.is_empty, and then succeeds, so that a script around it goes on. */
	bool can_run_none;
	bool is_library; /* Messages name the program that it is part of. */
	/* A run that leaves no results may still be whole. */
	bool may_be_silent;
	const char *load_verb;	/* For "could not ... UNIT". NULL is "load". */
	const char *trace_mark; /* May be NULL. The trace of a fatal error starts with it. */
	const char *xfail_type; /* May be NULL. JUnit's type for an expected failure. */
	/* May be NULL. A report whose head holds this is the runner's, whatever the command. */
	const char *report_mark;
};

extern const struct runner pytest_runner;
extern const struct runner jest_runner, vitest_runner, playwright_runner;
extern const struct runner go_runner;
extern const struct runner nextest_runner;
extern const struct runner ctest_runner;
extern const struct runner gtest_runner;
extern const struct runner other_runner;

/* NULL if there is none of that name. */
const struct runner *runner_named(const char *name);

/* The runner that the words name first, else other_runner. */
const struct runner *runner_detect(struct texts words);

/* The runner that recognizes the case, or NULL. */
const struct runner *runner_of_case(const struct case_record *execution, struct buf *folder,
				    struct buf *id);

/* The runner whose mark is in the head of a report, or NULL. */
const struct runner *runner_of_report(const char *head);

/* Calls each row's inject(). */
int runner_inject_all(struct invocation *invocation, struct error *err);

/* Adds the runners' names, for --help. */
void runner_add_names(struct buf *out);

/* Is it a plain relative path with no ".." in it? */
bool runner_stays_inside(const char *path);

/* Did the runner know of another test that reproduce() would choose with this one? */
bool runner_saw_lookalike(const struct case_record *execution);

/*
 * Adds a line for a shell that, at the checkout's root, runs just the test with that node id.
 * It reads the test_ fields of report. False, and adds nothing, if there is no sure one.
 */
bool runner_add_reproduce(struct buf *out, const struct report_record *report, const char *node_id);

#endif
