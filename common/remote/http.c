#include "remote/http.h"

#include <curl/curl.h>
#include <inttypes.h>
#include <limits.h>
#include <pthread.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/env.h"
#include "base/fs.h"
#include "base/version.h"
#include "remote/url.h"

#define MAX_HEADER_BYTES ((size_t)256 * 1024)
#define MAX_SERVER_TEXT_BYTES 300
/* Anything shorter is a placeholder, and masking it would only garble ordinary words. */
#define MIN_SECRET_BYTES 6
#define RECEIVE_BYTES (256L * 1024)
/* From the program's folder. */
#define SHIPPED_CA_FILE "/../share/testpipe/ca-certificates.crt"

struct http {
	int64_t timeout_seconds;
	const char *ca_file;
	pthread_mutex_t lock;
	VECTOR(CURL *) idle; /* Each holds its connections. */
};

struct exchange {
	const struct http *http;
	const struct http_request *request;
	struct http_response *response;
	struct error *err;
	CURL *curl;
	size_t header_bytes;
	int64_t uploaded;
	int64_t mark_ms, mark_bytes; /* When it last showed enough life. */
	bool sink_open, stalled;
	bool refused; /* By us; err says why. */
	char cause[CURL_ERROR_SIZE];
};

/* The copy that the static release carries for images that have no certificates; or NULL. */
static const char *shipped_ca_file(void)
{
	static char path[PATH_MAX + sizeof(SHIPPED_CA_FILE)];
	char *self = os_own_program();

	if (self)
		snprintf(path, sizeof(path), "%.*s" SHIPPED_CA_FILE,
			 (int)(strrchr(self, '/') - self), self);
	free(self);
	return fs_is_file(path) ? path : NULL;
}

/* libcurl reads neither variable, and a static build knows no path of the machine that runs it. */
static const char *find_ca_file(void)
{
	static const char *const usual[] = {
		"/etc/ssl/certs/ca-certificates.crt",
		"/etc/pki/tls/certs/ca-bundle.crt",
		"/etc/ssl/ca-bundle.pem",
		"/etc/ssl/cert.pem",
	};
	const char *chosen = text_or(env_text("SSL_CERT_FILE"), env_text("CURL_CA_BUNDLE"));

	for (size_t i = 0; !chosen && i < ARRAY_LEN(usual); i++)
		if (fs_is_file(usual[i]))
			chosen = usual[i];
	return chosen ? chosen : shipped_ca_file();
}

struct http *http_new(int64_t timeout_seconds, const char *ca_file)
{
	struct http *http = xcalloc(1, sizeof(*http));

	curl_global_init(CURL_GLOBAL_DEFAULT);
	http->timeout_seconds = timeout_seconds;
	http->ca_file = ca_file ? ca_file : find_ca_file();
	pthread_mutex_init(&http->lock, NULL);
	return http;
}

void http_free(struct http *http)
{
	if (!http)
		return;
	for (size_t i = 0; i < http->idle.count; i++)
		curl_easy_cleanup(http->idle.items[i]);
	free(http->idle.items);
	pthread_mutex_destroy(&http->lock);
	free(http);
	curl_global_cleanup();
}

static CURL *borrow_handle(struct http *http)
{
	CURL *curl;

	pthread_mutex_lock(&http->lock);
	curl = http->idle.count ? http->idle.items[--http->idle.count] : curl_easy_init();
	pthread_mutex_unlock(&http->lock);
	if (!curl)
		out_of_memory();
	return curl;
}

static void return_handle(struct http *http, CURL *curl)
{
	curl_easy_reset(curl);
	pthread_mutex_lock(&http->lock);
	*VECTOR_PUSH(http->idle) = curl;
	pthread_mutex_unlock(&http->lock);
}

static size_t take_header(char *line, size_t size, size_t count, void *context)
{
	struct exchange *exchange = context;

	exchange->header_bytes += size * count;
	if (exchange->header_bytes > MAX_HEADER_BYTES) {
		error_format(exchange->err, "the reply's headers are over %zu KiB",
			     MAX_HEADER_BYTES >> 10);
		exchange->refused = true;
		return 0;
	}
	headers_add_line(&exchange->response->headers, line, size * count);
	return size * count;
}

