/* The issues that track-flakes has made. Anyone can write a look-alike, so only its account's
 * count. */
#ifndef FLAKES_ISSUE_LIST_H
#define FLAKES_ISSUE_LIST_H

#include "base/table.h"
#include "flakes/issue_state.h"
#include "remote/github_issues.h"

#define ISSUE_LABEL "flaky-test"

struct flake_issue {
	int64_t number;
	const char *url, *title; /* The address is safe in Markdown, and "" if unknown. */
	const char *given_body;
	struct issue_body body;
	bool open;
	bool dismissed; /* Closed as not planned, or as a duplicate. */
	int64_t closed_at;
};

/* Set api and account, which is NULL for the token's own, and zero the rest. */
struct issue_list {
	struct github_issues api;
	const char *account;
	VECTOR(struct flake_issue) issues; /* Oldest first. */
	struct table unmarked_titles;	   /* Of the account's other issues. */
	struct github_reply reply;	   /* Of the last request. */
	struct arena memory;
};

int issue_list_read(struct issue_list *list, bool closed_too, struct error *err);
void issue_list_release(struct issue_list *list);

/* Takes an issue as the API gives it. False if it has no hidden line. */
bool issue_list_take(struct issue_list *list, const json_t *json, struct flake_issue *issue);

/*
 * An app's token may not ask whose it is, so under a wrong account the tool would not find its own
 * issues again. Sets *other to another app that has made such issues, or to NULL.
 */
int issue_list_find_other_app(struct issue_list *list, const char **other, struct error *err);

#endif
