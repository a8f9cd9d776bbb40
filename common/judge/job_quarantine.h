/* A quarantine file as run-tests applies it: to the failures of one job. */
#ifndef JUDGE_JOB_QUARANTINE_H
#define JUDGE_JOB_QUARANTINE_H

#include "judge/quarantine_file.h"
#include "runner/ledger.h"

/* Set config, which may be NULL, and zero the rest. */
struct job_quarantine {
	const char *config;
	struct quarantine_file file;
};

/* On failure err names the first thing that is wrong; the entries that could be read still hold. */
int job_quarantine_read(struct job_quarantine *quarantine, const char *path, struct error *err);
void job_quarantine_release(struct job_quarantine *quarantine);

/* The is_quarantined() of a job whose quarantine is a struct job_quarantine. */
bool job_quarantine_covers(const struct results *ledger, void *context);

#endif
