#include "runner/runner.h"

#include "base/path.h"
#include "report/junit_marks.h"

/* clang-format off */
static const struct runner *const runners[] = {
	&pytest_runner,
	&jest_runner,
	&vitest_runner,
	&playwright_runner,
	&go_runner,
	&nextest_runner,
	&ctest_runner,
	&gtest_runner,
	&other_runner,
};
/* clang-format on */

const struct runner *runner_named(const char *name)
{
	for (size_t i = 0; i < ARRAY_LEN(runners); i++)
		if (text_equals(runners[i]->name, name))
			return runners[i];
	return NULL;
}

const struct runner *runner_detect(struct texts words)
{
	const struct runner *found = &other_runner;
	size_t first = SIZE_MAX;

	for (size_t i = 0; i < ARRAY_LEN(runners); i++) {
		size_t at = runners[i]->detect(words);

		if (at && at < first) {
			found = runners[i];
			first = at;
		}
	}
	return found;
}

const struct runner *runner_of_report(const char *head)
{
	for (size_t i = 0; i < ARRAY_LEN(runners); i++)
		if (runners[i]->report_mark && text_contains(head, runners[i]->report_mark))
			return runners[i];
	return NULL;
}

const struct runner *runner_of_case(const struct case_record *execution, struct buf *folder,
				    struct buf *id)
{
	for (size_t i = 0; i < ARRAY_LEN(runners); i++)
		if (runners[i]->recognize && runners[i]->recognize(execution, folder, id))
			return runners[i];
	return NULL;
}

int runner_inject_all(struct invocation *invocation, struct error *err)
{
	for (size_t i = 0; i < ARRAY_LEN(runners); i++)
		if (runners[i]->inject && runners[i]->inject(invocation, err) < 0)
			return -1;
	return 0;
}

void runner_add_names(struct buf *out)
{
	for (size_t i = 0; i < ARRAY_LEN(runners); i++)
		buf_printf(out, "%s%s", i ? ", " : "", runners[i]->name);
}

/* Can it be shown as it is, and be taken for no option? */
static bool is_plain(const char *text)
{
	struct buf inert = BUF_INIT;
	bool plain;

	if (!text || !*text || *text == '-')
		return false;
	text_add_inert(&inert, text);
	plain = text_equals(inert.data, text);
	buf_release(&inert);
	return plain;
}

bool runner_stays_inside(const char *path)
{
	return is_plain(path) && !path_is_absolute(path) && !text_equals(path, "..") &&
	       !text_starts_with(path, "../") && !text_contains(path, "/../") &&
	       !text_ends_with(path, "/..");
}

bool runner_saw_lookalike(const struct case_record *execution)
{
	for (size_t i = 0; i < execution->properties.count; i++)
		if (text_equals(execution->properties.items[i].name, MARK_LOOKALIKE))
			return true;
	return false;
}

bool runner_add_reproduce(struct buf *out, const struct report_record *report, const char *node_id)
{
	const struct runner *runner = runner_named(report->test_runner);
	struct words words = { 0 };
	bool made = runner && runner->reproduce && is_plain(node_id) &&
		    runner_stays_inside(report->test_folder) &&
		    (!report->test_target || runner_stays_inside(report->test_target)) &&
		    runner->reproduce(node_id, report->test_target, &words);
	bool moves = !text_equals(report->test_folder, ".");

	if (made && moves) {
		buf_puts(out, "(cd ");
		words_add_quoted(out, (struct texts){ &report->test_folder, 1 });
		buf_puts(out, " && ");
	}
	if (made) {
		words_add_quoted(out, words_list(&words));
		buf_puts(out, moves ? ")" : "");
	}
	words_release(&words);
	return made;
}
