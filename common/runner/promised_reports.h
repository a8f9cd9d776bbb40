/* The reports that a command promises by --reports: those that match, and that it has written. */
#ifndef RUNNER_PROMISED_REPORTS_H
#define RUNNER_PROMISED_REPORTS_H

#include "runner/results.h"
#include "runner/try.h"

/* Call it just before the invocation starts, so that a report of an earlier run cannot count. */
void promised_reports_begin(struct invocation *invocation);

/* Tells results of them, and sets missing_report. False if there is none. */
bool promised_reports_read(struct invocation *invocation, struct results *results);

#endif
