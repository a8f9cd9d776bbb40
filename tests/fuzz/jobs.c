/* Any JSON array as GitHub's list of jobs. Each job uploads an artifact named as it is. */
#include "fuzz.h"
#include "remote/job_list.h"
#include "verdict/job_ties.h"

static void check_tie(const struct tie_record *tie, void *context)
{
	(void)context;
	FUZZ_REQUIRE(tie->by && tie->job);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	json_t *json = json_loadb((const char *)data, size, JSON_ALLOW_NUL, NULL);
	struct origin run = { .run_id = 1, .attempt = 3 };
	struct job_list list = { 0 };
	struct job_ties ties = { 0 };
	const json_t *entry;
	size_t i;

	json_array_foreach(json, i, entry)
		job_list_add(&list, entry, &run);
	json_decref(json);
	job_list_settle(&list, true);
	for (i = 0; i < list.jobs.count; i++) {
		const struct listed_job *job = &list.jobs.items[i];
		struct report_record report = { .origin = job->record.origin };

		FUZZ_REQUIRE(!(job->is_copy && job->is_newest));
		report.origin.artifact = job->record.name;
		report.origin.uploaded = job->record.ended;
		job_ties_add_job(&ties, &job->record, job->is_newest);
		job_ties_add_report(&ties, &report);
	}
	job_ties_settle(&ties);
	job_ties_each(&ties, check_tie, NULL);
	job_ties_release(&ties);
	job_list_release(&list);
	return 0;
}
