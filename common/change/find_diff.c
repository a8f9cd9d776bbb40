#include "change/find_diff.h"

#include "change/pull_request.h"

static int read_diff(struct cov_diff *diff, const struct origin *run, const char *tested_commit,
		     struct arena *memory, struct stage *stage, struct error *err)
{
	struct github *github = github_new(NULL);
	struct pull_request pull;
	const char *shifted = NULL;
	int rc = pull_request_find(&pull, github, run, tested_commit, memory, err);

	if (rc == 0)
		rc = pull_request_diff(&pull, github, run->repo, diff, err);
	if (rc == 0)
		rc = pull_request_find_shifted(&pull, github, run->repo, diff, &shifted, err);
	if (shifted)
		stage_warn(
			stage, "shifted-diff", shifted,
			"the changed lines of %s may be some lines off: the base branch changed it "
			"too, and the merge that was tested is unknown; give --tested-commit",
			shifted);
	github_free(github);
	return rc;
}

bool find_diff(struct cov_diff *diff, const char *tested_commit, bool gated, struct stage *stage)
{
	struct problem_record problem = { .kind = "no-diff",
					  .level = gated ? LEVEL_ERROR : LEVEL_WARNING };
	struct arena memory = { 0 };
	struct origin run;
	struct error err;
	int rc = origin_from_environment(&run, &memory, &err);
	bool wanted = pull_request_is_run(&run);

	if (rc == 0 && wanted)
		rc = read_diff(diff, &run, tested_commit, &memory, stage, &err);
	if (rc < 0)
		stage_problemf(stage, &problem,
			       "the pull request's changed lines are unknown: %s; a checkout with "
			       "fetch-depth: 2 needs no request",
			       err.message);
	arena_release(&memory);
	return rc == 0 && wanted;
}
