#include "process/supervise.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "process/cancel.h"
#include "process/descendants.h"
#include "process/relay.h"

#define NEVER INT64_MAX
#define STREAMS 2
/* The death of a grandchild sends us no signal, so while any is awaited we look this often. */
#define LOOK_MS 20
/* What the command leaves running, such as a tee, gets this long to end by itself. */
#define LINGER_MS 500
/* Waking us for each dot of a progress line slows the command, so after so little we rest. */
#define TRICKLE_BYTES 32
#define TRICKLE_REST_MS 10
#define KILLED_WAIT_MS 250
/* A daemon may write without end; this is more than a pipe can have held when the command ended. */
#define LAST_OUTPUT_BYTES ((size_t)2 * 1024 * 1024)
#define LAST_OUTPUT_WAIT_MS 250
#define MAX_LINE_BYTES ((size_t)16 * 1024 * 1024)

struct supervisor {
	const struct supervision *rules;
	struct ending *ending;
	struct descendants descendants;
	struct relay relays[STREAMS];
	int signal_fd;
	pid_t group;
	bool exited;
	int cancel_signal;
	int64_t last_output_ms;
	size_t output_bytes;
	bool is_within_line;
	struct buf line, filtered;
	/*
	 * The two pipes are read in any order. So standard error is watched in whole lines, and
	 * only between those of standard output.
	 */
	struct buf errors;
	size_t whole_errors; /* The bytes of errors that are whole lines. */
	bool output_is_within_line;
};

static void take_signals(struct supervisor *s)
{
	struct signalfd_siginfo info;
	int wait_status;
	pid_t pid;

	while (read(s->signal_fd, &info, sizeof(info)) == sizeof(info)) {
		if (info.ssi_signo != SIGCHLD && !s->cancel_signal) {
			s->cancel_signal = info.ssi_signo == SIGINT ? SIGINT : SIGTERM;
			s->ending->cancelled_ms = clock_monotonic_ms();
		}
	}
	while ((pid = waitpid(-1, &wait_status, WNOHANG)) > 0) {
		if (pid == s->group) {
			s->ending->child = child_end_from(wait_status);
			s->exited = true;
		}
	}
}

static bool holds_output(const struct supervisor *s)
{
	return relay_holds_output(&s->relays[0]) || relay_holds_output(&s->relays[1]);
}

static void end_line(struct supervisor *s)
{
	if (s->line.len)
		s->rules->filter(s->line.data, s->line.len, &s->filtered, s->rules->context);
	buf_clear(&s->line);
}

/* A len of 0 is the end of the output. */
static void filter_output(struct supervisor *s, const char *data, size_t len)
{
	buf_clear(&s->filtered);
	if (!len)
		end_line(s);
	while (len) {
		const char *newline = memchr(data, '\n', len);
		size_t taken = newline ? (size_t)(newline + 1 - data) : len;

		buf_add(&s->line, data, taken);
		if (newline || s->line.len >= MAX_LINE_BYTES)
			end_line(s);
		data += taken;
		len -= taken;
	}
	relay_show_instead(&s->relays[0], s->filtered.data, s->filtered.len);
	if (s->filtered.len)
		s->rules->watch(s->filtered.data, s->filtered.len, s->rules->context);
}

static void watch_errors(struct supervisor *s, size_t len)
{
	if (!len)
		return;
	s->rules->watch(s->errors.data, len, s->rules->context);
	buf_remove(&s->errors, 0, len);
	s->whole_errors = 0;
}

static size_t whole_lines_len(const char *data, size_t len)
{
	const char *newline = memrchr(data, '\n', len);

	return newline ? (size_t)(newline + 1 - data) : 0;
}

static void take_output(struct supervisor *s, const char *data, size_t len)
{
	size_t whole = whole_lines_len(data, len);

	if (whole) {
		s->rules->watch(data, whole, s->rules->context);
		watch_errors(s, s->whole_errors);
	}
	s->output_is_within_line = whole < len;
	if (s->output_is_within_line)
		s->rules->watch(data + whole, len - whole, s->rules->context);
}

