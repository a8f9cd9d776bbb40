/* Any journal, however it was cut or spoilt, can be made into a report. */
#include "runner/pytest_journal.h"

#include "base/fs.h"
#include "fuzz.h"
#include "runner/job_report.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const struct interruption interruption = { "died", "trace", size % 2, 1000, 2000 };
	char *path = xasprintf("%s/never-committed.xml", fs_temporary_dir());
	struct rewrite *rewrite = rewrite_new(path, &(struct rewrite_marks){ 0 });
	const struct results results = { rewrite_begin, rewrite_add, rewrite_unfinished,
					 rewrite_not_run, rewrite };
	struct source *source = source_from_memory(data, size);
	struct journal journal = { 0 };

	journal_survey(&journal, source);
	source_free(source);
	source = source_from_memory(data, size);
	journal_replay(&journal, source, &interruption, &results);
	source_free(source);
	rewrite_free(rewrite);
	journal_release(&journal);
	free(path);
	return 0;
}
