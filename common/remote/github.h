/*
 * GitHub's REST API, with retries, rate limits and paging. The token comes from GH_TOKEN or
 * GITHUB_TOKEN, and goes to the origin of GITHUB_API_URL alone. Any thread may make requests.
 */
#ifndef REMOTE_GITHUB_H
#define REMOTE_GITHUB_H

#include "parse/json_load.h"
#include "remote/retry.h"

#define GITHUB_PAGE_SIZE "100"
#define GITHUB_MAX_PAGES 500
#define GITHUB_MAX_ITEMS 50000

/* The account of a workflow's own token. */
#define GITHUB_ACTIONS_BOT "github-actions[bot]"

/* The kind of a failure that has no more telling one. */
#define GITHUB_FAILED "request-failed"

struct github;

/* options may be NULL for the defaults. */
struct github *github_new(const struct retry_options *options);
void github_free(struct github *github);

/* NULL if there is none. */
const char *github_token(const struct github *github);

/* Fails without one, and gives the remedy. */
int github_need_token(const struct github *github, struct error *err);

/* The requests sent to the API so far, each of which counts against its rate limit. */
int64_t github_requests(const struct github *github);

/* Is it OWNER/NAME, and so safe in a path? text may be NULL. */
bool github_is_repo(const char *text);

/* Is a failure of this kind for want of a token or a permission, as in a fork's pull request? */
bool github_is_refusal(const char *kind);

/* A member that holds a time, in seconds since 1970; 0 if there is none. */
int64_t github_time(const json_t *object, const char *key);

struct github_call {
	const char *method; /* NULL is GET. */
	const char *path;   /* From "/" on, encoded, with any query. */
	const json_t *body; /* May be NULL. */
	/*
	 * Doing it twice does no harm, as with every GET. Any other call is sent again only if
	 * GitHub cannot have acted on it: after a rate limit, or when no connection was made.
	 */
	bool repeatable;
	const char *permission; /* Such as "actions: read", for the remedy; may be NULL. */
	/* For paging; both may be NULL. */
	const char *url;  /* In place of path; it must be of the API's origin. */
	struct buf *next; /* The next page's URL is added here. */
};

struct github_reply {
	long status;  /* Of the last try; 0 if no reply came. */
	json_t *json; /* After success; NULL for an empty body. The caller calls json_decref(). */
	/* After a failure: */
	bool uncertain;	  /* GitHub may have acted on the call all the same. */
	bool runaway;	  /* A listing made up items without end, so none is to be trusted. */
	const char *kind; /* bad-token, no-permission, not-found, rate-limited or request-failed. */
};

/* Returns 0 for a 2xx. Otherwise err has the cause and the remedy; the caller names the thing. */
int github_request(struct github *github, const struct github_call *call,
		   struct github_reply *reply, struct error *err);

struct github_listing {
	const char *member; /* The array's name in each page; NULL if a page is a bare array. */
	/* Receives each item once, by its id. It is valid until the call returns. */
	void (*take)(const json_t *item, void *context);
	/* May be NULL. Asked after each page: will that do? With it, total_count need not be met.
	 */
	bool (*enough)(void *context);
	void *context;
};

/*
 * Reads every page of a GET whose path should ask for per_page=GITHUB_PAGE_SIZE; reply holds no
 * JSON. Two more kinds of failure are short-listing, fewer items than total_count even on another
 * reading, and endless-listing. Earlier items stay delivered.
 */
int github_list(struct github *github, const struct github_call *call,
		const struct github_listing *listing, struct github_reply *reply,
		struct error *err);

/*
 * Streams what a GET redirects to into sink, which is opened afresh for each try. The redirect is
 * asked for anew each time, as it soon expires.
 */
int github_download(struct github *github, const struct github_call *call,
		    const struct http_sink *sink, struct github_reply *reply, struct error *err);

#endif
