#include "judge/job_quarantine.h"

#include "base/fs.h"
#include "judge/quarantine_match.h"

int job_quarantine_read(struct job_quarantine *quarantine, const char *path, struct error *err)
{
	struct source *source = source_open(path, err);
	int rc = source ? quarantine_file_read(&quarantine->file, source, err) : -1;

	source_free(source);
	if (rc == 0 && quarantine->file.flaws.count)
		rc = error_set(err, "%s", quarantine->file.flaws.items[0]);
	return rc < 0 ? error_set(err, "%s: %s", fs_display_name(path), err->message) : 0;
}

void job_quarantine_release(struct job_quarantine *quarantine)
{
	quarantine_file_release(&quarantine->file);
}

struct failure {
	size_t test;
	const char *config;
};

/* Entries are matched through a tally, so that they mean here what they mean to flaky-tally. */
struct failures {
	const char *config;
	struct tally tally;
	VECTOR(struct failure) list;
	bool any_outside_tests;
};

static void take_failure(const struct case_record *given, void *context)
{
	struct failures *failures = context;
	struct case_record record = *given;
	size_t test;

	record.config = failures->config;
	tally_add(&failures->tally, &record);
	test = test_index_add_case(failures->tally.index, &record);
	*VECTOR_PUSH(failures->list) =
		(struct failure){ test, executions_last_batch(failures->tally.executions)->config };
	failures->any_outside_tests |= record.synthetic;
}

static bool is_covered(const struct quarantine_file *file, struct quarantine_index *index,
		       struct failure failure)
{
	struct tags found = quarantine_index_find(index, failure.test, NULL);

	for (size_t i = 0; i < found.count; i++) {
		const struct quarantine_entry *entry = &file->entries.items[found.items[i]];

		if (quarantine_entry_holds_in(entry, failure.config) &&
		    !quarantine_entry_has_expired(entry))
			return true;
	}
	return false;
}

bool job_quarantine_covers(const struct results *ledger, void *context)
{
	const struct job_quarantine *quarantine = context;
	struct failures failures = { .config = quarantine->config };
	struct quarantine_index *index;
	bool covered;

	tally_init(&failures.tally);
	ledger_each_failure(ledger, take_failure, &failures);
	index = quarantine_index_new(&quarantine->file, &failures.tally);
	covered = !failures.any_outside_tests;
	for (size_t i = 0; covered && i < failures.list.count; i++)
		covered = is_covered(&quarantine->file, index, failures.list.items[i]);
	quarantine_index_free(index);
	tally_release(&failures.tally);
	free(failures.list.items);
	return covered;
}
