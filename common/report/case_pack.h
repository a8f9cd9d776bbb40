/* An execution as one run of bytes that this process can move about and read back cheaply. */
#ifndef REPORT_CASE_PACK_H
#define REPORT_CASE_PACK_H

#include "report/report.h"

/* Adds execution to out, with every field that case_type has. */
void case_pack_add(struct buf *out, const struct execution *execution);

/* Unpacks the execution at *at and moves past it. Its strings and lists stay in the buffer. */
void case_pack_take(char **at, struct execution *execution);

#endif
