#include "coverage/answers/gates.h"

#include <inttypes.h>
#include <math.h>

static void explain_absence(const struct cov_result *result, struct stage *stage)
{
	if (result->unselected)
		stage_error(stage, "no-coverage", NULL,
			    "--include and --exclude leave none of the %zu measured file%s",
			    result->unselected, text_plural((long long)result->unselected));
	else
		stage_error(
			stage, "no-coverage", NULL,
			"no coverage data was found; note that an artifact holds .coverage files "
			"only if it is uploaded with include-hidden-files: true");
}

static void explain_traces(const struct cov_result *result, bool needed, struct stage *stage)
{
	struct problem_record problem = { .kind = "no-percentage",
					  .level = needed ? LEVEL_ERROR : LEVEL_WARNING };
	const struct cov_entry *first = result->entries;

	while (first->file->depth != COV_TRACED)
		first++;
	stage_problemf(stage, &problem,
		       "there is no percentage, as coverage.py's data files tell only which lines "
		       "ran in %" PRId64 " file%s, such as %s; give --python INTERPRETER where the "
		       "sources are, or read the output of 'coverage json'",
		       result->totals.traced_files, text_plural(result->totals.traced_files),
		       first->path);
}

static void hold_to(struct stage *stage, const char *name, const char *what,
		    struct maybe_real least, struct maybe_real percent)
{
	/* Rounded down, so that the message never says that 80% is under 80%. */
	if (least.known && percent.known && percent.value < least.value)
		stage_gate(stage, name, "%.2f%% of %s are covered, and --%s asks for %g%%",
			   MIN(percent.value, floor(least.value * 100 - 0.5) / 100), what, name,
			   least.value);
}

void cov_judge(const struct cov_gates *gates, const struct cov_result *result,
	       const struct coverage_summary_record *summary, struct stage *stage)
{
	if (!result->count && !result->unselected && gates->allow_empty && !gates->total.known &&
	    !gates->diff.known)
		return;
	if (!result->count)
		explain_absence(result, stage);
	else if (result->totals.traced_files)
		explain_traces(result,
			       gates->total.known ||
				       (gates->diff.known && !summary->diff_lines.known),
			       stage);
	else if (!result->totals.lines && (gates->total.known || gates->diff.known))
		stage_error(
			stage, "no-coverage", NULL,
			"no measured file has an executable line, so there is nothing to judge");
	hold_to(stage, "fail-under", "the lines", gates->total, summary->percent);
	hold_to(stage, "fail-under-diff", "the changed lines", gates->diff, summary->diff_percent);
}
