/*
 * Whatever go test, nextest, CTest or a GoogleTest program prints can be shown and made into
 * results. The first byte chooses the runner. The same text answers its questions.
 */
#include "base/outfile.h"
#include "fuzz.h"
#include "runner/ledger.h"
#include "runner/runner.h"

static const char *answer;

/* Stands in for the process of a question. */
static void give_answer(const struct supervision *supervision, struct ending *ending)
{
	struct buf shown = BUF_INIT;

	*ending = (struct ending){ 0 };
	supervision->filter(answer, strlen(answer), &shown, supervision->context);
	buf_release(&shown);
}

static void show(char *line, void *context)
{
	struct invocation *invocation = context;
	struct buf shown = BUF_INIT;

	invocation->runner->filter(invocation, line, &shown);
	buf_release(&shown);
}

static void collect(struct invocation *invocation, const uint8_t *data, size_t size)
{
	struct results ledger;
	struct error err;

	if (outfile_save(invocation->output_path, data, size, &err) < 0)
		abort();
	invocation->ending.stop = size % 2 ? STOP_TIMEOUT : STOP_NONE;
	if (invocation->is_filtered)
		invocation_read_lines(invocation, show, invocation);
	ledger_init(&ledger);
	ledger_begin_try(&ledger, TRY_FIRST);
	ledger_begin_invocation(&ledger, invocation);
	invocation->runner->collect(invocation, &ledger);
	ledger_end_try(&ledger, ledger_end_invocation(&ledger).any_broke);
	ledger_release(&ledger);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const struct runner *const runners[] = { &go_runner, &nextest_runner, &ctest_runner,
							&gtest_runner };
	struct try_setting setting = { .supervise = give_answer };
	const char *words[] = { "runner" };
	char *text;
	struct error err;
	struct try try;

	if (!size)
		return 0;
	answer = text = xstrndup((const char *)data + 1, size - 1);
	setting.runner = command_init(&setting.command, (struct texts){ words, 1 }, "unused.xml",
				      runners[*data % ARRAY_LEN(runners)]);
	try_init(&try, &setting, 1);
	if (setting.runner->prepare(&try, &err) == 0)
		collect(try.invocations.items[try.invocations.count - 1], data + 1, size - 1);
	try_release(&try);
	try_setting_remove_folders(&setting);
	try_setting_release(&setting);
	free(text);
	return 0;
}
