#include "remote/s3/signature.h"

#include <time.h>

#include "remote/digest.h"
#include "remote/url.h"

#define ALGORITHM "AWS4-HMAC-SHA256"
#define DATE_LEN 8

/* The line is sent as it is signed: the name in lower case, and the value with single spaces. */
static void add_header(struct s3_headers *out, const char *name, const char *value)
{
	struct buf line = BUF_INIT;

	for (; *name && *name != ':'; name++)
		buf_putc(&line, ascii_is_alpha(*name) ? (char)(*name | 0x20) : *name);
	buf_putc(&line, ':');
	while (*(value += strspn(value, " \t"))) {
		size_t len = strcspn(value, " \t");

		buf_putc(&line, ' ');
		buf_add(&line, value, len);
		value += len;
	}
	*VECTOR_PUSH(out->lines) = buf_detach(&line);
}

/* By name alone, since ":" would put "a" after "a-b". */
static int compare_names(const void *a, const void *b)
{
	const char *one = *(char *const *)a, *two = *(char *const *)b;
	size_t one_len = strcspn(one, ":"), two_len = strcspn(two, ":");
	int order = memcmp(one, two, MIN(one_len, two_len));

	return order ? order : (one_len > two_len) - (one_len < two_len);
}

static void collect_headers(struct s3_headers *out, const struct s3_signing *request,
			    const char *stamp)
{
	char *host = url_host(request->url);

	for (size_t i = 0; i < request->headers.count; i++)
		add_header(out, request->headers.items[i],
			   strchr(request->headers.items[i], ':') + 1);
	add_header(out, "host", host);
	add_header(out, "x-amz-content-sha256", request->payload_sha256);
	add_header(out, "x-amz-date", stamp);
	if (request->keys->session_token)
		add_header(out, "x-amz-security-token", request->keys->session_token);
	qsort(out->lines.items, out->lines.count, sizeof(*out->lines.items), compare_names);
	free(host);
}

/* Also adds the headers' names to names. */
static struct digest_hex hash_canonical_request(const struct s3_signing *request,
						const struct s3_headers *headers, struct buf *names)
{
	const char *path = url_target(request->url);
	int path_len = (int)strcspn(path, "?");
	struct buf text = BUF_INIT;
	struct digest_hex hash;

	buf_printf(&text, "%s\n%.*s\n%s\n", request->method, path_len, path,
		   path + path_len + (path[path_len] == '?'));
	for (size_t i = 0; i < headers->lines.count; i++) {
		const char *line = headers->lines.items[i];
		int name_len = (int)strcspn(line, ":");

		buf_printf(&text, "%.*s:%s\n", name_len, line,
			   text_skip_space(line + name_len + 1));
		buf_printf(names, "%s%.*s", i ? ";" : "", name_len, line);
	}
	buf_printf(&text, "\n%s\n%s", buf_text(names), request->payload_sha256);
	hash = digest_text(DIGEST_SHA256, text.data);
	buf_release(&text);
	return hash;
}

static struct digest_hex sign_text(const struct s3_signing *request, const char *date,
				   const char *text)
{
	const char *const steps[] = { date, request->region, "s3", "aws4_request", text };
	char *key = xasprintf("AWS4%s", request->keys->secret);
	struct digest_hex signature =
		digest_hmac_chain(key, (struct texts){ steps, ARRAY_LEN(steps) });

	free(key);
	return signature;
}

int s3_sign(struct s3_headers *out, const struct s3_signing *request, struct error *err)
{
	char stamp[sizeof("20130524T000000Z")] = "", date[DATE_LEN + 1] = "";
	time_t seconds = (time_t)request->seconds;
	struct buf names = BUF_INIT;
	struct digest_hex hash, signature;
	struct tm utc = { 0 };
	char *scope, *text;

	gmtime_r(&seconds, &utc);
	strftime(stamp, sizeof(stamp), "%Y%m%dT%H%M%SZ", &utc);
	memcpy(date, stamp, DATE_LEN);
	collect_headers(out, request, stamp);
	hash = hash_canonical_request(request, out, &names);
	scope = xasprintf("%s/%s/s3/aws4_request", date, request->region);
	text = xasprintf(ALGORITHM "\n%s\n%s\n%s", stamp, scope, hash.text);
	signature = sign_text(request, date, text);
	*VECTOR_PUSH(out->lines) = xasprintf("Authorization: " ALGORITHM
					     " Credential=%s/%s, SignedHeaders=%s, Signature=%s",
					     request->keys->id, scope, names.data, signature.text);
	free(text);
	free(scope);
	buf_release(&names);
	if (!*signature.text)
		return error_set(err, "libcrypto refuses HMAC-SHA256; check OpenSSL's settings");
	return 0;
}

void s3_headers_release(struct s3_headers *headers)
{
	for (size_t i = 0; i < headers->lines.count; i++)
		free(headers->lines.items[i]);
	free(headers->lines.items);
	*headers = (struct s3_headers){ 0 };
}
