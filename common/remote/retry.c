#include "remote/retry.h"

#include <curl/curl.h>
#include <inttypes.h>
#include <pthread.h>
#include <time.h>

#include "base/clock.h"
#include "base/diag.h"
#include "base/env.h"
#include "base/hash.h"

#define FIRST_WAIT_MS 500
/* In first waits: 20 seconds and a minute. */
#define LONGEST_BACKOFF 40
#define LONG_PAUSE 120
#define MAX_PAUSES 10
#define YEAR_SECONDS ((int64_t)366 * 24 * 60 * 60)
/* When so many requests in a row have used up their retries, the service is down. */
#define OUTAGE_REQUESTS 32

struct retry_policy {
	struct retry_options options;
	int64_t first_wait_ms;
	pthread_mutex_t lock;
	int64_t paused_until_ms;
	int64_t paused_ms; /* By the clock: threads that wait side by side count once. */
	int64_t lost_in_a_row;
	uint64_t draws;
};

struct retry_policy *retry_policy_new(const struct retry_options *options)
{
	struct retry_policy *policy = xcalloc(1, sizeof(*policy));
	int64_t chosen_ms = MIN(env_number("TESTPIPE_RETRY_MS"), YEAR_SECONDS);

	policy->options = *options;
	policy->first_wait_ms = chosen_ms ? chosen_ms : FIRST_WAIT_MS;
	pthread_mutex_init(&policy->lock, NULL);
	return policy;
}

void retry_policy_free(struct retry_policy *policy)
{
	if (!policy)
		return;
	pthread_mutex_destroy(&policy->lock);
	free(policy);
}

/* Both planners hold the lock, and give the wait or -1. */
static int64_t plan_backoff(struct retry *retry, struct error *err)
{
	struct retry_policy *policy = retry->policy;
	int64_t most_ms =
		policy->first_wait_ms * MIN((int64_t)1 << retry->failures, LONGEST_BACKOFF);
	uint64_t jitter = hash_secret(&policy->draws, sizeof(policy->draws));

	policy->draws++;
	if (++retry->failures <= policy->options.retries && policy->lost_in_a_row < OUTAGE_REQUESTS)
		return most_ms - (int64_t)(jitter % (uint64_t)(most_ms / 2 + 1));
	policy->lost_in_a_row++;
	return error_set(err, "%s; gave up after %" PRId64 " %s, so try again later%s",
			 err->message, retry->failures, retry->failures == 1 ? "try" : "tries",
			 retry->failures > policy->options.retries ? " or raise --retries" : "");
}

static int64_t plan_pause(struct retry *retry, struct error *err)
{
	struct retry_policy *policy = retry->policy;
	int64_t now_ms = clock_monotonic_ms();
	int64_t added_ms = now_ms + retry->pause_ms - MAX(now_ms, policy->paused_until_ms);
	int64_t seconds = (retry->pause_ms + 999) / 1000;

	if (++retry->pauses > MAX_PAUSES)
		return error_set(err, "%s; gave up after waiting %d times, so try again later",
				 err->message, MAX_PAUSES);
	/* In whole seconds, so that a thread that comes a moment later may join the same pause. */
	if (!policy->options.max_wait_seconds ||
	    (policy->paused_ms + added_ms) / 1000 > policy->options.max_wait_seconds)
		return error_set(err,
				 "%s; a wait of %" PRId64 " s would go past --max-wait %" PRId64
				 ", so raise that or try later",
				 err->message, seconds, policy->options.max_wait_seconds);
	if (now_ms >= policy->paused_until_ms)
		diag_print(NULL, "%s; waiting %" PRId64 " s", err->message, seconds);
	if (added_ms > 0) {
		policy->paused_ms += added_ms;
		policy->paused_until_ms = now_ms + retry->pause_ms;
	}
	return retry->pause_ms;
}

bool retry_again(struct retry *retry, int rc, struct error *err)
{
	struct retry_policy *policy = retry->policy;
	int64_t wait_ms = -1;

	pthread_mutex_lock(&policy->lock);
	if (rc == 0)
		policy->lost_in_a_row = 0;
	else if (retry->pause_ms)
		wait_ms = plan_pause(retry, err);
	else if (retry->transient)
		wait_ms = plan_backoff(retry, err);
	pthread_mutex_unlock(&policy->lock);
	retry->transient = false;
	retry->pause_ms = 0;
	clock_sleep_ms(MAX(wait_ms, 0));
	return wait_ms >= 0;
}

/* A server that asks for no wait at all is not to be hammered. */
static void pause_for(struct retry *retry, int64_t seconds)
{
	retry->pause_ms =
		seconds > 0 ? MIN(seconds, YEAR_SECONDS) * 1000 : retry->policy->first_wait_ms;
}

void retry_pause_until(struct retry *retry, const struct headers *headers, int64_t seconds)
{
	int64_t now = curl_getdate(text_or(headers_get(headers, "date"), ""), NULL);

	pause_for(retry, MAX(seconds, 0) - (now > 0 ? now : time(NULL)));
}

bool retry_heed_retry_after(struct retry *retry, const struct headers *headers)
{
	const char *value = text_or(headers_get(headers, "retry-after"), "");
	int64_t seconds;

	if (number_parse_int(value, &seconds))
		pause_for(retry, seconds);
	else if ((seconds = curl_getdate(value, NULL)) > 0)
		retry_pause_until(retry, headers, seconds);
	return retry->pause_ms != 0;
}

void retry_pause_long(struct retry *retry)
{
	retry->pause_ms = retry->policy->first_wait_ms * LONG_PAUSE * ((int64_t)1 << retry->pauses);
}
