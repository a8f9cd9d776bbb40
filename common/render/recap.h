/* A tally for people: failures, flaky tests, problems, and one line of totals. */
#ifndef RENDER_RECAP_H
#define RENDER_RECAP_H

#include "base/buf.h"
#include "stream/records_stream.h"
#include "stream/records_verdicts.h"

struct recap;

/* base_branch must outlive the recap. */
struct recap *recap_new(const char *base_branch);
void recap_free(struct recap *recap);

/* Each keeps what it will show, so the records need not last. */
void recap_add_test(struct recap *recap, const struct test_record *test);
void recap_add_change(struct recap *recap, const struct change_record *change);
void recap_add_release(struct recap *recap, const struct release_record *release);
void recap_add_problem(struct recap *recap, const struct problem_record *problem);

/* hint is trusted text. */
void recap_add_hint(struct recap *recap, const char *hint);

/* Adds it all as it should look on standard output. */
void recap_render(struct recap *recap, const struct summary_record *summary, struct buf *out);

#endif
