/*
 * Which of the workflow's jobs each report came from. GitHub does not say, so it is worked out from
 * what there is; docs/verdicts.md has the rules in words. The order of the input does not matter.
 *
 * By name, the job must share the most words with the artifact, configuration and shard, and no
 * other job may have a word that it lacks. Words such as "test" are enough only if they are the
 * job's whole name. An artifact with several configurations or shards goes by its own name alone.
 * A report that tells nothing follows the rest of its artifact.
 */
#ifndef VERDICT_JOB_TIES_H
#define VERDICT_JOB_TIES_H

#include "base/table.h"
#include "stream/records_files.h"
#include "stream/records_reports.h"
#include "stream/records_verdicts.h"

/* How far GitHub's clock and a runner's may differ, at the ends of a job and of a step. */
#define JOB_TIES_JOB_SLACK_SECONDS 5
#define JOB_TIES_STEP_SLACK_SECONDS 2

struct tied_job {
	const struct job_record *record;
	bool newest;
	bool has_report;

	struct maybe_int began, ended;
	struct table words;
};

/* The reports that nothing tells apart: those of one artifact, configuration and shard. */
struct report_group {
	const struct report_record *first;
	bool failed; /* One has a failure that would fail its job. */
	/* Once settled, the jobs that it may be from. If it is tied, there is one. */
	VECTOR(struct tied_job *) jobs;
	enum tie_evidence tied_by; /* 0 if it is not. */

	const char *key;
	struct upload *upload; /* NULL if it came in no artifact. */
};

bool report_group_may_be_from(const struct report_group *group, const struct tied_job *job);

/* All zeros is empty. Others may read jobs and groups once it is settled. */
struct job_ties {
	VECTOR(struct tied_job) jobs;
	VECTOR(struct report_group *) groups;

	struct table by_key;
	VECTOR(struct group_member) members;
	VECTOR(struct report_record) failures; /* What each of failed_tokens says of its report. */
	struct table tokens, failed_tokens;
	struct table indexed; /* See job_words_note_index(). */
	struct arena memory;
};

void job_ties_release(struct job_ties *ties);

/* These copy what they keep, and leave out earlier runs. newest is false for an earlier-job. */
void job_ties_add_job(struct job_ties *ties, const struct job_record *job, bool newest);
void job_ties_add_report(struct job_ties *ties, const struct report_record *report);

/* Notes a failure that would fail its job, by its batch, config, shard, run_id and attempt. */
void job_ties_add_failure(struct job_ties *ties, const struct case_record *failure);

/* Ties what can be tied. Nothing may be added afterwards. */
void job_ties_settle(struct job_ties *ties);

/* Hands over each distinct tie, sorted. */
void job_ties_each(const struct job_ties *ties,
		   void (*take)(const struct tie_record *tie, void *context), void *context);

#endif
