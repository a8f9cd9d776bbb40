/* Vitest. node/vitest.js does the work. */
#include "runner/assets.h"
#include "runner/node/node.h"

static size_t detect(struct texts words)
{
	return command_find(words, "vitest");
}

static int list(struct try *try, struct table *ids, struct error *err)
{
	return node_list(try, asset_vitest_js, ids, err);
}

static int prepare(struct try *try, struct error *err)
{
	return node_prepare(try, asset_vitest_js, err);
}

static void choose(const struct node_test *test, struct words *out)
{
	words_add(out, test->file);
	node_add_name_option(out, test->name);
	if (test->project)
		words_addf(out, "--project=%s", test->project);
}

static bool reproduce(const char *id, const char *target, struct words *out)
{
	return node_reproduce(&(struct node_syntax){ "vitest", "run", choose }, id, target, out);
}

const struct runner vitest_runner = {
	.name = "vitest",
	.detect = detect,
	.list = list,
	.prepare = prepare,
	.collect = node_collect,
	.reproduce = reproduce,
	.can_run_none = true,
	.may_be_silent = true,
};
