#include "report/formats/ctest_output.h"

#include "parse/encoding.h"
#include "parse/gunzip.h"
#include "report/report.h"

#define PIECE_BYTES 16384

/* White space and padding, of which CTest writes too much, are passed over. */
static void add_base64(struct buf *out, const char *text)
{
	static const char digits[] =
		"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
	unsigned bits = 0, bit_count = 0;

	for (; *text; text++) {
		const char *digit = strchr(digits, *text);

		if (!digit)
			continue;
		bits = (bits << 6 | (unsigned)(digit - digits)) & 0xFFFF;
		bit_count += 6;
		if (bit_count >= 8) {
			bit_count -= 8;
			buf_putc(out, (char)(bits >> bit_count));
		}
	}
}

static void add_inflated(struct buf *out, const struct buf *packed)
{
	struct gunzip *bytes = gunzip_from_deflated(packed->data, packed->len);
	char piece[PIECE_BYTES];
	struct error ignored;
	ssize_t got;

	while (gunzip_inflated(bytes) < (int64_t)CTEST_MAX_INFLATED_BYTES &&
	       (got = gunzip_read(bytes, piece, sizeof(piece), &ignored)) > 0)
		text_add_bounded(out, piece, (size_t)got, REPORT_MAX_OUTPUT_BYTES);
	gunzip_free(bytes);
}

void ctest_output_add(struct buf *out, const char *base64, bool compressed)
{
	struct buf packed = BUF_INIT, inflated = BUF_INIT;
	struct buf *raw = compressed ? &inflated : &packed;
	struct encoding decoder = { 0 };

	add_base64(&packed, base64);
	if (compressed)
		add_inflated(&inflated, &packed);
	text_shorten(raw, REPORT_MAX_OUTPUT_BYTES);
	encoding_add(&decoder, out, buf_text(raw), raw->len, true);
	buf_release(&packed);
	buf_release(&inflated);
}
