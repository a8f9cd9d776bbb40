/*
 * When to try again, and how long to wait first:
 *
 *	struct retry retry = { .policy = policy };
 *
 *	do
 *		rc = try_once(&retry, err);
 *	while (retry_again(&retry, rc, err));
 */
#ifndef REMOTE_RETRY_H
#define REMOTE_RETRY_H

#include "cli/cli.h"
#include "remote/http.h"

struct retry_options {
	int64_t retries;
	int64_t timeout_seconds;
	int64_t max_wait_seconds; /* In all, for servers that ask for a pause. */
};

/* clang-format off */
#define RETRY_OPTIONS_INIT { .retries = 4, .timeout_seconds = 30, .max_wait_seconds = 300 }
#define RETRY_OPTIONS(options) \
	CLI_INT("retries", &(options)->retries, "N", 0, 20, \
		"try a failed request again up to N times (default 4)"), \
	CLI_INT("timeout", &(options)->timeout_seconds, "SECONDS", 1, 3600, \
		"give up a try that stalls for this long (default 30)"), \
	CLI_INT("max-wait", &(options)->max_wait_seconds, "SECONDS", 0, 86400, \
		"wait out rate limits for this long in all (default 300)")
/* clang-format on */

/* What the requests to one service share. Any thread may use it. */
struct retry_policy;

/* TESTPIPE_RETRY_MS sets the first wait, from which all that no server dictates follow. */
struct retry_policy *retry_policy_new(const struct retry_options *options);
void retry_policy_free(struct retry_policy *policy);

/* The tries of one request. */
struct retry {
	struct retry_policy *policy;
	/* A try that fails sets one of these, or it is the last. */
	bool transient;
	int64_t pause_ms; /* The server asked for this pause. */

	int64_t failures, pauses;
};

/* Given a try's result, waits and gives true if there is to be another. May add to err. */
bool retry_again(struct retry *retry, int rc, struct error *err);

/* Sets pause_ms from a Retry-After header, and tells whether there was one. */
bool retry_heed_retry_after(struct retry *retry, const struct headers *headers);

/* Sets pause_ms to last until a time in seconds since 1970, by the clock of the headers' server. */
void retry_pause_until(struct retry *retry, const struct headers *headers, int64_t seconds);

/* Sets pause_ms to a minute, doubled for each earlier pause: for a limit that names no time. */
void retry_pause_long(struct retry *retry);

#endif
