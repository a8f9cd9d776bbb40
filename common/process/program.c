#include "process/program.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/fs.h"
#include "base/text.h"

#define TAIL_BYTES 768

/* Gives 0 or an error number. */
static int spawn(const char *const argv[], int output, pid_t *pid)
{
	posix_spawn_file_actions_t files;
	posix_spawnattr_t attributes;
	sigset_t restored;
	int rc;

	sigemptyset(&restored);
	sigaddset(&restored, SIGPIPE);
	sigaddset(&restored, SIGXFSZ);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setsigdefault(&attributes, &restored);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);
	posix_spawn_file_actions_init(&files);
	posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO);
	posix_spawn_file_actions_adddup2(&files, output, STDERR_FILENO);
	posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
	rc = posix_spawnp(pid, argv[0], &files, &attributes, (char *const *)argv, environ);
	posix_spawn_file_actions_destroy(&files);
	posix_spawnattr_destroy(&attributes);
	return rc;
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

static int await(pid_t pid, int output, struct buf *last_line, struct error *err)
{
	int status;

	while (waitpid(pid, &status, 0) < 0)
		if (errno != EINTR)
			return error_errno(err, "cannot wait for it");
	read_last_line(output, last_line);
	if (WIFSIGNALED(status))
		return error_set(err, "it was killed by signal %d", WTERMSIG(status));
	if (WEXITSTATUS(status) && last_line->len)
		return error_set(err, "%s", last_line->data);
	return WEXITSTATUS(status) ? error_set(err, "it exited with %d", WEXITSTATUS(status)) : 0;
}

int cov_run_program(const char *const argv[], struct buf *last_line, struct error *err)
{
	int output = fs_open_scratch(err), rc;
	pid_t pid;

	if (output < 0)
		return -1;
	rc = spawn(argv, output, &pid);
	if (rc)
		rc = error_set(err, "it cannot be started: %s", strerror(rc));
	else
		rc = await(pid, output, last_line, err);
	close(output);
	return rc;
}
