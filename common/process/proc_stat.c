#include "process/proc_stat.h"

#include <limits.h>
#include <string.h>

#include "base/number.h"

static bool take_id(const char **at, pid_t *id)
{
	int64_t number;

	if (!number_take(at, &number) || number > INT_MAX || **at != ' ')
		return false;
	++*at;
	*id = (pid_t)number;
	return true;
}

/* The line is "PID (NAME) STATE PARENT GROUP ...", and NAME may hold anything. */
bool proc_stat_parse(const char *line, struct proc_stat *process)
{
	const char *at = strrchr(line, ')');

	if (!at || strlen(at) < strlen(") S ") || !take_id(&line, &process->pid) || !process->pid)
		return false;
	process->is_zombie = at[2] == 'Z';
	at += strlen(") S ");
	return take_id(&at, &process->parent) && take_id(&at, &process->group);
}