static void take_errors(struct supervisor *s, const char *data, size_t len)
{
	size_t whole = whole_lines_len(data, len);

	if (whole)
		s->whole_errors = s->errors.len + whole;
	buf_add(&s->errors, data, len);
	if (s->errors.len >= MAX_LINE_BYTES)
		watch_errors(s, s->errors.len);
	else if (!s->output_is_within_line)
		watch_errors(s, s->whole_errors);
}

/* Gives the number of bytes that were read. */
static size_t step(struct supervisor *s, size_t stream)
{
	struct relay *relay = &s->relays[stream];
	bool reads = !relay_holds_output(relay);
	size_t len = relay_step(relay);

	if (len)
		s->is_within_line = relay->data[len - 1] != '\n';
	if (!stream && s->rules->filter && reads && (len || relay->from < 0))
		filter_output(s, relay->data, len);
	else if (len)
		(stream ? take_errors : take_output)(s, relay->data, len);
	if (stream && s->rules->hides_errors)
		relay_show_instead(relay, NULL, 0);
	return len;
}

/* Waits, at most until the deadline, for output or a signal and deals with it. False if none. */
static bool attend(struct supervisor *s, int64_t deadline)
{
	struct pollfd wishes[STREAMS + 1] = { relay_wish(&s->relays[0]),
					      relay_wish(&s->relays[1]),
					      { .fd = s->signal_fd, .events = POLLIN } };
	int64_t wait_ms = MAX(deadline - clock_monotonic_ms(), 0);
	bool held = holds_output(s);
	int ready = poll(wishes, ARRAY_LEN(wishes), (int)MIN(wait_ms, INT_MAX));

	for (size_t i = 0; i < STREAMS; i++) {
		size_t len = wishes[i].revents ? step(s, i) : 0;

		s->output_bytes += len;
		/* A command that waits for our reader is not idle. */
		if (len || held)
			s->last_output_ms = clock_monotonic_ms();
	}
	if (wishes[STREAMS].revents)
		take_signals(s);
	return ready != 0;
}

static int64_t deadline_after(int64_t start_ms, int64_t limit_ms)
{
	return limit_ms ? start_ms + limit_ms : NEVER;
}

/* Only a signal ends it early. */
static void rest(struct supervisor *s)
{
	struct pollfd signals = { .fd = s->signal_fd, .events = POLLIN };

	if (!s->exited && !s->cancel_signal)
		(void)poll(&signals, 1, TRICKLE_REST_MS);
}

static enum stop_cause run_until_stop(struct supervisor *s)
{
	int64_t timeout = deadline_after(s->ending->started_ms, s->rules->timeout_ms);

	s->last_output_ms = s->ending->started_ms;
	while (!s->cancel_signal && !s->exited) {
		int64_t idle = deadline_after(s->last_output_ms, s->rules->idle_timeout_ms);
		int64_t now = clock_monotonic_ms();
		size_t before = s->output_bytes;

		if (now >= timeout)
			return STOP_TIMEOUT;
		if (now >= idle)
			return STOP_IDLE;
		attend(s, MIN(timeout, idle));
		if (s->output_bytes > before && s->output_bytes - before < TRICKLE_BYTES &&
		    s->is_within_line)
			rest(s);
	}
	return s->cancel_signal ? STOP_CANCEL : STOP_NONE;
}

static bool signal_all(const struct supervisor *s, int number)
{
	if (s->ending->stop)
		return descendants_signal(&s->descendants, s->group, number);
	return kill(-s->group, number) == 0;
}

/* Sends a signal, and tells whether all were gone within the time. */
static bool signal_and_wait(struct supervisor *s, int number, int64_t wait_ms)
{
	int64_t sent_ms = clock_monotonic_ms();

	signal_all(s, number);
	/* One that is stopped could not act on it. */
	if (number)
		signal_all(s, SIGCONT);
	while (!s->exited || signal_all(s, 0)) {
		int64_t limit_ms = s->cancel_signal ? CANCEL_GRACE_MS : NEVER;
		int64_t now = clock_monotonic_ms();
		bool had_exited = s->exited;

		if (now - sent_ms >= MIN(wait_ms, limit_ms))
			return false;
		while (attend(s, now + LOOK_MS) && s->exited == had_exited &&
		       clock_monotonic_ms() < now + LOOK_MS)
			continue;
	}
	return true;
}

