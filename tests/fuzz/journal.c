/* Any journal, however it was cut or spoilt, can be made into a report, also as a retry. */
#include "runner/journal.h"

#include "base/fs.h"
#include "fuzz.h"
#include "runner/ledger.h"

static void enter_try(struct results *ledger, enum try_kind kind, const uint8_t *data, size_t size)
{
	struct try_setting setting = { .command.program = "pytest" };
	struct try try = { .setting = &setting };
	struct invocation invocation = { .try = &try,
					 .runner = &pytest_runner,
					 .ids_are_guessed = size % 3 == 0,
					 .ending.stop = size % 2 ? STOP_CANCEL : STOP_NONE };
	struct source *source = source_from_memory(data, size);
	struct journal journal = { 0 };

	journal_survey(&journal, source, &try.memory);
	source_free(source);
	source = source_from_memory(data, size);
	ledger_begin_try(ledger, kind);
	ledger_begin_invocation(ledger, &invocation);
	journal_replay(&journal, source, ledger);
	ledger_end_try(ledger, ledger_end_invocation(ledger).any_broke);
	ledger_begin_invocation(ledger, NULL);
	source_free(source);
	try_release(&try);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *path = xasprintf("%s/never-committed.xml", fs_temporary_dir());
	struct job_report *report = job_report_new(path, &(struct job_report_marks){ 0 });
	struct words ids = { 0 }, others = { 0 };
	struct results ledger;

	ledger_init(&ledger);
	enter_try(&ledger, TRY_FIRST, data, size);
	ledger_choose_failed(&ledger, 1, &ids, &others);
	enter_try(&ledger, TRY_RETRY, data, size / 2);
	ledger_write(&ledger, report);
	ledger_release(&ledger);
	words_release(&ids);
	words_release(&others);
	job_report_free(report);
	free(path);
	return 0;
}
