/* One HTTP exchange at a time, through libcurl. remote/retry.h decides about the next. */
#ifndef REMOTE_HTTP_H
#define REMOTE_HTTP_H

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"
#include "base/text.h"
#include "remote/headers.h"

/* Of a body that is kept in memory. */
#define HTTP_MAX_REPLY_BYTES ((size_t)32 * 1024 * 1024)
/* An exchange that averages less than this for the length of the timeout has stalled. */
#define HTTP_MIN_BYTES_PER_SECOND 1024

enum http_status {
	HTTP_UNAUTHORIZED = 401,
	HTTP_FORBIDDEN = 403,
	HTTP_NOT_FOUND = 404,
	HTTP_REQUEST_TIMEOUT = 408,
	HTTP_GONE = 410,
	HTTP_UNPROCESSABLE = 422,
	HTTP_TOO_MANY_REQUESTS = 429,
	HTTP_SERVER_ERROR = 500,
	HTTP_NOT_IMPLEMENTED = 501,
};

/* All zeros is empty, and a response may be used again. */
struct http_response {
	long status; /* 0 if none came. */
	struct headers headers;
	struct buf body;     /* Unless a sink took it. */
	struct buf location; /* Of a 3xx reply, as a whole URL. */
	/* After a failure: */
	bool transient; /* Another try may well succeed. */
	bool sent;	/* The server may have acted on the request. */
};

/* Takes the body of a 2xx reply. Each function returns 0, or fills err and returns -1. */
struct http_sink {
	/* A failure of these two is final. */
	int (*open)(const struct http_response *response, const char *url, void *context,
		    struct error *err);
	int (*write)(const char *data, size_t len, void *context, struct error *err);
	/* Judges the whole body. One that it refuses may have been damaged on the way. */
	int (*check)(void *context, struct error *err);
	void *context;
};

/* A file that is sent from its start on every try. */
struct http_upload {
	int fd;
	int64_t bytes;
};

/* Only url is needed. */
struct http_request {
	const char *method;
	const char *url;
	struct texts headers; /* Each "Name: value". */
	const char *body;
	const struct http_upload *upload;
	const struct http_sink *sink;
	bool compressed; /* The body may travel compressed. Not for bytes that must stay as stored.
			  */
};

/* Keeps connections open between requests. Any thread may use it. */
struct http;

/* Proxies come from the environment, as does the CA bundle if ca_file is NULL. */
struct http *http_new(int64_t timeout_seconds, const char *ca_file);
void http_free(struct http *http);

/*
 * Returns 0 if a whole reply came, whatever its status; redirects are not followed. Otherwise err
 * names the host and the cause, and never the rest of the URL.
 */
int http_send(struct http *http, const struct http_request *request, struct http_response *response,
	      struct error *err);

void http_response_release(struct http_response *response);

static inline bool http_is_success(long status)
{
	return status / 100 == 2;
}

/* Does the status tell of trouble that passes? */
bool http_is_transient(long status);

/* Adds a server's words, cut short, and with secret (may be NULL) masked should they echo it. */
void http_add_server_text(struct buf *out, const char *text, const char *secret);

/* A credential from the environment, less the newline that a paste leaves; or NULL. Free it. */
char *http_credential(const char *variable);

#endif
