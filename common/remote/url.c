#include "remote/url.h"

#include <curl/curl.h>
#include <strings.h>

#include "base/text.h"

void url_add_encoded(struct buf *out, const char *text)
{
	text_add_percent_encoded(out, text, "-_.~");
}

void url_add_encoded_path(struct buf *out, const char *path)
{
	text_add_percent_encoded(out, path, "-_.~/");
}

void url_add_parameter(struct buf *out, const char *name, const char *value)
{
	if (!value)
		return;
	buf_printf(out, "&%s=", name);
	url_add_encoded(out, value);
}

/* The byte of the escape at text, or 0. */
static int escaped_byte(const char *text, size_t left)
{
	int high = left >= 3 && *text == '%' ? ascii_hex_value(text[1]) : -1;
	int low = high >= 0 ? ascii_hex_value(text[2]) : -1;

	return low >= 0 ? high * 16 + low : 0;
}

void url_add_decoded(struct buf *out, const char *text, size_t len, bool plus_is_space)
{
	for (size_t i = 0; i < len; i++) {
		int byte = escaped_byte(text + i, len - i);

		if (byte) {
			buf_putc(out, (char)byte);
			i += 2;
		} else if (text[i] == '+' && plus_is_space) {
			buf_putc(out, ' ');
		} else {
			buf_putc(out, text[i]);
		}
	}
}

bool url_is_https(const char *url)
{
	return strncasecmp(url, "https://", strlen("https://")) == 0;
}

bool url_is_web(const char *url)
{
	return url_is_https(url) || strncasecmp(url, "http://", strlen("http://")) == 0;
}

/* libcurl is asked, so that the host that is checked is the one that it would connect to. */
static bool add_part(struct buf *out, const char *url, CURLUPart which, unsigned flags)
{
	CURLU *parsed = curl_url();
	char *part = NULL;
	bool found = parsed && curl_url_set(parsed, CURLUPART_URL, url, 0) == CURLUE_OK &&
		     curl_url_get(parsed, which, &part, flags) == CURLUE_OK;

	buf_puts(out, part);
	curl_free(part);
	curl_url_cleanup(parsed);
	return found;
}

static bool add_host_and_port(struct buf *out, const char *url, unsigned port_flags)
{
	if (!add_part(out, url, CURLUPART_HOST, 0))
		return false;
	buf_putc(out, ':');
	if (!add_part(out, url, CURLUPART_PORT, port_flags))
		buf_truncate(out, out->len - 1);
	return true;
}

bool url_same_origin(const char *url, const char *other)
{
	struct buf one = BUF_INIT, two = BUF_INIT;
	bool same = url_is_web(url) && url_is_web(other) &&
		    url_is_https(url) == url_is_https(other) &&
		    add_host_and_port(&one, url, CURLU_DEFAULT_PORT) &&
		    add_host_and_port(&two, other, CURLU_DEFAULT_PORT) &&
		    text_equals_nocase(one.data, two.data);

	buf_release(&one);
	buf_release(&two);
	return same;
}

char *url_host(const char *url)
{
	struct buf host = BUF_INIT;

	if (!add_host_and_port(&host, url, CURLU_NO_DEFAULT_PORT))
		buf_set(&host, "an unreadable address");
	return buf_detach(&host);
}

const char *url_target(const char *url)
{
	const char *host = strstr(url, "://") + strlen("://");

	return host + strcspn(host, "/?");
}

char *url_as_base(const char *url)
{
	size_t len = strlen(url);

	while (len && url[len - 1] == '/')
		len--;
	return xstrndup(url, len);
}
