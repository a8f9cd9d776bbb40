/* Repeats the tests that a plan marks as new, and lets no pass forgive one of them. */
#include "base/clock.h"
#include "base/diag.h"
#include "runner/job.h"
#include "testid/selectors.h"

struct search {
	const struct table *marked;
	bool found;
};

static void look_at(const char *name, size_t len, void *context)
{
	struct search *search = context;

	search->found |= table_find(search->marked, name, len) != TABLE_ABSENT;
}

/* Is the entry a marked test, or one in a marked unit? */
static bool is_new(const struct results *ledger, size_t at, const struct table *marked)
{
	const char *id = table_key(&ledger->entries, at);
	struct search search = { marked, table_has(marked, id) };

	ledger_around_id(ledger, id, look_at, &search);
	return search.found;
}

/* What one more run of them would take, to judge by their last. */
static int64_t expected_ms(const struct results *ledger, const struct table *marked)
{
	int64_t micros = 0;

	for (size_t i = 0; i < ledger->entries.count; i++) {
		const struct ledger_entry *entry = table_value(&ledger->entries, i);

		if (entry->last && is_new(ledger, i, marked))
			micros = number_sum(
				micros, number_to_micros(ledger->executions.items[entry->last - 1]
								 .execution.record.seconds.value));
	}
	return micros / 1000;
}

static void repeat_once(struct job *job, const struct table *marked)
{
	struct selection selection = job_selection(job);
	struct results *ledger = &job->ledger;
	struct words others = { 0 };

	for (size_t i = 0; i < ledger->entries.count; i++)
		if (is_new(ledger, i, marked))
			((struct ledger_entry *)table_value(&ledger->entries, i))->asked_in =
				ledger->try + 1;
	ledger_add_others(ledger, &others);
	selection.ids = job->plan.new_tests;
	selection.others = words_list(&others);
	job_announce(job, "the base branch lacks", selection.ids.count);
	job_try(job, TRY_REPEAT, &selection);
	words_release(&others);
}

static bool has_passed(const struct results *ledger, const struct ledger_entry *entry)
{
	for (size_t at = entry->last; at; at = ledger->executions.items[at - 1].previous)
		if (ledger->executions.items[at - 1].execution.record.status == CASE_PASSED)
			return true;
	return false;
}

/* Whether run-tests or the runner itself retried it, a new test's failure stands. */
static void unforgive(struct job *job, const struct table *marked)
{
	struct results *ledger = &job->ledger;

	for (size_t i = 0; i < ledger->entries.count; i++) {
		struct ledger_entry *entry = table_value(&ledger->entries, i);
		bool is_flaky;

		if (!is_new(ledger, i, marked))
			continue;
		is_flaky = has_passed(ledger, entry);
		for (size_t at = entry->last; at; at = ledger->executions.items[at - 1].previous) {
			struct case_record *record =
				&ledger->executions.items[at - 1].execution.record;

			if (!case_status_is_bad(record->status))
				continue;
			job->has_unforgiven |= record->retried;
			record->retried = false;
			record->new_flake = is_flaky;
			entry->failing = entry->ever_bad = true;
		}
	}
}

void job_repeat_new(struct job *job)
{
	int64_t runs = 1, spent_ms = 0, next_ms;
	struct table marked = { 0 };

	if (!job->new_repeats || !job->plan.new_tests.count)
		return;
	for (size_t i = 0; i < job->plan.new_tests.count; i++)
		table_insert(&marked, selector_plain(job->plan.new_tests.items[i]));
	next_ms = expected_ms(&job->ledger, &marked);
	for (; runs < job->new_repeats && !job->is_stopped; runs++) {
		int64_t started_ms = clock_monotonic_ms();

		if (spent_ms + next_ms >= job->new_budget_ms) {
			words_addf(
				&job->setting.warnings,
				"the new tests ran %lld of %lld times, as --repeat-seconds allows "
				"no more",
				(long long)runs, (long long)job->new_repeats);
			break;
		}
		repeat_once(job, &marked);
		next_ms = clock_monotonic_ms() - started_ms;
		spent_ms += next_ms;
	}
	unforgive(job, &marked);
	table_release(&marked);
}
