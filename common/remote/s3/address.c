#include "remote/s3/address.h"

#include "base/env.h"
#include "base/text.h"
#include "remote/url.h"

#define DEFAULT_REGION "us-east-1"
#define HOST_LABEL_BYTES "abcdefghijklmnopqrstuvwxyz0123456789-"
#define BUCKET_BYTES HOST_LABEL_BYTES "ABCDEFGHIJKLMNOPQRSTUVWXYZ._"

const char *s3_url_key(const char *url)
{
	const char *bucket = text_after(url, S3_SCHEME);
	const char *end = bucket ? bucket + strspn(bucket, BUCKET_BYTES) : NULL;

	if (!end || !ascii_is_alnum(*bucket) || (*end && *end != '/'))
		return NULL;
	return end + (*end == '/');
}

static char *find_endpoint(void)
{
	const char *url = text_or(env_text("AWS_ENDPOINT_URL_S3"), env_text("AWS_ENDPOINT_URL"));

	if (!url || text_equals_nocase(env_text("AWS_IGNORE_CONFIGURED_ENDPOINT_URLS"), "true"))
		return NULL;
	return url_as_base(url);
}

void s3_address_init(struct s3_address *address, const char *url)
{
	const char *bucket = url + strlen(S3_SCHEME);
	const char *region = text_or(env_text("AWS_REGION"), env_text("AWS_DEFAULT_REGION"));

	address->bucket = xstrndup(bucket, strcspn(bucket, "/"));
	address->endpoint = find_endpoint();
	address->region = text_or(region, DEFAULT_REGION);
}

void s3_address_release(struct s3_address *address)
{
	free(address->bucket);
	free(address->endpoint);
}

static bool is_host_label(const char *text)
{
	return text && *text && !text[strspn(text, HOST_LABEL_BYTES)];
}

bool s3_is_region(const char *text)
{
	return is_host_label(text);
}

int s3_address_check(const struct s3_address *address, struct error *err)
{
	if (address->endpoint && !url_is_web(address->endpoint))
		return error_set(err, "AWS_ENDPOINT_URL must start with https:// or http://");
	if (!address->endpoint && !s3_is_region(address->region))
		return error_set(err, "AWS_REGION is '%s', which is no region", address->region);
	return 0;
}

void s3_address_add_url(struct buf *out, const struct s3_address *address, const char *region,
			const char *key)
{
	const char *domain = text_starts_with(region, "cn-") ? "amazonaws.com.cn" : "amazonaws.com";
	/* AWS's certificate does not cover a bucket whose name has a dot. */
	bool bucket_is_host = !address->endpoint && is_host_label(address->bucket);

	if (bucket_is_host)
		buf_printf(out, "https://%s.s3.%s.%s", address->bucket, region, domain);
	else if (address->endpoint)
		buf_printf(out, "%s/%s", address->endpoint, address->bucket);
	else
		buf_printf(out, "https://s3.%s.%s/%s", region, domain, address->bucket);
	if (bucket_is_host || *key)
		buf_putc(out, '/');
	url_add_encoded_path(out, key);
}
