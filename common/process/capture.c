#include "process/capture.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"
#include "process/descendants.h"

/* A pipe cannot tell of an exit, since a grandchild may hold it open. */
#define EXIT_CHECK_MS 5
#define READ_BYTES (64 * 1024)

static pid_t start(struct capture *capture, struct pollfd *output)
{
	int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
	int ends[2];
	pid_t pid = -1;

	*output = (struct pollfd){ .fd = -1, .events = POLLIN };
	if (pipe2(ends, O_CLOEXEC) < 0) {
		capture->end = (struct child_end){ errno, 0, CHILD_CANNOT_RUN };
	} else {
		pid = child_start(capture->argv,
				  (struct child_streams){ nothing, ends[1], ends[1] },
				  &capture->end);
		close(ends[1]);
		fcntl(ends[0], F_SETFL, O_NONBLOCK);
		output->fd = ends[0];
	}
	if (nothing >= 0)
		close(nothing);
	return pid;
}

static void stop_reading(struct pollfd *output)
{
	if (output->fd >= 0)
		close(output->fd);
	output->fd = -1;
}

/* One read takes all that a pipe can hold. */
static void read_some(struct capture *capture, struct pollfd *output)
{
	char data[READ_BYTES];
	ssize_t got = output->fd < 0 ? 0 : read(output->fd, data, sizeof(data));

	if (got == 0)
		stop_reading(output);
	for (ssize_t i = 0; i < got; i++)
		if (!data[i])
			data[i] = '\n';
	if (got > 0)
		text_add_bounded(&capture->output, data, (size_t)got, CAPTURE_MAX_BYTES);
}

/* Takes what the command has written, and tells whether it still runs. */
static bool attend(struct capture *capture, pid_t *pid, struct pollfd *output)
{
	int wait_status;

	if (*pid > 0 && waitpid(*pid, &wait_status, WNOHANG) == *pid) {
		capture->end = child_end_from(wait_status);
		kill(-*pid, SIGKILL);
		*pid = -1;
	}
	read_some(capture, output);
	if (*pid < 0)
		stop_reading(output);
	return *pid > 0;
}

void captures_run(struct capture *captures, size_t count, int64_t timeout_ms, bool (*give_up)(void))
{
	struct pollfd *outputs = xcalloc(count, sizeof(*outputs));
	pid_t *pids = xcalloc(count, sizeof(*pids));
	int64_t deadline = clock_monotonic_ms() + timeout_ms;
	struct descendants descendants;

	descendants_init(&descendants);
	for (size_t i = 0; i < count; i++)
		pids[i] = start(&captures[i], &outputs[i]);
	for (bool busy = count > 0; busy && clock_monotonic_ms() < deadline;) {
		poll(outputs, count, EXIT_CHECK_MS);
		if (give_up && give_up())
			break;
		busy = false;
		for (size_t i = 0; i < count; i++)
			busy |= attend(&captures[i], &pids[i], &outputs[i]);
	}
	for (size_t i = 0; i < count; i++) {
		captures[i].timed_out = attend(&captures[i], &pids[i], &outputs[i]);
		if (captures[i].timed_out)
			kill(-pids[i], SIGKILL);
		stop_reading(&outputs[i]);
		text_shorten(&captures[i].output, CAPTURE_MAX_BYTES);
	}
	descendants_kill(&descendants);
	descendants_release(&descendants);
	free(outputs);
	free(pids);
}
