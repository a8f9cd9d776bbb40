/* Playwright's test runner. node/playwright.js does the work. */
#include "base/path.h"
#include "runner/assets.h"
#include "runner/node/node.h"

#define TAGS "( @\\S+)*"

static size_t detect(struct texts words)
{
	size_t at = command_find(words, "playwright");

	return at && at < words.count && text_equals(words.items[at], "test") ? at + 1 : 0;
}

static int list(struct try *try, struct table *ids, struct error *err)
{
	return node_list(try, asset_playwright_js, ids, err);
}

static int prepare(struct try *try, struct error *err)
{
	return node_prepare(try, asset_playwright_js, err);
}

static void choose(const struct node_test *test, struct words *out)
{
	struct buf pattern = BUF_INIT;

	/* It is matched against the absolute path. */
	words_add_regex_literal(&pattern, test->file);
	words_addf(out, "/%s$", buf_text(&pattern));
	if (test->name) {
		/* This one, against the project, the file and the titles, each with its tags. */
		buf_clear(&pattern);
		words_add_regex_literal(&pattern, path_base(test->file));
		buf_puts(&pattern, TAGS " ");
		node_add_name_pattern(&pattern, test->name, " \xE2\x80\xBA ",
				      TAGS " (\xE2\x80\xBA )?");
		words_addf(out, "--grep=%s" TAGS "$", buf_text(&pattern));
	}
	if (test->project)
		words_addf(out, "--project=%s", test->project);
	buf_release(&pattern);
}

static bool reproduce(const char *id, const char *target, struct words *out)
{
	return node_reproduce(&(struct node_syntax){ "playwright", "test", choose }, id, target,
			      out);
}

const struct runner playwright_runner = {
	.name = "playwright",
	.detect = detect,
	.list = list,
	.prepare = prepare,
	.collect = node_collect,
	.reproduce = reproduce,
	.can_run_none = true,
	.may_be_silent = true,
};
