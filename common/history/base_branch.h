/* What the base branch's own runs say of the run being judged. */
#ifndef HISTORY_BASE_BRANCH_H
#define HISTORY_BASE_BRANCH_H

#include "history/run_list.h"

struct mainline;

/* The chronicle must outlive it. */
struct mainline *mainline_new(struct chronicle *chronicle, const char *branch);
void mainline_free(struct mainline *mainline);

/* Before any run is taken: asks whether a test, by its number, is broken in a configuration. */
void mainline_ask(struct mainline *mainline, size_t number, const char *config, bool synthetic);

/* Takes each visited run of the chronicle in turn. */
void mainline_take(struct mainline *mainline, struct run *run, const struct run_outcome *outcome);

/* The answer: the first run of those that it has failed in ever since, or NULL. */
const struct run *mainline_broken_since(const struct mainline *mainline, size_t number,
					const char *config);

/* Fills two empty sets with how the judged run differs from the latest complete one. */
void mainline_find_changes(struct mainline *mainline, struct test_set *added,
			   struct test_set *removed);

#endif
