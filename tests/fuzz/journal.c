/* Any journal, however it was cut or spoilt, can be made into a report. */
#include "runner/pytest_journal.h"

#include "base/fs.h"
#include "fuzz.h"
#include "runner/job_report.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const struct interruption interruption = { "died", "trace", size % 2, 1000, 2000 };
	char *path = xasprintf("%s/never-committed.xml", fs_temporary_dir());
	struct job_report *job_report = job_report_new(path, &(struct job_report_marks){ 0 });
	const struct results results = { job_report_begin, job_report_add, job_report_unfinished,
					 job_report_not_run, job_report };
	struct source *source = source_from_memory(data, size);
	struct pytest_journal journal = { 0 };

	pytest_journal_survey(&journal, source);
	source_free(source);
	source = source_from_memory(data, size);
	pytest_journal_replay(&journal, source, &interruption, &results);
	source_free(source);
	job_report_free(job_report);
	pytest_journal_release(&journal);
	free(path);
	return 0;
}
