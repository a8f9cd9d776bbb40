#include "judge/job_quarantine.h"

#include "base/fs.h"
#include "judge/quarantine_match.h"

int job_quarantine_read(struct job_quarantine *quarantine, const char *path, struct error *err)
{
	struct source *source = source_open(path, err);
	int rc;

	quarantine->file.flaws.count = 0;
	rc = source ? quarantine_file_read(&quarantine->file, source, err) : -1;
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
	struct fault fault;
	bool by_subtests;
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
	const struct batch *batch;
	size_t test;

	record.config = failures->config;
	tally_add(&failures->tally, &record);
	test = test_index_add_case(failures->tally.index, &record);
	batch = executions_last_batch(failures->tally.executions);
	*VECTOR_PUSH(failures->list) = (struct failure){ test,
							 { .config = batch->config,
							   .report_config = batch->report_config },
							 record.by_subtests };
	failures->any_outside_tests |= record.synthetic;
}

/* Then it shares their fate, and each of them is looked at. */
static bool failed_through_subtests(const struct failures *failures, const struct failure *parent)
{
	struct test_name name = test_index_name(failures->tally.index, parent->test);

	for (size_t i = 0; parent->by_subtests && i < failures->list.count; i++) {
		struct test_name sub =
			test_index_name(failures->tally.index, failures->list.items[i].test);

		if (sub.scope == name.scope &&
		    text_starts_with(text_after(sub.name, name.name), "/"))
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
	for (size_t i = 0; covered && i < failures.list.count; i++) {
		const struct failure *failure = &failures.list.items[i];
		const char *link = NULL;

		covered = quarantine_index_excuses(index, failure->test, &failure->fault, &link) ||
			  failed_through_subtests(&failures, failure);
	}
	quarantine_index_free(index);
	tally_release(&failures.tally);
	free(failures.list.items);
	return covered;
}
