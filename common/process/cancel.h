/* The signals that cancel a job: SIGINT, SIGTERM, SIGQUIT and, unless it is ignored, SIGHUP. */
#ifndef PROCESS_CANCEL_H
#define PROCESS_CANCEL_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

#define CANCEL_STATUS 143

/*
 * The Actions runner follows its SIGINT with SIGTERM after 7.5 s. Counted from the first signal:
 * the command gets a grace after each of two signals, then the report is written, --on-cancel may
 * take what is left, and the process exits.
 */
#define CANCEL_GRACE_MS 1750
#define CANCEL_HOOK_DEADLINE_MS 6500
#define CANCEL_EXIT_DEADLINE_MS 7000

sigset_t cancel_signals(void);

/* Holds them back, and SIGCHLD too, so that they can be waited for. Gives the mask as it was. */
sigset_t cancel_hold(void);

/* Is one being held back? */
bool cancel_is_pending(void);

/*
 * For the last messages, whose reader may have stalled: from now on a cancellation exits at once
 * with CANCEL_STATUS. So does the deadline of one that came at cancelled_ms, unless that is 0.
 */
void cancel_by_exiting(int64_t cancelled_ms);

#endif
