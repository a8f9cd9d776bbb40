/* URLs as text. */
#ifndef REMOTE_URL_H
#define REMOTE_URL_H

#include <stdbool.h>

#include "base/buf.h"

/* Percent-encodes every byte but letters, digits and "-_.~": the only form that S3 can verify. */
void url_add_encoded(struct buf *out, const char *text);

/* The same, keeping slashes. */
void url_add_encoded_path(struct buf *out, const char *path);

/* Adds "&name=value" to a query that has begun, unless value is NULL. */
void url_add_parameter(struct buf *out, const char *name, const char *value);

/* Decodes len bytes. "%00" and a "%" that starts no escape stay as they are. */
void url_add_decoded(struct buf *out, const char *text, size_t len, bool plus_is_space);

/* Is it an http or https URL? */
bool url_is_web(const char *url);
bool url_is_https(const char *url);

/* Do both have the same scheme, host and port? False if either cannot be read. */
bool url_same_origin(const char *url, const char *other);

/*
 * The host, and the port unless it is the scheme's own: for a Host header, or for a message, since
 * the rest of a URL may be a credential. Free it.
 */
char *url_host(const char *url);

/* The path and query of a URL that url_is_web() accepts, as they are written. */
const char *url_target(const char *url);

/* A copy of url with no slash at its end, for paths to be appended to. */
char *url_as_base(const char *url);

#endif
