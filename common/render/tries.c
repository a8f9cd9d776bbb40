#include "render/tries.h"

#include <inttypes.h>

#include "render/wording.h"
#include "verdict/signature.h"

const char *try_details(const struct test_record *test, const struct try_row *row)
{
	return row->same_details ? test->details : row->details;
}

const char *try_headline(const struct test_record *test, const struct try_row *row)
{
	return signature_headline(&(struct test_record){ .message = row->message,
							 .details = try_details(test, row) });
}

void try_add_place(struct buf *out, const struct try_row *row)
{
	size_t start = out->len;

	buf_puts(out, row->config);
	if (row->shard)
		buf_printf(out, "%sshard %" PRId64, out->len > start ? ", " : "", row->shard);
	if (row->attempt > 1)
		buf_printf(out, "%sattempt %" PRId64, out->len > start ? ", " : "", row->attempt);
}

const struct try_row *tries_main(const struct test_record *test)
{
	const struct try_row *best = NULL;
	int best_fit = -1;

	for (size_t i = 0; i < test->tries.count; i++) {
		const struct try_row *row = &test->tries.items[i];
		int fit = 4 * !text_compare(row->message, test->message) + 2 * row->same_details +
			  !row->retried;

		if (case_status_is_bad(row->status) && fit > best_fit) {
			best = row;
			best_fit = fit;
		}
	}
	return best;
}

/* Paths differ from one system to the next, so the frame is left out. */
static uint64_t kind_of(const char *message, const char *details, bool is_output)
{
	return signature_hash(signature_parts(message, details, is_output).line, "", NULL);
}

struct other_errors tries_other_errors(const struct test_record *test)
{
	uint64_t kinds[TEST_MAX_TRIES + 1] = { 0 };
	struct other_errors others = { 0 };

	if (test->tries.count < 2)
		return others;
	kinds[0] = kind_of(test->message, test->details, test->details_are_output);
	for (size_t i = 0; i < MIN(test->tries.count, TEST_MAX_TRIES); i++) {
		const struct try_row *row = &test->tries.items[i];
		uint64_t kind =
			kind_of(row->message, try_details(test, row), row->details_are_output);
		size_t known = 0;

		while (known <= others.count && kinds[known] != kind)
			known++;
		if (!kind || known <= others.count || !case_status_is_bad(row->status))
			continue;
		others.items[others.count++] = row;
		kinds[others.count] = kind;
	}
	return others;
}

bool tries_were_repeated(const struct test_record *test)
{
	const struct try_row *rows = test->tries.items;

	for (size_t i = 1; i < test->tries.count; i++)
		if (rows[i].attempt != rows[0].attempt ||
		    (rows[i].shard == rows[i - 1].shard &&
		     !text_compare(rows[i].config, rows[i - 1].config)))
			return true;
	return false;
}

void tries_add_why_new(struct buf *out, const struct test_record *test)
{
	if (test->refusal) {
		buf_puts(out, test->refusal);
	} else if (test->cause == CAUSE_NEW && test->runs.value > 1 &&
		   number_sum(MAX(test->failed_runs.value, 0), MAX(test->flaky_runs.value, 0)) ==
			   1) {
		buf_puts(out, "it went right in ");
		wording_add_amount(out, test->runs.value - 1, "earlier run");
	}
}
