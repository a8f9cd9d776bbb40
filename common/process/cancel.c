#include "process/cancel.h"

#include <sys/time.h>
#include <unistd.h>

#include "base/clock.h"

sigset_t cancel_signals(void)
{
	struct sigaction hangup;
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, SIGINT);
	sigaddset(&set, SIGQUIT);
	sigaddset(&set, SIGTERM);
	/* Under nohup a hangup means nothing. */
	if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN)
		sigaddset(&set, SIGHUP);
	return set;
}

sigset_t cancel_hold(void)
{
	sigset_t set = cancel_signals(), before;

	sigaddset(&set, SIGCHLD);
	sigprocmask(SIG_BLOCK, &set, &before);
	return before;
}

bool cancel_is_pending(void)
{
	sigset_t set = cancel_signals(), pending;

	sigpending(&pending);
	sigandset(&set, &set, &pending);
	return !sigisemptyset(&set);
}

static void exit_cancelled(int number)
{
	(void)number;
	_exit(CANCEL_STATUS);
}

void cancel_by_exiting(int64_t cancelled_ms)
{
	int64_t left_ms = MAX(cancelled_ms + CANCEL_EXIT_DEADLINE_MS - clock_monotonic_ms(), 1);
	struct itimerval timer = { .it_value = { .tv_sec = (time_t)(left_ms / 1000),
						 .tv_usec = left_ms % 1000 * 1000 } };
	sigset_t set = cancel_signals();

	if (cancelled_ms) {
		sigemptyset(&set);
		sigaddset(&set, SIGALRM);
	}
	for (int number = 1; number < NSIG; number++)
		if (sigismember(&set, number) == 1)
			signal(number, exit_cancelled);
	if (cancelled_ms)
		setitimer(ITIMER_REAL, &timer, NULL);
	sigprocmask(SIG_UNBLOCK, &set, NULL);
}