static int deliver(struct exchange *exchange, const char *data, size_t len)
{
	const struct http_sink *sink = exchange->request->sink;
	struct http_response *response = exchange->response;

	curl_easy_getinfo(exchange->curl, CURLINFO_RESPONSE_CODE, &response->status);
	if (!sink || !http_is_success(response->status)) {
		if (response->body.len + len > HTTP_MAX_REPLY_BYTES)
			return error_set(exchange->err, "the reply is over %zu MiB",
					 HTTP_MAX_REPLY_BYTES >> 20);
		buf_add(&response->body, data, len);
		return 0;
	}
	if (!exchange->sink_open &&
	    sink->open(response, exchange->request->url, sink->context, exchange->err) < 0)
		return -1;
	exchange->sink_open = true;
	return sink->write(data, len, sink->context, exchange->err);
}

static size_t take_body(char *data, size_t size, size_t count, void *context)
{
	struct exchange *exchange = context;

	exchange->refused = deliver(exchange, data, size * count) < 0;
	return exchange->refused ? 0 : size * count;
}

static size_t give_upload(char *data, size_t size, size_t count, void *context)
{
	struct exchange *exchange = context;
	ssize_t got = pread(exchange->request->upload->fd, data, size * count, exchange->uploaded);

	if (got < 0)
		return CURL_READFUNC_ABORT;
	exchange->uploaded += got;
	return (size_t)got;
}

/* libcurl starts again by itself when a kept connection turns out to be closed. */
static int seek_upload(void *context, curl_off_t offset, int whence)
{
	struct exchange *exchange = context;

	exchange->uploaded = offset;
	return whence == SEEK_SET ? CURL_SEEKFUNC_OK : CURL_SEEKFUNC_CANTSEEK;
}

/* Asking for a least speed, not for any byte, also ends a reply that drips for ever. */
static int watch_speed(void *context, curl_off_t to_get, curl_off_t got, curl_off_t to_put,
		       curl_off_t put)
{
	struct exchange *exchange = context;
	int64_t seconds = exchange->http->timeout_seconds;
	int64_t now_ms = clock_monotonic_ms();

	(void)to_get;
	(void)to_put;
	if (got + put - exchange->mark_bytes >= seconds * HTTP_MIN_BYTES_PER_SECOND) {
		exchange->mark_bytes = got + put;
		exchange->mark_ms = now_ms;
	}
	exchange->stalled = now_ms - exchange->mark_ms >= seconds * 1000;
	return exchange->stalled;
}

static void set_transport(struct exchange *exchange)
{
	CURL *curl = exchange->curl;

	curl_easy_setopt(curl, CURLOPT_USERAGENT, "testpipe/" TESTPIPE_VERSION);
	curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
	curl_easy_setopt(curl, CURLOPT_BUFFERSIZE, RECEIVE_BYTES);
	curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, exchange->cause);
	if (exchange->http->ca_file)
		curl_easy_setopt(curl, CURLOPT_CAINFO, exchange->http->ca_file);
	if (env_text("SSL_CERT_DIR"))
		curl_easy_setopt(curl, CURLOPT_CAPATH, env_text("SSL_CERT_DIR"));
	curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, take_header);
	curl_easy_setopt(curl, CURLOPT_HEADERDATA, exchange);
	curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, take_body);
	curl_easy_setopt(curl, CURLOPT_WRITEDATA, exchange);
	curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, watch_speed);
	curl_easy_setopt(curl, CURLOPT_XFERINFODATA, exchange);
	curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
}

static void set_request(struct exchange *exchange)
{
	const struct http_request *request = exchange->request;
	CURL *curl = exchange->curl;

	curl_easy_setopt(curl, CURLOPT_URL, request->url);
	curl_easy_setopt(curl, CURLOPT_PATH_AS_IS, 1L);
	curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, request->method);
	if (request->compressed)
		curl_easy_setopt(curl, CURLOPT_ACCEPT_ENCODING, "");
	if (request->body) {
		curl_easy_setopt(curl, CURLOPT_POSTFIELDS, request->body);
		/* On a kept connection that dies, libcurl would send it again unasked. */
		curl_easy_setopt(curl, CURLOPT_FRESH_CONNECT, 1L);
	}
	if (request->upload) {
		curl_easy_setopt(curl, CURLOPT_UPLOAD, 1L);
		curl_easy_setopt(curl, CURLOPT_INFILESIZE_LARGE,
				 (curl_off_t)request->upload->bytes);
		curl_easy_setopt(curl, CURLOPT_READFUNCTION, give_upload);
		curl_easy_setopt(curl, CURLOPT_READDATA, exchange);
		curl_easy_setopt(curl, CURLOPT_SEEKFUNCTION, seek_upload);
		curl_easy_setopt(curl, CURLOPT_SEEKDATA, exchange);
	}
}

