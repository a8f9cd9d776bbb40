#include "judge/retry_hints.h"

#include "checkout/stack_trace.h"

void retry_hints_release(struct retry_hints *hints)
{
	table_release(&hints->safe);
	table_release(&hints->unsafe);
}

/* Projects, such as browsers, are no repeats of one another. */
static bool passed_where_it_failed(const struct sightings *sightings)
{
	struct table projects = TABLE_INIT(unsigned);
	bool found = false;

	for (size_t i = 0; !found && i < sightings->count && !sightings->items[i].batch->past;
	     i++) {
		unsigned *seen = table_put(&projects, batch_project(sightings->items[i].batch));

		*seen |= sightings->items[i].seen;
		found = (*seen & SEEN(CASE_PASSED)) && (*seen & SEEN_FINAL_BAD);
	}
	table_release(&projects);
	return found;
}

void retry_hints_add(struct retry_hints *hints, const struct sightings *sightings,
		     const struct judgement *judgement, struct verdict_rules rules,
		     const char *classname)
{
	/* A runner that takes a file for the class lets two of its tests have one title. */
	bool may_be_twins = classname && stack_trace_is_source(classname);
	struct verdict_rules repeats = rules, retries = rules;
	struct judgement other = { 0 };

	repeats.repeats = retries.retries = true;
	verdict_judge(&other, sightings, repeats);
	hints->repeats_would_matter |=
		other.verdict != judgement->verdict && passed_where_it_failed(sightings);
	/* The rules change which faults are red, but not which there are. */
	verdict_judge(&other, sightings, retries);
	for (size_t i = 0; i < other.faults.count; i++) {
		const struct fault *fault = &judgement->faults.items[i];

		if (fault->red && !other.faults.items[i].red)
			table_insert(fault->is_repeat && !may_be_twins ? &hints->safe
								       : &hints->unsafe,
				     fault->config);
	}
	free(other.faults.items);
}

void retry_hints_write(const struct retry_hints *hints, struct buf *out)
{
	size_t *order = table_sorted(&hints->safe);
	struct buf flags = BUF_INIT;

	if (hints->repeats_would_matter)
		buf_puts(out, "Some failed tests passed in another report. If the reports repeat "
			      "one another, pass --repeats.\n");
	if (hints->safe.count && !hints->unsafe.count)
		buf_puts(&flags, " --retries");
	for (size_t i = 0; hints->unsafe.count && i < hints->safe.count; i++) {
		const char *config = table_key(&hints->safe, order[i]);

		if (!table_has(&hints->unsafe, config))
			buf_printf(&flags, " --retries-in '%s'", config);
	}
	if (flags.len)
		buf_printf(out,
			   "Some red tests also passed in the same configuration. If those "
			   "were retries, pass%s.\n",
			   flags.data);
	buf_release(&flags);
	free(order);
}
