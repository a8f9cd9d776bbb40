/* Runs another program to its end. */
#ifndef PROCESS_PROGRAM_H
#define PROCESS_PROGRAM_H

#include "base/buf.h"
#include "base/error.h"

/*
 * argv ends in a NULL, and its first word is looked for in PATH. The program gets no input, and the
 * last line that it prints replaces last_line. Fails unless it exits with 0.
 */
int cov_run_program(const char *const argv[], struct buf *last_line, struct error *err);

#endif
