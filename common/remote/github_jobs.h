/* A run's jobs, so that one that died before its upload does not go unnoticed. */
#ifndef REMOTE_GITHUB_JOBS_H
#define REMOTE_GITHUB_JOBS_H

#include "remote/github_run.h"
#include "remote/job_list.h"

struct jobs_options {
	struct texts ignored; /* Globs for jobs whose fate is no problem. */
	bool only_attempt;
	bool inside; /* We are a step of this run, so it cannot have finished. */
};

/*
 * Writes a job record for each job's newest attempt and an earlier-job record for the others, and
 * warns of those that went wrong. Fills jobs, which is empty.
 */
void github_report_jobs(struct github *github, const struct github_run *run,
			const struct jobs_options *options, struct job_list *jobs,
			struct stage *stage);

#endif
