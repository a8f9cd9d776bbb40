#include "flakes/issue_list.h"

#include "render/links.h"

bool issue_list_take(struct issue_list *list, const json_t *json, struct flake_issue *issue)
{
	const char *reason = json_get_text(json, "state_reason");
	struct buf url = BUF_INIT;

	link_to_web(&url, json_get_text(json, "html_url"));
	*issue = (struct flake_issue){
		.number = json_get_int(json, "number"),
		.url = arena_strdup(&list->memory, buf_text(&url)),
		.title = arena_strdup(&list->memory, text_or(json_get_text(json, "title"), "")),
		.open = text_equals(json_get_text(json, "state"), "open"),
		.closed_at = github_time(json, "closed_at"),
	};
	buf_release(&url);
	issue->dismissed = !issue->open &&
			   (text_equals(reason, "not_planned") || text_equals(reason, "duplicate"));
	if (issue->number <= 0 ||
	    !issue_body_parse(&issue->body, json_get_text(json, "body"), &list->memory))
		return false;
	issue->given_body = arena_strdup(&list->memory, json_get_text(json, "body"));
	return true;
}

static void take_own(const json_t *json, void *context)
{
	struct issue_list *list = context;
	struct flake_issue issue;

	if (issue_list_take(list, json, &issue))
		*VECTOR_PUSH(list->issues) = issue;
	else
		table_insert(&list->unmarked_titles, issue.title);
}

static int compare_numbers(const void *left, const void *right)
{
	return COMPARE(((const struct flake_issue *)left)->number,
		       ((const struct flake_issue *)right)->number);
}

/* Not by label, which a person may have taken off. */
int issue_list_read(struct issue_list *list, bool closed_too, struct error *err)
{
	struct buf login = BUF_INIT;
	int rc = 0;

	if (github_need_token(list->api.github, err) < 0) {
		list->reply.kind = "bad-token";
		return -1;
	}
	if (!list->account) {
		rc = github_issues_account(&list->api, &login, &list->reply, err);
		list->account = arena_strdup(&list->memory, buf_text(&login));
		buf_release(&login);
	}
	if (rc == 0)
		rc = github_issues_list(&list->api,
					&(struct github_issue_query){ .creator = list->account,
								      .closed_too = closed_too },
					take_own, list, &list->reply, err);
	if (rc < 0)
		list->issues.count = 0;
	VECTOR_SORT(list->issues, compare_numbers);
	return rc;
}

void issue_list_release(struct issue_list *list)
{
	free(list->issues.items);
	table_release(&list->unmarked_titles);
	arena_release(&list->memory);
}

struct app_search {
	struct issue_list *list;
	const char *found;
};

static void take_any(const json_t *json, void *context)
{
	struct app_search *search = context;
	const json_t *author = json_object_get(json, "user");
	const char *login = json_get_text(author, "login");
	struct flake_issue issue;

	if (text_equals(json_get_text(author, "type"), "Bot") &&
	    !text_equals_nocase(login, search->list->account) &&
	    issue_list_take(search->list, json, &issue))
		search->found = arena_strdup(&search->list->memory, login);
}

int issue_list_find_other_app(struct issue_list *list, const char **other, struct error *err)
{
	struct app_search search = { list, NULL };
	int rc =
		github_issues_list(&list->api, &(struct github_issue_query){ .label = ISSUE_LABEL },
				   take_any, &search, &list->reply, err);

	*other = search.found;
	return rc;
}
