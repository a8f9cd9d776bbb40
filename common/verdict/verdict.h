/* The rules that turn a test's executions into a verdict. docs/verdicts.md has them in words. */
#ifndef VERDICT_VERDICT_H
#define VERDICT_VERDICT_H

#include "stream/records_verdicts.h"
#include "verdict/executions.h"

/* What users may know that the files cannot say. */
struct verdict_rules {
	bool repeats;		 /* All reports are the same thing run again. */
	bool retries;		 /* Repeats within a configuration are retries. */
	struct texts retries_in; /* The same, in the configurations that match these globs. */
};

bool verdict_has_retries(struct verdict_rules rules, const struct batch *batch);

/* A test's executions in one configuration of one attempt. */
struct round {
	size_t sightings;
	unsigned seen;
	bool flaky;    /* It shows a flake by itself. */
	bool standing; /* It has a bad execution that is neither retried nor superseded. */
};

/* Sums up the round that starts at first; the sightings are in the order of executions_list(). */
struct round verdict_round(const struct sighting *first, const struct sighting *end,
			   struct verdict_rules rules);

/* The worst of the statuses that were not retried. */
enum verdict verdict_of_statuses(unsigned seen);

/* A configuration that a test went wrong in. */
struct fault {
	const char *config, *report_config;
	bool red, flaky;
	bool is_repeat; /* Wherever it is red, it also passed in that very batch. */
};

/* All zeros is ready for use; free(faults.items) releases it. */
struct judgement {
	enum verdict verdict;
	bool red;		     /* Before any quarantine. */
	VECTOR(struct fault) faults; /* In strcmp() order. */
};

/* Judges the sightings that are not past, which are in the order of executions_list(). */
void verdict_judge(struct judgement *judgement, const struct sightings *sightings,
		   struct verdict_rules rules);

#endif
