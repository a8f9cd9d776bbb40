/* The byte cleaner, and the making of its text inert. */
#include "parse/source.h"

#include "base/text.h"
#include "base/utf8.h"
#include "fuzz.h"
#include "parse/encoding.h"

#define MAX_TEXT_BYTES ((size_t)1024 * 1024)

static void decode(struct buf *out, const char *data, size_t size, size_t step)
{
	struct encoding decoder;
	size_t used = encoding_init(&decoder, data, size);

	for (size_t end = used; end < size;) {
		end = MIN(end + step, size);
		used += encoding_add(&decoder, out, data + used, end - used, end == size);
	}
	encoding_release(&decoder);
}

static void check_clean(const struct buf *text)
{
	struct buf inert = BUF_INIT;

	FUZZ_REQUIRE(utf8_is_valid(buf_text(text)));
	for (size_t i = 0; i < text->len; i++)
		FUZZ_REQUIRE((unsigned char)text->data[i] >= ' ' || text->data[i] == '\t' ||
			     text->data[i] == '\n' || text->data[i] == '\r');
	text_add_inert(&inert, buf_text(text));
	FUZZ_REQUIRE(!text_contains(inert.data, "##[") && !strpbrk(buf_text(&inert), "\r\n"));
	FUZZ_REQUIRE(!text_starts_with(text_skip_space(buf_text(&inert)), "::"));
	buf_release(&inert);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct source *source = source_from_memory(data, size);
	struct buf text = BUF_INIT, whole = BUF_INIT, pieces = BUF_INIT;
	struct error err;

	source_read_all(source, MAX_TEXT_BYTES, &text, &err);
	check_clean(&text);
	decode(&whole, (const char *)data, size, size);
	decode(&pieces, (const char *)data, size, 1 + size % 7);
	FUZZ_REQUIRE(text_equals(buf_text(&whole), buf_text(&pieces)));
	source_free(source);
	buf_release(&text);
	buf_release(&whole);
	buf_release(&pieces);
	return 0;
}
