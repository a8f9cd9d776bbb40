#include "judge/subtests.h"

static int gravity(const struct test_record *test)
{
	if (test->red)
		return test->cause == CAUSE_NEW ? 3 : 2;
	return test->quarantined;
}

struct test_record subtests_worst(const struct tally *tally, const uint32_t *order, size_t at,
				  subtests_judge *judge, void *context)
{
	struct test_name own = test_index_name(tally->index, order[at]);
	struct test_record worst = { 0 };

	while (++at < tally->tests.count) {
		struct test_name name = test_index_name(tally->index, order[at]);
		const char *rest = text_after(name.name, own.name);
		struct test_record subtest = { 0 };

		if (name.scope != own.scope || !rest)
			break;
		if (*rest != '/' || !tally->tests.items[order[at]].failed_itself)
			continue;
		judge(order[at], &subtest, context);
		if (gravity(&subtest) > gravity(&worst))
			worst = subtest;
	}
	return worst;
}

void subtests_share_fate(struct test_record *parent, const struct test_record *worst)
{
	if (!gravity(worst) || parent->quarantined || (worst->red && !parent->red)) {
		parent->by_subtests = !parent->red;
		return;
	}
	parent->by_subtests = true;
	parent->red = worst->red;
	parent->quarantined = worst->quarantined;
	parent->link = worst->link;
	parent->cause = worst->cause;
	parent->since = worst->since;
	parent->refusal = NULL;
}
