/* GitHub's list of a run's jobs over all attempts, and which of its entries count. */
#ifndef REMOTE_JOB_LIST_H
#define REMOTE_JOB_LIST_H

#include "parse/json_load.h"
#include "stream/records_files.h"

struct listed_job {
	struct job_record record;
	int64_t queued, started, completed; /* In seconds since 1970; 0 if unknown. */
	bool ran;			    /* It has a step or a runner. */
	/* Once settled: */
	bool is_copy; /* It repeats an earlier attempt's entry, for a job that was not run again. */
	bool is_newest; /* No later attempt ran the job again. */
};

/* All zeros is empty. */
struct job_list {
	VECTOR(struct listed_job) jobs;
	struct arena memory;
};

void job_list_release(struct job_list *list);

/* Adds an entry as the API shows it. run's attempt is the last that is wanted. */
void job_list_add(struct job_list *list, const json_t *json, const struct origin *run);

/*
 * Sorts the entries by name, and fills is_copy, is_newest and the records' roles. inside tells
 * that this process is a step of one of the jobs.
 */
void job_list_settle(struct job_list *list, bool inside);

#endif
