#include "process/relay.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <termios.h>
#include <unistd.h>

#include "base/alloc.h"

static int open_terminal(int model, int ends[2])
{
	struct termios settings;
	struct winsize size;
	char name[PATH_MAX];

	ends[0] = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
	if (ends[0] < 0)
		return -1;
	if (unlockpt(ends[0]) < 0 || ptsname_r(ends[0], name, sizeof(name)) != 0 ||
	    (ends[1] = open(name, O_RDWR | O_NOCTTY | O_CLOEXEC)) < 0) {
		close(ends[0]);
		return -1;
	}
	/* The real terminal adds the carriage returns. */
	if (tcgetattr(ends[1], &settings) == 0) {
		settings.c_oflag &= ~(tcflag_t)OPOST;
		tcsetattr(ends[1], TCSANOW, &settings);
	}
	if (ioctl(model, TIOCGWINSZ, &size) == 0)
		ioctl(ends[1], TIOCSWINSZ, &size);
	return 0;
}

int relay_open(struct relay *relay, int to, bool like_terminal)
{
	struct stat info;
	int ends[2];

	if (!(like_terminal && isatty(to) && open_terminal(to, ends) == 0) &&
	    pipe2(ends, O_CLOEXEC) < 0)
		return -1;
	fcntl(ends[0], F_SETFL, O_NONBLOCK);
	relay->from = ends[0];
	relay->to = to;
	/* poll() promises room in a pipe for no more than PIPE_BUF. */
	relay->write_bytes =
		fstat(to, &info) == 0 && S_ISREG(info.st_mode) ? RELAY_BUFFER_BYTES : PIPE_BUF;
	return ends[1];
}

void relay_close(struct relay *relay)
{
	if (relay->from >= 0)
		close(relay->from);
	relay->from = -1;
}

struct pollfd relay_wish(const struct relay *relay)
{
	if (relay_holds_output(relay))
		return (struct pollfd){ .fd = relay->to, .events = POLLOUT };
	return (struct pollfd){ .fd = relay->from, .events = POLLIN };
}

static bool may_try_again(void)
{
	return errno == EAGAIN || errno == EINTR;
}

static void write_some(struct relay *relay)
{
	ssize_t written = write(relay->to, relay->shown + relay->start,
				MIN(relay->end - relay->start, relay->write_bytes));

	if (written >= 0) {
		relay->start += (size_t)written;
	} else if (!may_try_again()) {
		relay->write_error = errno;
		relay->start = relay->end;
	}
}

void relay_show_instead(struct relay *relay, const char *data, size_t len)
{
	relay->shown = data;
	relay->start = 0;
	relay->end = relay->write_error ? 0 : len;
}

size_t relay_step(struct relay *relay)
{
	ssize_t got;

	if (relay_holds_output(relay)) {
		write_some(relay);
		return 0;
	}
	got = read(relay->from, relay->data, sizeof(relay->data));
	if (got <= 0) {
		/* A terminal ends with EIO. */
		if (got == 0 || !may_try_again())
			relay_close(relay);
		return 0;
	}
	relay_show_instead(relay, relay->data, (size_t)got);
	return (size_t)got;
}
