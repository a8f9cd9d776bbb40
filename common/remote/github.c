#include "remote/github.h"

#include <stdatomic.h>

#include "base/clock.h"
#include "base/env.h"
#include "remote/url.h"

#define PUBLIC_API "https://api.github.com"
#define API_VERSION "2022-11-28"
#define MAX_REDIRECTS 5
#define TOKEN_REMEDY "set GH_TOKEN or GITHUB_TOKEN, in a workflow to ${{ github.token }}"

struct github {
	struct http *http;
	struct retry_policy *policy;
	char *api;
	char *token;
	char *authorization;
	atomic_int_fast64_t requests;
};

/* One call, over all its tries. */
struct errand {
	struct github *github;
	const struct github_call *call;
	char *url, *body;
	const struct http_sink *sink;
	struct github_reply *reply;
	struct http_response response;
	struct retry retry;
};

struct github *github_new(const struct retry_options *options)
{
	static const struct retry_options defaults = RETRY_OPTIONS_INIT;
	struct github *github = xcalloc(1, sizeof(*github));

	options = options ? options : &defaults;
	github->http = http_new(options->timeout_seconds, NULL);
	github->policy = retry_policy_new(options);
	github->api = url_as_base(text_or(env_text("GITHUB_API_URL"), PUBLIC_API));
	github->token = http_credential("GH_TOKEN");
	if (!github->token)
		github->token = http_credential("GITHUB_TOKEN");
	if (github->token)
		github->authorization = xasprintf("Authorization: Bearer %s", github->token);
	return github;
}

void github_free(struct github *github)
{
	if (!github)
		return;
	http_free(github->http);
	retry_policy_free(github->policy);
	free(github->api);
	free(github->token);
	free(github->authorization);
	free(github);
}

const char *github_token(const struct github *github)
{
	return github->token;
}

int github_need_token(const struct github *github, struct error *err)
{
	return github->token ? 0 : error_set(err, "there is no token; " TOKEN_REMEDY);
}

int64_t github_requests(const struct github *github)
{
	return github->requests;
}

/* The length of the owner or name at text; "." and ".." have none. */
static size_t repo_part_len(const char *text)
{
	size_t len = 0;

	while (text[len] && (ascii_is_alnum(text[len]) || strchr("-_.", text[len])))
		len++;
	return strspn(text, ".") == len ? 0 : len;
}

bool github_is_repo(const char *text)
{
	size_t owner = text ? repo_part_len(text) : 0;
	size_t name = owner && text[owner] == '/' ? repo_part_len(text + owner + 1) : 0;

	return name && !text[owner + 1 + name];
}

bool github_is_refusal(const char *kind)
{
	return text_equals(kind, "no-token") || text_equals(kind, "no-permission") ||
	       text_equals(kind, "not-found");
}

int64_t github_time(const json_t *object, const char *key)
{
	int64_t seconds;

	return clock_parse(json_get_text(object, key), &seconds) ? seconds : 0;
}

static bool is_repeatable(const struct github_call *call)
{
	return call->repeatable || !call->method || text_equals(call->method, "GET");
}

/* Something went wrong that may pass, at a point where GitHub may or may not have acted. */
static void note_mishap(struct errand *errand, bool may_have_acted)
{
	errand->reply->uncertain |= may_have_acted;
	errand->retry.transient = !may_have_acted || is_repeatable(errand->call);
}

static bool heed_rate_limit(struct errand *errand, const char *message)
{
	const struct headers *headers = &errand->response.headers;
	long status = errand->response.status;
	int64_t reset;

	if (status != HTTP_FORBIDDEN && status != HTTP_TOO_MANY_REQUESTS)
		return false;
	if (retry_heed_retry_after(&errand->retry, headers))
		return true;
	if (text_equals(headers_get(headers, "x-ratelimit-remaining"), "0") &&
	    number_parse_int(headers_get(headers, "x-ratelimit-reset"), &reset))
		retry_pause_until(&errand->retry, headers, reset);
	else if (strcasestr(message, "secondary rate") || strcasestr(message, "abuse"))
		retry_pause_long(&errand->retry);
	else
		errand->retry.transient = status == HTTP_TOO_MANY_REQUESTS;
	return errand->retry.pause_ms || errand->retry.transient;
}

static void add_remedy(struct buf *out, const struct errand *errand)
{
	const char *permission = errand->call->permission;

	if (!errand->github->token)
		buf_puts(out, "; " TOKEN_REMEDY);
	else if (errand->response.status == HTTP_UNAUTHORIZED)
		buf_puts(out, "; the token in GH_TOKEN or GITHUB_TOKEN is wrong or has expired");
	else if (permission && errand->response.status == HTTP_NOT_FOUND)
		buf_printf(out, "; check that it exists, and that the token has '%s' there",
			   permission);
	else if (permission)
		buf_printf(out, "; the token needs '%s' under the workflow's permissions",
			   permission);
}

static const char *denial_kind(long status)
{
	switch (status) {
	case HTTP_UNAUTHORIZED:
		return "bad-token";
	case HTTP_FORBIDDEN:
		return "no-permission";
	case HTTP_NOT_FOUND:
		return "not-found";
	default:
		return NULL;
	}
}

