#include "render/page/payload.h"

#include "base/base64.h"
#include "base/gzip.h"

#define PLAIN_BYTES ((size_t)256 * 1024)
/* zlib's default makes a page 6% smaller, and takes two thirds longer. */
#define LEVEL 4

/* With no "<" in it, nothing can end the script element that holds it. */
static void write_plain(struct payload *payload)
{
	const char *at = buf_text(&payload->json), *angle;

	for (; (angle = strchr(at, '<')); at = angle + 1) {
		outfile_write(payload->file, at, (size_t)(angle - at));
		outfile_write(payload->file, "\\u003c", strlen("\\u003c"));
	}
	outfile_write(payload->file, at, strlen(at));
}

static void write_packed(struct payload *payload, bool is_last)
{
	size_t ready;

	gzip_take(payload->gzip, &payload->json, is_last, &payload->packed);
	/* Only the end may be padded, so all else goes in groups of three bytes. */
	ready = payload->packed.len - (is_last ? 0 : payload->packed.len % 3);
	buf_clear(&payload->letters);
	base64_add(&payload->letters, payload->packed.data, ready);
	buf_remove(&payload->packed, 0, ready);
	outfile_write(payload->file, payload->letters.data, payload->letters.len);
}

void payload_settle(struct payload *payload)
{
	if (payload->json.len <= PLAIN_BYTES)
		return;
	if (!payload->gzip)
		payload->gzip = gzip_new(LEVEL);
	write_packed(payload, false);
}

void payload_finish(struct payload *payload)
{
	payload_settle(payload);
	if (payload->gzip)
		write_packed(payload, true);
	else
		write_plain(payload);
	gzip_free(payload->gzip);
	buf_release(&payload->json);
	buf_release(&payload->packed);
	buf_release(&payload->letters);
}
