/*
 * What an issue remembers, in a hidden line of its body that every later release has to read:
 *
 *	<!-- testpipe-flake v1 {"tests":[{"id":"app.Db::load","status":"flaky",...}],...} -->
 *	the text that the tool keeps
 *	<!-- /testpipe-flake -->
 *
 * Whatever stands before or after these is a person's.
 */
#ifndef FLAKES_ISSUE_STATE_H
#define FLAKES_ISSUE_STATE_H

#include <stdint.h>

#include "base/arena.h"
#include "base/text.h"

/* GitHub's limit on a body, and the share of it that a new issue's hidden line may take. */
#define ISSUE_MAX_BODY_BYTES ((size_t)65535)
#define ISSUE_MAX_NEW_STATE_BYTES ((size_t)20000)
#define ISSUE_MAX_TESTS 50
#define ISSUE_MAX_SIGNATURES 8
#define ISSUE_MAX_CONFIG_BYTES ((size_t)400)

/* Only a flaky test is quarantined. */
enum tracked_status { TRACKED_FLAKY, TRACKED_BROKEN, TRACKED_FIXED, TRACKED_REMOVED };
extern const char *const tracked_status_names[];

/* A failure with which a test has flaked on the base branch. */
struct tracked_error {
	const char *signature; /* As signature_token() spells it. */
	struct texts configs;  /* Where it has; none for anywhere. */
};

struct tracked_test {
	const char *id;
	enum tracked_status status;
	struct tracked_error *errors;
	size_t error_count;
	int64_t runs, bad_runs; /* Up to the last that went wrong. */
	int64_t last_flake;	/* When that run started. */
};

/* Texts other than ids may be NULL. */
struct issue_state {
	struct tracked_test *tests;
	size_t test_count;
	const char *file, *reproduce;	    /* Of the first test that told them. */
	const char *began_after, *began_by; /* Commits. */
	bool closed;			    /* By the tool, with no flake since. */
	const char *digest;		    /* Of the text as the tool last wrote it. */
};

/* A body in pieces. */
struct issue_body {
	const char *before, *text, *after;
	struct issue_state state;
};

/* False if the body has no hidden line that this release can read. Everything lives in memory. */
bool issue_body_parse(struct issue_body *body, const char *given, struct arena *memory);

/* Makes text the body's, unless a person has changed the one that it has. text must outlive it. */
void issue_body_set_text(struct issue_body *body, const char *text, struct arena *memory);

void issue_body_add(struct buf *out, const struct issue_body *body);

/* Adds the lines of a quarantine file that excuse what the state records, with url as their link.
 */
void issue_state_add_entries(struct buf *out, const struct issue_state *state, const char *url);

#endif
