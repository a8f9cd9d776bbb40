/*
 * The path and query are signed exactly as they are written, so they are built here in the
 * canonical form: every byte encoded one way, and parameters in order.
 */
#include "remote/s3/s3.h"

#include <pthread.h>
#include <time.h>

#include "base/env.h"
#include "base/table.h"
#include "remote/digest.h"
#include "remote/s3/signature.h"
#include "remote/url.h"

#define EMPTY_SHA256 "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"

struct s3 {
	struct http *http;
	struct retry_policy *policy;
	struct s3_address address;
	struct s3_keys keys; /* With no id, requests are anonymous. */
	pthread_mutex_t region_lock;
	char *region;
};

/* One request, over all its tries. */
struct errand {
	struct s3 *s3;
	const char *key;
	const char *query; /* NULL unless it asks for a listing. */
	const struct http_sink *sink;
	const struct http_upload *upload;
	const char *sha256;
	struct texts headers;
	const char *permission;

	char *region;
	bool region_corrected;
	struct http_response response;
	struct s3_reply reply;
	struct retry retry;
};

struct s3 *s3_new(const char *url, const struct retry_options *options)
{
	struct s3 *s3 = xcalloc(1, sizeof(*s3));

	s3->http = http_new(options->timeout_seconds, env_text("AWS_CA_BUNDLE"));
	s3->policy = retry_policy_new(options);
	s3_address_init(&s3->address, url);
	s3->keys.id = http_credential("AWS_ACCESS_KEY_ID");
	s3->keys.secret = http_credential("AWS_SECRET_ACCESS_KEY");
	s3->keys.session_token = http_credential("AWS_SESSION_TOKEN");
	s3->region = xstrdup(s3->address.region);
	pthread_mutex_init(&s3->region_lock, NULL);
	return s3;
}

void s3_free(struct s3 *s3)
{
	if (!s3)
		return;
	http_free(s3->http);
	retry_policy_free(s3->policy);
	pthread_mutex_destroy(&s3->region_lock);
	s3_address_release(&s3->address);
	free(s3->keys.id);
	free(s3->keys.secret);
	free(s3->keys.session_token);
	free(s3->region);
	free(s3);
}

const char *s3_bucket(const struct s3 *s3)
{
	return s3->address.bucket;
}

static int check_settings(const struct s3 *s3, struct error *err)
{
	if (!s3->keys.id != !s3->keys.secret)
		return error_set(err, "set both AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or "
				      "neither for a public bucket");
	return s3_address_check(&s3->address, err);
}

static char *make_url(const struct errand *errand)
{
	struct buf url = BUF_INIT;

	s3_address_add_url(&url, &errand->s3->address, errand->region, errand->key);
	if (errand->query)
		buf_printf(&url, "?%s", errand->query);
	return buf_detach(&url);
}

static int send_once(struct errand *errand, struct error *err)
{
	const struct s3 *s3 = errand->s3;
	char *url = make_url(errand);
	struct http_request request = { .url = url,
					.headers = errand->headers,
					.upload = errand->upload,
					.sink = errand->sink };
	struct s3_signing signing = { .keys = &s3->keys,
				      .region = errand->region,
				      .seconds = time(NULL),
				      .method = errand->upload ? "PUT" : "GET",
				      .url = url,
				      .payload_sha256 = text_or(errand->sha256, EMPTY_SHA256),
				      .headers = errand->headers };
	struct s3_headers headers = { 0 };
	int rc = 0;

	if (s3->keys.id) {
		rc = s3_sign(&headers, &signing, err);
		request.headers = (struct texts){ (const char *const *)headers.lines.items,
						  headers.lines.count };
	}
	if (rc == 0)
		rc = http_send(s3->http, &request, &errand->response, err);
	s3_headers_release(&headers);
	free(url);
	return rc;
}

