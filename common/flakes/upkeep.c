#include "flakes/upkeep.h"

#include <inttypes.h>

#include "base/diag.h"
#include "flakes/issue_text.h"
#include "stream/records_flakes.h"

/* For the closing note, and what the hidden line gains with the text's digest. */
#define SPARE_BYTES 1000

struct upkeep {
	struct stage *stage;
	struct issue_list *list;
	const struct upkeep_options *options;
	struct issue_rules rules;
	struct issue_sources sources;
	struct table tracked; /* The ids that have an issue. */
	bool stopped;	      /* No further request would fare better. */
};

static void report(struct upkeep *upkeep, enum issue_action action, const struct flake_issue *issue)
{
	const struct issue_state *state = &issue->body.state;
	const char **ids = xcalloc(state->test_count, sizeof(*ids));
	bool dry_run = upkeep->options->dry_run;
	struct buf line = BUF_INIT;

	for (size_t i = 0; i < state->test_count; i++)
		ids[i] = state->tests[i].id;
	stage_emit(upkeep->stage, &issue_type,
		   &(struct issue_record){ .action = action,
					   .number = issue->number,
					   .url = issue->url,
					   .title = issue->title,
					   .tests = { ids, state->test_count },
					   .dry_run = dry_run });
	buf_printf(&line, "%s %s", dry_run ? "Would have" : "Have", issue_action_names[action]);
	if (issue->number)
		buf_printf(&line, " #%" PRId64, issue->number);
	buf_puts(&line, ": ");
	text_add_inert(&line, issue->title);
	/* In a pipe, nothing else would show what the rehearsal found. */
	if (dry_run && !stage_is_text(upkeep->stage))
		diag_print(NULL, "%s", line.data);
	buf_putc(&line, '\n');
	stage_print(upkeep->stage, &line);
	buf_release(&line);
	free(ids);
}

static void check_new_issue(struct upkeep *upkeep, const json_t *made)
{
	const char *author = json_get_text(json_object_get(made, "user"), "login");

	if (!text_equals_nocase(author, upkeep->list->account)) {
		stage_warn(upkeep->stage, "wrong-account", NULL,
			   "the token writes as %s, so its issues are not found again; give "
			   "--account with that name",
			   text_or(author, "another account"));
		upkeep->stopped = true;
	} else if (!json_array_size(json_object_get(made, "labels"))) {
		stage_warn(upkeep->stage, "no-permission", NULL,
			   "GitHub dropped the label " ISSUE_LABEL ", as %s has no push access",
			   author);
	}
}

/* Takes fields. A new issue gets its number and address. */
static bool write_issue(struct upkeep *upkeep, enum issue_action action, struct flake_issue *issue,
			json_t *fields)
{
	struct github_reply *reply = &upkeep->list->reply;
	bool done = upkeep->options->dry_run;
	json_t *made = NULL;
	struct error err;

	if (!fields)
		out_of_memory();
	if (!done)
		made = github_issues_write(&upkeep->list->api, issue->number, fields, reply, &err);
	if (made) {
		if (!issue->number) {
			struct flake_issue taken;

			issue_list_take(upkeep->list, made, &taken);
			issue->number = taken.number;
			issue->url = taken.url;
			check_new_issue(upkeep, made);
		}
		issue->open = action != ISSUE_CLOSED;
		done = true;
	} else if (!done) {
		stage_warn(upkeep->stage, reply->kind, NULL, "the issue \"%s\" %s %s: %s",
			   issue->title, reply->uncertain ? "may not have been" : "was not",
			   issue_action_names[action], err.message);
		upkeep->stopped = reply->status != HTTP_UNPROCESSABLE && !reply->uncertain;
	}
	if (done)
		report(upkeep, action, issue);
	json_decref(made);
	json_decref(fields);
	return done;
}

/* The body, with the text made anew. It lives as long as the list. */
static const char *rewrite(struct upkeep *upkeep, struct issue_body *body)
{
	struct arena *memory = &upkeep->list->memory;
	struct issue_body bare = *body;
	struct buf out = BUF_INIT;
	const char *whole;
	size_t room;

	bare.text = NULL;
	issue_body_add(&out, &bare);
	room = ISSUE_MAX_BODY_BYTES - MIN(out.len + SPARE_BYTES, ISSUE_MAX_BODY_BYTES);
	buf_clear(&out);
	issue_text_add(&out, &body->state, &upkeep->sources, room);
	issue_body_set_text(body, arena_strdup(memory, buf_text(&out)), memory);
	buf_clear(&out);
	issue_body_add(&out, body);
	whole = arena_strdup(memory, buf_text(&out));
	buf_release(&out);
	return whole;
}

static bool differ_but_for_line_ends(const char *a, const char *b)
{
	for (;; a++, b++) {
		a += strspn(a, "\r");
		b += strspn(b, "\r");
		if (*a != *b || !*a)
			return *a != *b;
	}
}

/* The title and the labels are left to people. */
static void keep_up(struct upkeep *upkeep, struct flake_issue *issue)
{
	struct issue_state *state = &issue->body.state;
	const char *body;

	if (issue->open && !issue_rules_apply(&upkeep->rules, state))
		return;
	if (!issue->open) {
		if (!issue->dismissed &&
		    issue_rules_revive(&upkeep->rules, state, issue->closed_at))
			write_issue(upkeep, ISSUE_REOPENED, issue,
				    json_pack("{ss ss ss}", "body", rewrite(upkeep, &issue->body),
					      "state", "open", "state_reason", "reopened"));
	} else if (issue_rules_review(&upkeep->rules, state)) {
		write_issue(upkeep, ISSUE_CLOSED, issue,
			    json_pack("{ss ss ss}", "body", rewrite(upkeep, &issue->body), "state",
				      "closed", "state_reason", "completed"));
	} else if (differ_but_for_line_ends(body = rewrite(upkeep, &issue->body),
					    issue->given_body)) {
		write_issue(upkeep, ISSUE_UPDATED, issue, json_pack("{ss}", "body", body));
	}
}

