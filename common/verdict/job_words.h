/* How far a job's name, such as "test (linux, 3.12)", fits a report's, such as "junit-linux-py312".
 */
#ifndef VERDICT_JOB_WORDS_H
#define VERDICT_JOB_WORDS_H

#include "base/table.h"
#include "stream/records_reports.h"

/* A report's further words are not compared. */
#define JOB_WORDS_MAX 64

/* These add to a set of words. A report's are its artifact's, configuration's and shard's. */
void job_words_of_name(struct table *words, const char *name);
void job_words_of_report(struct table *words, const struct report_record *report,
			 bool artifact_only, const struct table *indexed);

/*
 * An artifact whose name ends in a 0 that no job has is numbered by strategy.job-index, and so are
 * those that start with the same word. Adds that word to indexed; their last numbers are no words.
 */
void job_words_note_index(struct table *indexed, const char *artifact);

struct word_match {
	uint64_t shared; /* A bit for each of the report's words that the job has. */
	size_t count;	 /* Of those. */
	bool whole;	 /* They are all of the job's words. */
	bool specific;	 /* One says more than "test" or "results" does. */
};

struct word_match job_words_match(const struct table *job, const struct table *report);

#endif