static int explain_failure(struct exchange *exchange, CURLcode code)
{
	bool distrusted =
		code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_SSL_CACERT_BADFILE;
	long request_bytes = 0;
	char *host;

	curl_easy_getinfo(exchange->curl, CURLINFO_REQUEST_SIZE, &request_bytes);
	exchange->response->sent = request_bytes > 0;
	exchange->response->transient =
		!exchange->refused && !distrusted && code != CURLE_URL_MALFORMAT;
	if (exchange->refused)
		return -1;
	host = url_host(exchange->request->url);
	if (exchange->stalled)
		error_format(exchange->err, "%s stalled and timed out after %" PRId64 " s", host,
			     exchange->http->timeout_seconds);
	else
		error_format(exchange->err, "%s: %s%s", host,
			     text_or(exchange->cause, curl_easy_strerror(code)),
			     distrusted ? "; set SSL_CERT_FILE to a bundle that holds its CA" : "");
	free(host);
	return -1;
}

static int perform(struct exchange *exchange)
{
	const struct http_sink *sink = exchange->request->sink;
	struct http_response *response = exchange->response;
	CURLcode code = curl_easy_perform(exchange->curl);
	char *location = NULL;

	if (code != CURLE_OK) {
		response->status = 0;
		return explain_failure(exchange, code);
	}
	response->sent = true;
	curl_easy_getinfo(exchange->curl, CURLINFO_RESPONSE_CODE, &response->status);
	/* From 8.17, libcurl also gives the Location of a 201, which says what was made. */
	if (response->status / 100 == 3)
		curl_easy_getinfo(exchange->curl, CURLINFO_REDIRECT_URL, &location);
	buf_puts(&response->location, location);
	/* An empty body has yet to open the sink. */
	if (deliver(exchange, "", 0) < 0)
		return -1;
	response->transient = exchange->sink_open && sink->check(sink->context, exchange->err) < 0;
	return response->transient ? -1 : 0;
}

static int check_request(const struct http_request *request, struct error *err)
{
	if (!url_is_web(request->url))
		return error_set(err, "the address starts with neither https:// nor http://");
	for (size_t i = 0; i < request->headers.count; i++) {
		const char *header = request->headers.items[i];

		if (strpbrk(header, "\r\n"))
			return error_set(err, "the value for the %.*s header holds a line break",
					 (int)strcspn(header, ":"), header);
	}
	return 0;
}

int http_send(struct http *http, const struct http_request *request, struct http_response *response,
	      struct error *err)
{
	struct exchange exchange = { .http = http,
				     .request = request,
				     .response = response,
				     .err = err,
				     .mark_ms = clock_monotonic_ms() };
	struct curl_slist *headers = NULL;
	int rc;

	http_response_release(response);
	if (check_request(request, err) < 0)
		return -1;
	for (size_t i = 0; i < request->headers.count; i++) {
		headers = curl_slist_append(headers, request->headers.items[i]);
		if (!headers)
			out_of_memory();
	}
	exchange.curl = borrow_handle(http);
	set_transport(&exchange);
	set_request(&exchange);
	curl_easy_setopt(exchange.curl, CURLOPT_HTTPHEADER, headers);
	rc = perform(&exchange);
	return_handle(http, exchange.curl);
	curl_slist_free_all(headers);
	return rc;
}

void http_response_release(struct http_response *response)
{
	buf_release(&response->headers.lines);
	buf_release(&response->body);
	buf_release(&response->location);
	*response = (struct http_response){ 0 };
}

bool http_is_transient(long status)
{
	return status == HTTP_REQUEST_TIMEOUT || status == HTTP_TOO_MANY_REQUESTS ||
	       (status >= HTTP_SERVER_ERROR && status != HTTP_NOT_IMPLEMENTED);
}

void http_add_server_text(struct buf *out, const char *text, const char *secret)
{
	struct buf masked = BUF_INIT;
	bool hide = secret && strlen(secret) >= MIN_SECRET_BYTES;

	for (const char *at; hide && (at = strstr(text, secret)); text = at + strlen(secret))
		buf_printf(&masked, "%.*s***", (int)(at - text), text);
	buf_puts(&masked, text);
	text_shorten(&masked, MAX_SERVER_TEXT_BYTES);
	buf_puts(out, masked.data);
	buf_release(&masked);
}

char *http_credential(const char *variable)
{
	struct buf value = BUF_INIT;

	buf_puts(&value, env_text(variable));
	text_trim(&value);
	if (value.len)
		return buf_detach(&value);
	buf_release(&value);
	return NULL;
}
