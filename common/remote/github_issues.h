/* A repository's issues. Each function leaves no JSON in reply. */
#ifndef REMOTE_GITHUB_ISSUES_H
#define REMOTE_GITHUB_ISSUES_H

#include "remote/github.h"

/* Set the first two members and zero the rest. */
struct github_issues {
	struct github *github;
	const char *repo; /* OWNER/NAME */
	bool has_written;
};

/* Replaces login with the token's account. An app's token may not ask, and counts as a workflow's.
 */
int github_issues_account(struct github_issues *issues, struct buf *login,
			  struct github_reply *reply, struct error *err);

/* NULL texts select nothing out. */
struct github_issue_query {
	const char *creator, *label;
	bool closed_too;
};

/* Hands over the issues, oldest first, and no pull request. Each is valid until take returns. */
int github_issues_list(struct github_issues *issues, const struct github_issue_query *query,
		       void (*take)(const json_t *issue, void *context), void *context,
		       struct github_reply *reply, struct error *err);

/*
 * Sets the fields of the issue of that number; with 0, makes one, and never twice. Gives the issue
 * as it now is, for json_decref(), or NULL. Writes are a second apart, as GitHub asks.
 */
json_t *github_issues_write(struct github_issues *issues, int64_t number, const json_t *fields,
			    struct github_reply *reply, struct error *err);

#endif
