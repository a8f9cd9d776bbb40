#include "process/child.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/fs.h"
#include "base/text.h"
#include "process/os.h"

#define TAIL_BYTES 768

static const char *const signal_names[NSIG] = {
	[SIGHUP] = "SIGHUP",   [SIGINT] = "SIGINT",   [SIGQUIT] = "SIGQUIT", [SIGILL] = "SIGILL",
	[SIGTRAP] = "SIGTRAP", [SIGABRT] = "SIGABRT", [SIGBUS] = "SIGBUS",   [SIGFPE] = "SIGFPE",
	[SIGKILL] = "SIGKILL", [SIGSEGV] = "SIGSEGV", [SIGPIPE] = "SIGPIPE", [SIGALRM] = "SIGALRM",
	[SIGTERM] = "SIGTERM", [SIGXCPU] = "SIGXCPU", [SIGXFSZ] = "SIGXFSZ", [SIGSYS] = "SIGSYS",
};

static void restore_signals(void)
{
	sigset_t none;

	for (int number = 1; number < NSIG; number++)
		signal(number, SIG_DFL);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
}

/*
 * A session rather than just a group: a background group that reads the terminal is stopped, and
 * a debugger in a test must be able to.
 */
static _Noreturn void become(const char *const *argv, struct child_streams streams, pid_t parent,
			     int error_fd)
{
	int cause;

	os_die_with_parent();
	if (getppid() == parent && setsid() >= 0 &&
	    (streams.in == STDIN_FILENO || dup2(streams.in, STDIN_FILENO) >= 0) &&
	    dup2(streams.out, STDOUT_FILENO) >= 0 && dup2(streams.err, STDERR_FILENO) >= 0) {
		restore_signals();
		execvp(argv[0], (char *const *)argv);
	}
	cause = errno;
	(void)fs_write_all(error_fd, &cause, sizeof(cause));
	_exit(CHILD_CANNOT_RUN);
}

static pid_t fail_to_start(struct child_end *end, int cause)
{
	*end = (struct child_end){ .start_error = cause,
				   .status = cause == ENOENT ? CHILD_NOT_FOUND : CHILD_CANNOT_RUN };
	return -1;
}

pid_t child_start(const char *const *argv, struct child_streams streams, struct child_end *end)
{
	pid_t parent = getpid(), pid;
	int errors[2], cause;

	/* If our parent left this ignored, the system would throw the child's status away. */
	signal(SIGCHLD, SIG_DFL);
	if (os_private_pipe(errors) < 0)
		return fail_to_start(end, errno);
	pid = fork();
	if (pid == 0)
		become(argv, streams, parent, errors[1]);
	cause = errno;
	close(errors[1]);
	if (pid > 0 && fs_read(errors[0], &cause, sizeof(cause)) > 0) {
		waitpid(pid, NULL, 0);
		pid = -1;
	}
	close(errors[0]);
	return pid < 0 ? fail_to_start(end, cause) : pid;
}

struct child_end child_end_from(int wait_status)
{
	if (WIFSIGNALED(wait_status))
		return (struct child_end){ .signal = WTERMSIG(wait_status),
					   .status = CHILD_SIGNAL_BASE + WTERMSIG(wait_status) };
	return (struct child_end){ .status = WEXITSTATUS(wait_status) };
}

int child_fatal_signal(const struct child_end *end)
{
	int number = end->status - CHILD_SIGNAL_BASE;

	if (end->signal)
		return end->signal;
	return number > 0 && number < NSIG && signal_names[number] ? number : 0;
}

void child_add_end(struct buf *out, const struct child_end *end)
{
	int number = child_fatal_signal(end);

	if (end->start_error == ENOENT)
		buf_puts(out, "was not found");
	else if (end->start_error)
		buf_printf(out, "could not be run: %s", strerror(end->start_error));
	else if (!number)
		buf_printf(out, "exited with %d", end->status);
	else if (!end->signal)
		buf_printf(out, "exited with %d (%s)", end->status, signal_names[number]);
	else if (signal_names[number])
		buf_printf(out, "was killed by %s", signal_names[number]);
	else
		buf_printf(out, "was killed by signal %d", number);
}

static void read_last_line(int fd, struct buf *line)
{
	off_t size = lseek(fd, 0, SEEK_END);
	const char *newline;
	ssize_t got;

	buf_clear(line);
	got = pread(fd, buf_reserve(line, TAIL_BYTES), TAIL_BYTES, MAX(size - TAIL_BYTES, 0));
	buf_advance(line, (size_t)MAX(got, 0));
	text_trim(line);
	newline = strrchr(buf_text(line), '\n');
	if (newline)
		buf_remove(line, 0, (size_t)(newline + 1 - line->data));
}

struct child_end child_run_into(const char *const *argv, int out, int err)
{
	int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC), status;
	struct child_end end = { .status = CHILD_CANNOT_RUN };
	pid_t pid = child_start(argv, (struct child_streams){ nothing, out, err }, &end);

	if (pid > 0 && waitpid(pid, &status, 0) == pid)
		end = child_end_from(status);
	close(nothing);
	return end;
}

int child_run(const char *const *argv, struct buf *last_line, struct error *err)
{
	int output = fs_open_scratch(err);
	struct child_end end;

	if (output < 0)
		return -1;
	end = child_run_into(argv, output, output);
	read_last_line(output, last_line);
	close(output);
	if (end.signal || (end.status && !last_line->len)) {
		buf_clear(last_line);
		buf_puts(last_line, "it ");
		child_add_end(last_line, &end);
	}
	return end.status ? error_set(err, "%s", last_line->data) : 0;
}
