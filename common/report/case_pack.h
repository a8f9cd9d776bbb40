/* An execution as one run of bytes that this process can move about and read back cheaply. */
#ifndef REPORT_CASE_PACK_H
#define REPORT_CASE_PACK_H

#include "report/report.h"

/* Adds execution to out, which holds nothing but packed executions. */
void case_pack_add(struct buf *out, const struct execution *execution);

/* Unpacks the execution at *at, whose strings and lists stay where they lie, and moves past it. */
void case_pack_take(char **at, struct execution *execution);

#endif