/* Two runs that overlap can each open an issue. The older stays. */
static void review_issues(struct upkeep *upkeep)
{
	struct table kept = { 0 };

	for (size_t i = 0; i < upkeep->list->issues.count && !upkeep->stopped; i++) {
		struct flake_issue *issue = &upkeep->list->issues.items[i];
		bool is_duplicate = true;

		for (size_t t = 0; t < issue->body.state.test_count; t++)
			is_duplicate &= !table_insert(&kept, issue->body.state.tests[t].id);
		if (!is_duplicate)
			keep_up(upkeep, issue);
		else if (issue->open)
			write_issue(upkeep, ISSUE_CLOSED, issue,
				    json_pack("{ss ss}", "state", "closed", "state_reason",
					      "duplicate"));
	}
	table_release(&kept);
}

/* With no issue of its own yet, the account may be a wrong guess. */
static bool is_sure_of_account(struct upkeep *upkeep)
{
	const char *other = NULL;
	struct error err;

	if (upkeep->list->issues.count || !text_equals(upkeep->list->account, GITHUB_ACTIONS_BOT))
		return true;
	if (issue_list_find_other_app(upkeep->list, &other, &err) < 0) {
		stage_warn(upkeep->stage, upkeep->list->reply.kind, NULL, "no issue was opened: %s",
			   err.message);
		return false;
	}
	if (other)
		stage_warn(
			upkeep->stage, "wrong-account", NULL,
			"no issue was opened, as %s keeps them; if the token is that app's, give "
			"--account with that name, and otherwise close its issues",
			other);
	return !other;
}

static void open_issues(struct upkeep *upkeep)
{
	struct new_issues wanted = { 0 };
	struct buf title = BUF_INIT;
	size_t tries = 0;

	issue_rules_find_new(&upkeep->rules, &upkeep->tracked, &wanted);
	if (wanted.count && !is_sure_of_account(upkeep))
		wanted.count = 0;
	for (size_t i = 0; i < wanted.count && !upkeep->stopped; i++) {
		struct flake_issue issue = { .url = "", .body.state = wanted.items[i].state };

		buf_clear(&title);
		issue_text_add_title(&title, &issue.body.state, wanted.items[i].shared);
		/* A person has taken that one over, hidden line and all. */
		if (table_has(&upkeep->list->unmarked_titles, title.data))
			continue;
		if (++tries > UPKEEP_MAX_NEW_ISSUES)
			continue;
		issue.title = arena_strdup(&upkeep->list->memory, title.data);
		if (write_issue(upkeep, ISSUE_OPENED, &issue,
				json_pack("{ss ss s[s]}", "title", issue.title, "body",
					  rewrite(upkeep, &issue.body), "labels", ISSUE_LABEL)))
			*VECTOR_PUSH(upkeep->list->issues) = issue;
	}
	if (tries > UPKEEP_MAX_NEW_ISSUES)
		stage_warn(upkeep->stage, "issues-put-off", NULL,
			   "a run opens at most %d issues; later runs will open the other %zu",
			   UPKEEP_MAX_NEW_ISSUES, tries - UPKEEP_MAX_NEW_ISSUES);
	buf_release(&title);
	free(wanted.items);
}

static bool is_wanted(const char *id, bool troubled, void *tracked)
{
	return troubled || table_has(tracked, id);
}

static bool is_recorded(const struct run_list *run_list, const struct origin *judged)
{
	for (size_t i = 0; i < run_list->runs.count; i++)
		if (run_list->runs.items[i]->run_id == judged->run_id &&
		    !text_compare(run_list->runs.items[i]->sha, judged->sha))
			return true;
	return false;
}

void upkeep_run(struct stage *stage, struct issue_list *list, const struct upkeep_options *options,
		const struct origin *judged, const struct table *sources)
{
	struct stories stories;
	struct upkeep upkeep = {
		.stage = stage,
		.list = list,
		.options = options,
		.rules = { &stories, options->min_flaky_runs, options->days, sources,
			   &list->memory },
		.sources = { &stories, codeowners_open(), list->api.repo },
	};
	const struct story_options reading = { options->history_path, options->base_branch,
					       is_wanted, &upkeep.tracked };
	struct error err;

	for (size_t i = 0; i < list->issues.count; i++)
		for (size_t t = 0; t < list->issues.items[i].body.state.test_count; t++)
			table_insert(&upkeep.tracked, list->issues.items[i].body.state.tests[t].id);
	if (stories_read(&stories, &reading, &err) < 0) {
		stage_warn(stage, "bad-history", options->history_path, "%s; no issue was changed",
			   err.message);
	} else if (!is_recorded(&stories.run_list, judged)) {
		stage_warn(stage, "unknown-run", options->history_path,
			   "%s lacks this run, so no issue was changed; give flaky-tally --record",
			   options->history_path);
	} else {
		review_issues(&upkeep);
		if (!upkeep.stopped)
			open_issues(&upkeep);
	}
	stories_release(&stories);
	codeowners_free(upkeep.sources.owners);
	table_release(&upkeep.tracked);
}
