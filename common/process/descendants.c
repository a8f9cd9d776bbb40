#include "process/descendants.h"

#include <dirent.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/fs.h"
#include "base/text.h"
#include "process/proc_stat.h"

#define MAX_STAT_BYTES 4096
#define MAX_ENVIRONMENT_BYTES ((size_t)2 * 1024 * 1024)
#define KILL_WAIT_MS 500
#define KILL_TICK_MS 2

struct process {
	struct proc_stat stat;
	bool is_ours;
};

struct processes {
	VECTOR(struct process) all;
};

static int compare_pids(const void *a, const void *b)
{
	return COMPARE(((const struct process *)a)->stat.pid,
		       ((const struct process *)b)->stat.pid);
}

static bool has_children(void)
{
	siginfo_t info;

	return waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT) == 0;
}

/* Lists the machine's processes by id; none if this one has no children, or there is no /proc. */
static void list_processes(struct processes *list)
{
	DIR *dir = has_children() ? opendir("/proc") : NULL;
	struct buf path = BUF_INIT, line = BUF_INIT;
	const struct dirent *entry;

	if (!dir)
		return;
	while ((entry = readdir(dir))) {
		struct process process = { 0 };
		struct error gone;

		if (!ascii_is_digit(entry->d_name[0]))
			continue;
		buf_clear(&path);
		buf_clear(&line);
		buf_printf(&path, "/proc/%s/stat", entry->d_name);
		if (fs_read_file(path.data, MAX_STAT_BYTES, &line, &gone) == 0 &&
		    proc_stat_parse(buf_text(&line), &process.stat))
			*VECTOR_PUSH(list->all) = process;
	}
	closedir(dir);
	buf_release(&path);
	buf_release(&line);
	VECTOR_SORT(list->all, compare_pids);
}

static bool is_stranger(const struct descendants *descendants, pid_t pid)
{
	for (size_t i = 0; i < descendants->strangers.count; i++)
		if (descendants->strangers.items[i] == pid)
			return true;
	return false;
}

static bool has_our_parent(const struct processes *list, const struct process *process)
{
	const struct process key = { .stat.pid = process->stat.parent };
	const struct process *parent =
		bsearch(&key, list->all.items, list->all.count, sizeof(key), compare_pids);

	return parent && parent->is_ours;
}

/* Parents nearly always have the lower id, so this seldom takes more than two passes. */
static void mark_descendants(const struct descendants *descendants, struct processes *list)
{
	pid_t self = getpid();

	for (bool found = true; found;) {
		found = false;
		for (size_t i = 0; i < list->all.count; i++) {
			struct process *process = &list->all.items[i];

			if (!process->is_ours && !is_stranger(descendants, process->stat.pid) &&
			    (process->stat.parent == self || has_our_parent(list, process)))
				found = process->is_ours = true;
		}
	}
}

void descendants_init(struct descendants *descendants)
{
	struct processes list = { 0 };

	*descendants = (struct descendants){ 0 };
	list_processes(&list);
	mark_descendants(descendants, &list);
	for (size_t i = 0; i < list.all.count; i++)
		if (list.all.items[i].is_ours)
			*VECTOR_PUSH(descendants->strangers) = list.all.items[i].stat.pid;
	free(list.all.items);
	prctl(PR_SET_CHILD_SUBREAPER, 1);
}

void descendants_release(struct descendants *descendants)
{
	free(descendants->strangers.items);
}

bool descendants_signal(const struct descendants *descendants, pid_t group, int signal_number)
{
	struct processes list = { 0 };
	bool anybody = group && kill(-group, signal_number) == 0;

	list_processes(&list);
	mark_descendants(descendants, &list);
	for (size_t i = 0; i < list.all.count; i++) {
		const struct process *process = &list.all.items[i];

		/* A process whose first thread has ended looks like a zombie, and may yet live. */
		if (process->is_ours && process->stat.group != group &&
		    kill(process->stat.pid, signal_number) == 0)
			anybody |= !process->stat.is_zombie;
	}
	free(list.all.items);
	return anybody;
}

static const char *find_variable(const struct buf *environment, const char *name)
{
	const char *value = NULL;

	for (size_t at = 0; !value && at < environment->len;
	     at += strlen(environment->data + at) + 1)
		value = text_after(text_after(environment->data + at, name), "=");
	return value;
}

static void add_variables(pid_t pid, struct texts names, struct buf *out)
{
	char *path = xasprintf("/proc/%d/environ", (int)pid);
	struct buf environment = BUF_INIT;
	size_t start = out->len, found = 0;
	const char *value;
	struct error gone;

	(void)fs_read_file(path, MAX_ENVIRONMENT_BYTES, &environment, &gone);
	while (found < names.count && (value = find_variable(&environment, names.items[found])))
		buf_printf(out, "%s%c", value, ++found < names.count ? ' ' : '\n');
	if (found < names.count)
		buf_truncate(out, start);
	buf_release(&environment);
	free(path);
}

void descendants_add_variables(const struct descendants *descendants, struct texts names,
			       struct buf *out)
{
	struct processes list = { 0 };

	list_processes(&list);
	mark_descendants(descendants, &list);
	for (size_t i = 0; i < list.all.count; i++)
		if (list.all.items[i].is_ours)
			add_variables(list.all.items[i].stat.pid, names, out);
	free(list.all.items);
}

void descendants_kill(const struct descendants *descendants)
{
	int64_t deadline = clock_monotonic_ms() + KILL_WAIT_MS;

	while (descendants_signal(descendants, 0, SIGKILL) && clock_monotonic_ms() < deadline)
		clock_sleep_ms(KILL_TICK_MS);
	while (waitpid(-1, NULL, WNOHANG) > 0)
		continue;
}