/* A refusal names the bucket's region if we asked in another. Later requests start from there. */
static bool correct_region(struct errand *errand)
{
	const char *named = headers_get(&errand->response.headers, "x-amz-bucket-region");
	struct s3 *s3 = errand->s3;

	if (http_is_success(errand->response.status) || errand->region_corrected ||
	    !s3_is_region(named) || text_equals(named, errand->region))
		return false;
	errand->region_corrected = true;
	free(errand->region);
	errand->region = xstrdup(named);
	pthread_mutex_lock(&s3->region_lock);
	free(s3->region);
	s3->region = xstrdup(named);
	pthread_mutex_unlock(&s3->region_lock);
	return true;
}

/* These come with a status that would otherwise be final. */
static bool is_transient_code(const char *code)
{
	static const char *const codes[] = {
		"RequestTimeout",   "BadDigest",
		"IncompleteBody",   "XAmzContentSHA256Mismatch",
		"OperationAborted", "ConditionalRequestConflict",
	};

	return texts_contain((struct texts){ codes, ARRAY_LEN(codes) }, text_or(code, ""));
}

static void add_remedy(struct buf *out, const struct errand *errand)
{
	static const struct {
		const char *code, *remedy;
	} remedies[] = {
		{ "InvalidAccessKeyId", "check AWS_ACCESS_KEY_ID" },
		{ "SignatureDoesNotMatch", "check AWS_SECRET_ACCESS_KEY" },
		{ "InvalidToken", "check AWS_SESSION_TOKEN" },
		{ "ExpiredToken", "renew the keys and AWS_SESSION_TOKEN" },
		{ "PermanentRedirect", "set AWS_REGION to the bucket's region" },
		{ "AuthorizationHeaderMalformed", "set AWS_REGION to the bucket's region" },
		{ "TemporaryRedirect", "a new bucket takes a while to answer, so try later" },
		{ "RequestTimeTooSkewed", "set this machine's clock" },
		{ "NoSuchBucket", "check the bucket's name and AWS_ENDPOINT_URL" },
	};

	for (size_t i = 0; i < ARRAY_LEN(remedies); i++) {
		if (text_equals(errand->reply.code, remedies[i].code)) {
			buf_printf(out, "; %s", remedies[i].remedy);
			return;
		}
	}
	if (errand->response.status != HTTP_FORBIDDEN)
		return;
	if (errand->s3->keys.id)
		buf_printf(out, "; the keys need %s", errand->permission);
	else
		buf_puts(out, "; set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, which a fork's "
			      "pull request does not get");
}

/* The rest of the body may echo the signed request, so only the code and message are shown. */
static int judge_refusal(struct errand *errand, struct error *err)
{
	const struct s3_reply *reply = &errand->reply;
	struct buf text = BUF_INIT;

	errand->retry.transient =
		http_is_transient(errand->response.status) || is_transient_code(reply->code);
	if (errand->retry.transient)
		retry_heed_retry_after(&errand->retry, &errand->response.headers);
	buf_printf(&text, "S3 answered %ld", errand->response.status);
	if (reply->code) {
		char *words =
			xasprintf("%s: %s", reply->code, text_or(reply->message, "no message"));

		buf_puts(&text, " (");
		http_add_server_text(&text, words, errand->s3->keys.session_token);
		buf_putc(&text, ')');
		free(words);
	}
	add_remedy(&text, errand);
	error_format(err, "%s", text.data);
	buf_release(&text);
	return -1;
}

static int try_once(struct errand *errand, struct error *err)
{
	const struct http_response *response = &errand->response;
	bool readable;

	do {
		if (send_once(errand, err) < 0) {
			errand->retry.transient = response->transient;
			return -1;
		}
	} while (correct_region(errand));
	if (http_is_success(response->status) && !errand->query)
		return 0;
	readable = s3_reply_parse(&errand->reply, buf_text(&response->body), response->body.len,
				  err) == 0;
	if (!http_is_success(response->status))
		return judge_refusal(errand, err);
	if (readable && errand->reply.is_listing)
		return 0;
	errand->retry.transient = true;
	return error_set(err, "S3's reply is no whole listing; check AWS_ENDPOINT_URL");
}

