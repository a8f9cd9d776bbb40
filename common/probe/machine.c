#include "probe/machine.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/fs.h"
#include "base/pool.h"
#include "base/text.h"
#include "probe/cgroup.h"

#define MAX_SETTING_BYTES 64

void machine_cpus(struct finding *finding)
{
	int64_t processors = (int64_t)pool_processors(), limit = cgroup_limits().cpus;
	struct utsname system;

	finding->present = true;
	finding->count = known_int(MIN(processors, limit));
	if (uname(&system) == 0)
		buf_puts(&finding->text, system.machine);
	if (limit < processors)
		buf_printf(&finding->text, " (cgroup limit, of %" PRId64 ")", processors);
}

void machine_memory(struct finding *finding)
{
	int64_t installed = (int64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
	int64_t limit = cgroup_limits().memory_bytes;

	finding->present = true;
	finding->count = known_int(MIN(installed, limit));
	number_add_bytes(&finding->text, finding->count.value);
	if (limit < installed) {
		buf_puts(&finding->text, " (cgroup limit, of ");
		number_add_bytes(&finding->text, installed);
		buf_putc(&finding->text, ')');
	}
}

/* The first version of struct perf_event_attr, since musl comes without the kernel's headers. */
struct perf_request {
	uint32_t type, size;
	uint64_t config, sample_period, sample_type, read_format;
	unsigned disabled : 1, inherit : 1, pinned : 1, exclusive : 1;
	unsigned exclude_user : 1, exclude_kernel : 1, exclude_hv : 1;
	uint64_t unused[2];
};

#define PERF_SOFTWARE_EVENT 1

/* These give 0 or an errno. */
static int try_perf(void)
{
	struct perf_request request = { .type = PERF_SOFTWARE_EVENT,
					.size = sizeof(request),
					.disabled = 1,
					.exclude_kernel = 1,
					.exclude_hv = 1 };

	return syscall(SYS_perf_event_open, &request, 0, -1, -1, 0) < 0 ? errno : 0;
}

static int try_ptrace(void)
{
	int lifeline[2], cause;
	pid_t target;
	char byte;

	if (pipe(lifeline) < 0 || (target = fork()) < 0)
		return errno;
	if (target == 0) {
		close(lifeline[1]);
		_exit((int)fs_read(lifeline[0], &byte, 1));
	}
	cause = ptrace(PTRACE_SEIZE, target, NULL, NULL) < 0 ? errno : 0;
	kill(target, SIGKILL);
	waitpid(target, NULL, 0);
	return cause;
}

/* A seccomp filter may answer a forbidden call by killing the caller. */
static int try_in_child(int (*attempt)(void))
{
	int wait_status;
	pid_t pid;

	signal(SIGCHLD, SIG_DFL);
	pid = fork();
	if (pid == 0)
		_exit(attempt());
	if (pid < 0 || waitpid(pid, &wait_status, 0) < 0)
		return errno;
	return WIFEXITED(wait_status) ? WEXITSTATUS(wait_status) : EPERM;
}

static void find_permission(struct finding *finding, int (*attempt)(void), const char *call,
			    const char *setting_path)
{
	int cause = try_in_child(attempt);
	struct buf setting = BUF_INIT;
	struct error missing;

	finding->present = !cause;
	if (cause)
		buf_printf(&finding->text, "%s: %s", call, strerror(cause));
	if (fs_read_file(setting_path, MAX_SETTING_BYTES, &setting, &missing) == 0) {
		text_trim(&setting);
		buf_printf(&finding->text, "%s%s is %s", cause ? "; " : "",
			   strrchr(setting_path, '/') + 1, buf_text(&setting));
	}
	buf_release(&setting);
}

void machine_perf(struct finding *finding)
{
	find_permission(finding, try_perf, "perf_event_open",
			"/proc/sys/kernel/perf_event_paranoid");
}

void machine_ptrace(struct finding *finding)
{
	find_permission(finding, try_ptrace, "ptrace", "/proc/sys/kernel/yama/ptrace_scope");
}
