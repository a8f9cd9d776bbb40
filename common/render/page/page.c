/*
 * Fills the slots of page.html. Text from the records reaches the page only as JSON, and the
 * script puts that into text nodes, so none of it is ever parsed as markup.
 */
#include "render/page/page.h"

#include "base/outfile.h"
#include "base/version.h"
#include "parse/xml_write.h"
#include "render/page/assets.h"
#include "render/page/data.h"
#include "render/wording.h"

struct page {
	const struct findings *findings;
	struct outfile *file;
	struct buf text; /* A phrase in the making. */
};

static void put(struct page *page, const char *text)
{
	outfile_write(page->file, text, strlen(text));
}

static void put_wording(struct page *page, void (*add)(struct buf *, const struct findings *))
{
	add(&page->text, page->findings);
	put(page, buf_text(&page->text));
	buf_clear(&page->text);
}

static void add_title(struct buf *out, const struct findings *findings)
{
	xml_add_text(out, findings->title);
	buf_puts(out, findings->title ? ": " : "");
	wording_add_headline(out, findings);
}

static void fill_slot(struct page *page, const char *slot)
{
	static const char *const moods[] = {
		[MOOD_GOOD] = "good", [MOOD_DOUBTFUL] = "doubtful", [MOOD_BAD] = "bad"
	};

	if (text_starts_with(slot, "{{style}}"))
		put(page, asset_page_css);
	else if (text_starts_with(slot, "{{script}}"))
		put(page, asset_page_script);
	else if (text_starts_with(slot, "{{data}}"))
		page_data_write(page->findings, page->file);
	else if (text_starts_with(slot, "{{headline}}"))
		put_wording(page, add_title);
	else if (text_starts_with(slot, "{{advice}}"))
		put_wording(page, wording_add_advice);
	else if (text_starts_with(slot, "{{counts}}"))
		put_wording(page, wording_add_counts);
	else if (text_starts_with(slot, "{{mood}}"))
		put(page, moods[wording_mood(page->findings)]);
	else if (text_starts_with(slot, "{{version}}"))
		put(page, TESTPIPE_VERSION);
}

int page_write(const struct findings *findings, const char *path, struct error *err)
{
	struct page page = { .findings = findings, .file = outfile_new(path, err) };
	const char *at = asset_page_html, *slot;
	int rc;

	if (!page.file)
		return -1;
	for (; (slot = strstr(at, "{{")); at = strstr(slot, "}}") + 2) {
		outfile_write(page.file, at, (size_t)(slot - at));
		fill_slot(&page, slot);
	}
	put(&page, at);
	rc = outfile_commit(page.file, err);
	outfile_free(page.file);
	buf_release(&page.text);
	return rc;
}
