/* Reads the line of /proc/PID/stat. */
#ifndef PROCESS_PROC_STAT_H
#define PROCESS_PROC_STAT_H

#include <stdbool.h>
#include <sys/types.h>

struct proc_stat {
	pid_t pid; /* Above 0, so kill() cannot take it for a group. */
	pid_t parent, group;
	bool is_zombie;
};

bool proc_stat_parse(const char *line, struct proc_stat *process);

#endif
