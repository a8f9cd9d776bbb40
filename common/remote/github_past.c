#include "remote/github_past.h"

#include "base/path.h"
#include "remote/url.h"

#define MAX_PAGES (GITHUB_MAX_PAST_RUNS / 100)

struct search {
	const struct past_query *query;
	struct past_runs *past;
	struct arena *memory;
	int64_t pages;
	int64_t last_created;
	bool unordered, had_enough;
};

static int compare_newest_first(const void *a, const void *b)
{
	const struct github_run *one = a, *other = b;
	int order = one->created && other->created ? COMPARE(other->created, one->created) : 0;

	return order ? order : COMPARE(other->origin.run_id, one->origin.run_id);
}

/* These conclusions are of runs in which no job ran. */
static bool ran(const json_t *run)
{
	static const char *const idle[] = { "skipped", "action_required", "startup_failure" };

	return !texts_contain((struct texts){ idle, ARRAY_LEN(idle) },
			      text_or(json_get_text(run, "conclusion"), ""));
}

/* GitHub's branch filter goes by name alone, which a fork's or a pull request's head may share. */
static bool is_wanted(const struct past_query *query, const struct github_run *run)
{
	const struct github_run *before = query->before;
	const struct origin *origin = &run->origin;

	if (origin->run_id <= 0 || origin->fork || run->unfinished)
		return false;
	if (query->branch && (!text_equals(origin->branch, query->branch) ||
			      text_starts_with(origin->event, "pull_request")))
		return false;
	return !before->origin.run_id ||
	       (origin->run_id != before->origin.run_id && compare_newest_first(before, run) < 0);
}

static void take_run(const json_t *json, void *context)
{
	struct search *search = context;
	struct github_run run;

	github_run_from_json(&run, json, search->query->repo, search->memory);
	run.origin.past = true;
	search->unordered |= search->last_created && run.created > search->last_created;
	search->last_created = run.created;
	if (ran(json) && is_wanted(search->query, &run))
		*VECTOR_PUSH(search->past->runs) = run;
}

/* No order is promised, so it is trusted only once it has held for a page more than was needed. */
static bool has_enough(void *context)
{
	struct search *search = context;
	bool settled = search->had_enough && !search->unordered;

	search->had_enough = (int64_t)search->past->runs.count >= search->query->count;
	return settled || ++search->pages >= MIN(search->query->max_pages, MAX_PAGES);
}

int github_find_past(struct github *github, const struct past_query *query, struct past_runs *past,
		     struct arena *memory, struct github_reply *reply, struct error *err)
{
	struct search search = { .query = query, .past = past, .memory = memory };
	struct github_listing listing = { "workflow_runs", take_run, has_enough, &search };
	struct github_call call = { .permission = GITHUB_READ_ACTIONS };
	struct buf path = BUF_INIT;
	int rc;

	buf_printf(&path, "/repos/%s/actions/workflows/", query->repo);
	url_add_encoded(&path, path_base(query->workflow));
	buf_puts(&path, "/runs?status=completed&exclude_pull_requests=true&per_page=");
	buf_puts(&path, GITHUB_PAGE_SIZE);
	url_add_parameter(&path, "branch", query->branch);
	call.path = path.data;
	rc = github_list(github, &call, &listing, reply, err);
	VECTOR_SORT(past->runs, compare_newest_first);
	past->runs.count = MIN(past->runs.count, (size_t)query->count);
	buf_release(&path);
	return rc;
}
