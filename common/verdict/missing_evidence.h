/* The checks for missing evidence that need the whole tally. Each raises its own problems. */
#ifndef VERDICT_MISSING_EVIDENCE_H
#define VERDICT_MISSING_EVIDENCE_H

#include "stream/stage.h"
#include "verdict/tally.h"

/* Problems of one kind beyond this many are only counted. */
#define MISSING_EVIDENCE_MAX_NAMED 100

/* Does the problem leave the run being judged incomplete, or would it but for --best-effort? */
bool missing_evidence_is_kind(const struct problem_record *problem);

/* Raises no-tests. */
void missing_evidence_raise_no_tests(struct stage *stage);

/* Warns shard-overlap of each test that ran in several shards. order is test_index_sorted(). */
void missing_evidence_check_overlap(const struct tally *tally, const uint32_t *order,
				    struct stage *stage);

/* Raises missing-test for each id in the file at path that the run does not have, and adds it
 * to unrun unless that is NULL. */
void missing_evidence_check_expected(const struct tally *tally, const char *path,
				     struct table *unrun, struct stage *stage);

#endif