/* Leaves the reply for the caller to release. */
static int run_errand(struct errand *errand, struct error *err)
{
	struct s3 *s3 = errand->s3;
	int rc;

	if (check_settings(s3, err) < 0)
		return -1;
	pthread_mutex_lock(&s3->region_lock);
	errand->region = xstrdup(s3->region);
	pthread_mutex_unlock(&s3->region_lock);
	errand->retry = (struct retry){ .policy = s3->policy };
	do
		rc = try_once(errand, err);
	while (retry_again(&errand->retry, rc, err));
	http_response_release(&errand->response);
	free(errand->region);
	return rc;
}

static int read_page(struct errand *errand, const char *prefix, const char *token,
		     struct error *err)
{
	struct buf query = BUF_INIT;
	int rc;

	if (token) {
		buf_puts(&query, "continuation-token=");
		url_add_encoded(&query, token);
		buf_putc(&query, '&');
	}
	buf_puts(&query, "encoding-type=url&list-type=2");
	url_add_parameter(&query, "prefix", prefix);
	errand->query = query.data;
	rc = run_errand(errand, err);
	buf_release(&query);
	return rc;
}

int s3_list(struct s3 *s3, const char *prefix, s3_object_fn *take, void *context, struct error *err)
{
	struct errand errand = { .s3 = s3, .key = "", .permission = "s3:ListBucket" };
	const struct s3_reply *page = &errand.reply;
	struct table tokens = { 0 };
	int rc;

	do {
		rc = read_page(&errand, prefix, page->next_token, err);
		for (size_t i = 0; rc == 0 && i < page->objects.count; i++)
			if (text_starts_with(page->objects.items[i].key, prefix))
				rc = take(&page->objects.items[i], context, err);
		if (rc < 0 || !page->truncated)
			break;
		if (!page->next_token || !table_insert(&tokens, page->next_token))
			rc = error_set(err, "S3 says that there is more, but names no new page");
		else if (tokens.count == S3_MAX_PAGES)
			rc = error_set(err, "the listing goes on past %d pages; narrow the prefix",
				       S3_MAX_PAGES);
	} while (rc == 0);
	s3_reply_release(&errand.reply);
	table_release(&tokens);
	return rc;
}

int s3_get(struct s3 *s3, const char *key, const struct http_sink *sink, struct error *err)
{
	struct errand errand = { .s3 = s3, .key = key, .sink = sink, .permission = "s3:GetObject" };
	int rc = run_errand(&errand, err);

	s3_reply_release(&errand.reply);
	return rc;
}

/* Some stores never check the payload's hash, and a bucket under Object Lock insists on this. */
static char *make_md5_header(int fd)
{
	struct digest_hex md5 = digest_file(DIGEST_MD5, fd);
	struct buf header = BUF_INIT;

	if (!*md5.text)
		return NULL;
	buf_puts(&header, "Content-MD5: ");
	digest_add_base64(&header, &md5);
	return buf_detach(&header);
}

int s3_put(struct s3 *s3, const char *key, const struct http_upload *file, struct texts headers,
	   struct error *err)
{
	struct digest_hex sha256 = digest_file(DIGEST_SHA256, file->fd);
	char *md5_header = make_md5_header(file->fd);
	struct errand errand = { .s3 = s3,
				 .key = key,
				 .upload = file,
				 .sha256 = sha256.text,
				 .permission = "s3:PutObject" };
	VECTOR(const char *) all = { 0 };
	int rc;

	for (size_t i = 0; i < headers.count; i++)
		*VECTOR_PUSH(all) = headers.items[i];
	if (md5_header)
		*VECTOR_PUSH(all) = md5_header;
	errand.headers = (struct texts){ all.items, all.count };
	rc = *sha256.text ? run_errand(&errand, err) : error_errno(err, "cannot read it back");
	free(all.items);
	free(md5_header);
	s3_reply_release(&errand.reply);
	return rc;
}
