/* What people read in a flaky test's issue. No text from a report is taken for Markdown. */
#ifndef FLAKES_ISSUE_TEXT_H
#define FLAKES_ISSUE_TEXT_H

#include "checkout/codeowners.h"
#include "flakes/issue_state.h"
#include "flakes/story.h"

struct issue_sources {
	const struct stories *stories;
	struct codeowners *owners;
	const char *repo;
};

/* shared is the file or the error that several tests have in common. */
void issue_text_add_title(struct buf *out, const struct issue_state *state, const char *shared);

/* Adds at most about max_bytes. A run in which the tests pass changes nothing in it. */
void issue_text_add(struct buf *out, const struct issue_state *state,
		    const struct issue_sources *sources, size_t max_bytes);

#endif