static void end_processes(struct supervisor *s)
{
	enum stop_cause stop = s->ending->stop;
	int64_t grace_ms = s->rules->grace_ms;
	int first = stop == STOP_CANCEL ? s->cancel_signal : SIGINT;
	bool loses_workers = s->rules->worker_variables.count && ending_was_violent(s->ending);
	bool gone;

	if (loses_workers)
		descendants_add_variables(&s->descendants, s->rules->worker_variables,
					  s->rules->workers);
	gone = stop ? signal_and_wait(s, first, grace_ms) : signal_and_wait(s, 0, LINGER_MS);
	/* A second SIGTERM would only interrupt a handler of the first. */
	if (!gone && !signal_and_wait(s, first == SIGTERM ? 0 : SIGTERM, grace_ms))
		signal_and_wait(s, SIGKILL, KILLED_WAIT_MS);
	if ((stop || loses_workers) && !s->cancel_signal)
		descendants_kill(&s->descendants);
}

/* After a normal end, a slow reader is waited for as long as it takes. */
static void show_last_output(struct supervisor *s)
{
	size_t limit = s->output_bytes + LAST_OUTPUT_BYTES;
	int64_t give_up = NEVER;
	bool busy = true;

	while (busy && clock_monotonic_ms() < give_up) {
		if (give_up == NEVER && (s->ending->stop || s->cancel_signal))
			give_up = clock_monotonic_ms() + LAST_OUTPUT_WAIT_MS;
		for (size_t i = 0; i < STREAMS && s->output_bytes > limit; i++)
			relay_close(&s->relays[i]);
		busy = attend(s, holds_output(s) ? give_up : 0);
	}
}

/* Where both streams lead to one place, one relay keeps their order. */
static bool streams_are_joined(void)
{
	struct stat out, err;

	return fstat(STDOUT_FILENO, &out) == 0 && fstat(STDERR_FILENO, &err) == 0 &&
	       out.st_dev == err.st_dev && out.st_ino == err.st_ino;
}

static bool start(struct supervisor *s)
{
	bool like_terminal = s->rules->like_terminal;
	int out = relay_open(&s->relays[0], STDOUT_FILENO, like_terminal);
	int err = !s->rules->filter && streams_are_joined()
			  ? out
			  : relay_open(&s->relays[1], STDERR_FILENO, like_terminal);

	if (out < 0 || err < 0 || s->signal_fd < 0)
		s->ending->child = (struct child_end){ errno, 0, CHILD_CANNOT_RUN };
	else
		s->group = child_start(s->rules->argv,
				       (struct child_streams){ STDIN_FILENO, out, err },
				       &s->ending->child);
	if (out >= 0)
		close(out);
	if (err >= 0 && err != out)
		close(err);
	return s->group > 0;
}

void supervise(const struct supervision *supervision, struct ending *ending)
{
	struct supervisor *s = xcalloc(1, sizeof(*s));
	sigset_t signals = cancel_signals();

	sigaddset(&signals, SIGCHLD);
	*ending = (struct ending){ 0 };
	ending->started_ms = ending->ended_ms = clock_monotonic_ms();
	s->rules = supervision;
	s->ending = ending;
	s->relays[0].from = s->relays[1].from = -1;
	s->signal_fd = signalfd(-1, &signals, SFD_NONBLOCK | SFD_CLOEXEC);
	descendants_init(&s->descendants);
	take_signals(s);
	if (!s->cancel_signal && start(s)) {
		ending->stop = run_until_stop(s);
		ending->ended_ms = clock_monotonic_ms();
		end_processes(s);
		show_last_output(s);
	}
	if (s->cancel_signal) {
		ending->stop = STOP_CANCEL;
		descendants_kill(&s->descendants);
	}
	watch_errors(s, s->errors.len);
	for (size_t i = 0; i < STREAMS; i++) {
		relay_close(&s->relays[i]);
		if (s->relays[i].write_error)
			ending->write_error = s->relays[i].write_error;
	}
	if (s->signal_fd >= 0)
		close(s->signal_fd);
	descendants_release(&s->descendants);
	buf_release(&s->line);
	buf_release(&s->filtered);
	buf_release(&s->errors);
	free(s);
}