static int judge_api_refusal(struct errand *errand, struct error *err)
{
	const struct http_response *response = &errand->response;
	json_t *json = json_loadb(buf_text(&response->body), response->body.len, 0, NULL);
	const char *message = text_or(json_get_text(json, "message"), "");
	struct buf text = BUF_INIT;

	buf_printf(&text, "GitHub answered %ld", response->status);
	if (*message) {
		buf_puts(&text, " (");
		http_add_server_text(&text, message, errand->github->token);
		buf_putc(&text, ')');
	}
	if (heed_rate_limit(errand, message)) {
		errand->reply->kind = "rate-limited";
		buf_printf(&text, ": a rate limit%s",
			   errand->github->token ? "" : ", which GH_TOKEN would raise");
	} else if (denial_kind(response->status)) {
		errand->reply->kind = denial_kind(response->status);
		add_remedy(&text, errand);
	} else if (http_is_transient(response->status)) {
		note_mishap(errand, true);
		if (errand->retry.transient)
			retry_heed_retry_after(&errand->retry, &response->headers);
	}
	error_format(err, "%s", text.data);
	buf_release(&text);
	json_decref(json);
	return -1;
}

/* Storage refuses an address that has expired, and the next try has a new one. */
static int judge_storage_refusal(struct errand *errand, const char *url, struct error *err)
{
	char *host = url_host(url);

	errand->retry.transient = true;
	retry_heed_retry_after(&errand->retry, &errand->response.headers);
	error_format(err, "the storage at %s answered %ld", host, errand->response.status);
	free(host);
	return -1;
}

static int send_to(struct errand *errand, const char *url, bool is_api, struct error *err)
{
	struct github *github = errand->github;
	const char *headers[4];
	struct http_request request = { .method = errand->call->method,
					.url = url,
					.headers.items = headers,
					.body = errand->body,
					.sink = errand->sink,
					.compressed = !errand->sink };
	size_t *count = &request.headers.count;

	if (is_api) {
		headers[(*count)++] = "Accept: application/vnd.github+json";
		headers[(*count)++] = "X-GitHub-Api-Version: " API_VERSION;
		if (errand->body)
			headers[(*count)++] = "Content-Type: application/json";
		if (github->authorization)
			headers[(*count)++] = github->authorization;
		github->requests++;
	}
	if (http_send(github->http, &request, &errand->response, err) < 0) {
		if (errand->response.transient)
			note_mishap(errand, errand->response.sent);
		return -1;
	}
	errand->reply->status = errand->response.status;
	if (http_is_success(errand->response.status) || errand->response.location.len)
		return 0;
	return is_api ? judge_api_refusal(errand, err) : judge_storage_refusal(errand, url, err);
}

/* Redirects are followed here, not by libcurl, so that one rule says who gets the token. */
static int send_and_follow(struct errand *errand, struct error *err)
{
	const struct buf *location = &errand->response.location;
	struct buf url = BUF_INIT;
	bool is_api = true;
	int rc;

	buf_puts(&url, errand->url);
	for (int hops = 0; (rc = send_to(errand, url.data, is_api, err)) == 0 && location->len;) {
		is_api = is_api && url_same_origin(location->data, errand->github->api);
		if (++hops > MAX_REDIRECTS)
			rc = error_set(err, "GitHub redirected more than %d times", MAX_REDIRECTS);
		else if (!is_api && !errand->sink)
			rc = error_set(err, "GitHub redirected away from GITHUB_API_URL");
		else if (url_is_https(url.data) && !url_is_https(location->data))
			rc = error_set(err, "GitHub redirected from https to an insecure address");
		if (rc < 0)
			break;
		buf_set(&url, location->data);
	}
	buf_release(&url);
	return rc;
}

static int try_once(struct errand *errand, struct error *err)
{
	const struct buf *body = &errand->response.body;

	errand->reply->status = 0;
	errand->reply->kind = GITHUB_FAILED;
	if (send_and_follow(errand, err) < 0)
		return -1;
	if (errand->sink || (!body->len && errand->call->method))
		return 0;
	errand->reply->json = json_loadb(buf_text(body), body->len, JSON_ALLOW_NUL, NULL);
	if (errand->reply->json)
		return 0;
	note_mishap(errand, true);
	return error_set(err, "GitHub's reply is not JSON; check GITHUB_API_URL and any proxy");
}

static int run_errand(struct errand *errand, struct error *err)
{
	const struct github_call *call = errand->call;
	int rc;

	*errand->reply = (struct github_reply){ .kind = GITHUB_FAILED };
	if (!url_is_web(errand->github->api))
		return error_set(err, "GITHUB_API_URL must start with https:// or http://");
	if (call->url && !url_same_origin(call->url, errand->github->api))
		return error_set(err, "GitHub's next page lies outside GITHUB_API_URL");
	errand->url =
		call->url ? xstrdup(call->url) : xasprintf("%s%s", errand->github->api, call->path);
	errand->body = call->body ? json_dumps(call->body, JSON_COMPACT) : NULL;
	errand->retry.policy = errand->github->policy;
	do
		rc = try_once(errand, err);
	while (retry_again(&errand->retry, rc, err));
	if (rc == 0 && call->next)
		headers_add_next_link(&errand->response.headers, call->next);
	http_response_release(&errand->response);
	free(errand->body);
	free(errand->url);
	return rc;
}

int github_request(struct github *github, const struct github_call *call,
		   struct github_reply *reply, struct error *err)
{
	return run_errand(&(struct errand){ .github = github, .call = call, .reply = reply }, err);
}

int github_download(struct github *github, const struct github_call *call,
		    const struct http_sink *sink, struct github_reply *reply, struct error *err)
{
	struct errand errand = { .github = github, .call = call, .sink = sink, .reply = reply };

	return run_errand(&errand, err);
}
