/* Suggests --repeats and --retries where they would change a verdict, the latter only if it is
 * safe. */
#ifndef JUDGE_RETRY_HINTS_H
#define JUDGE_RETRY_HINTS_H

#include "base/table.h"
#include "verdict/verdict.h"

/* All zeros is empty. */
struct retry_hints {
	bool repeats_would_matter;
	/* Configurations in which --retries would forgive a repeat, and a failure of another kind.
	 */
	struct table safe, unsafe;
};

void retry_hints_release(struct retry_hints *hints);

/* Takes a test that both passed and failed, as it was judged under rules. */
void retry_hints_add(struct retry_hints *hints, const struct sightings *sightings,
		     const struct judgement *judgement, struct verdict_rules rules,
		     const char *classname);

void retry_hints_write(const struct retry_hints *hints, struct buf *out);

#endif
