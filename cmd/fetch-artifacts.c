/* fetch-artifacts: downloads a workflow run's artifacts from GitHub and S3. */
#include <inttypes.h>

#include "base/env.h"
#include "base/pool.h"
#include "cli/grid.h"
#include "remote/fetch.h"
#include "remote/github_past.h"
#include "remote/placeholders.h"
#include "remote/url.h"

/* Downloads wait for the network, not for a processor; GitHub allows 100 requests at once. */
#define DEFAULT_JOBS 16
/* Half of what a repository's GITHUB_TOKEN may make in an hour. */
#define DEFAULT_MAX_REQUESTS 500

struct settings {
	struct fetch_options fetch;
	struct stage_options stage;
};

static struct texts parse_options(struct settings *settings, int argc, char **argv)
{
	const struct cli_option options[] = {
		CLI_TEXT("repo", &settings->fetch.run.repo, "OWNER/NAME",
			 "the repository (default: this workflow's)"),
		CLI_INT("run", &settings->fetch.run.run_id, "ID", 1, INT64_MAX,
			"the run (default: this one, or the one that triggered it)"),
		CLI_INT("attempt", &settings->fetch.run.attempt, "N", 1, GITHUB_MAX_ATTEMPTS,
			"take the run as it stood after attempt N"),
		CLI_FLAG("only-attempt", &settings->fetch.selection.only_attempt,
			 "take just what was made in that attempt"),
		CLI_LIST("name", &settings->fetch.selection.names, "GLOB",
			 "take only artifacts with such a name"),
		CLI_FLAG("reports", &settings->fetch.selection.reports,
			 "take only artifacts named for tests, JUnit or coverage"),
		CLI_LIST("ignore-job", &settings->fetch.ignored_jobs, "GLOB",
			 "do not warn if such a job failed"),
		CLI_TEXT("dir", &settings->fetch.queue.dir, "DIR",
			 "save under DIR (default $RUNNER_TEMP/testpipe or .testpipe)"),
		CLI_FLAG("list", &settings->fetch.queue.list_only,
			 "list the artifacts and download nothing"),
		STAGE_SOURCE_OPTIONS(&settings->stage),
		CLI_HEADING("S3"),
		CLI_TEXT("s3", &settings->fetch.s3_url, "URL",
			 "also fetch s3://BUCKET/PREFIX; it may hold {repo}, {run_id} and "
			 "{attempt}"),
		CLI_FLAG("no-github", &settings->fetch.no_github, "fetch from S3 alone"),
		CLI_HEADING("Earlier runs"),
		CLI_INT("last", &settings->fetch.last, "N", 1, GITHUB_MAX_PAST_RUNS,
			"also fetch the N runs before this one, marked as past"),
		CLI_FLAG("only-past", &settings->fetch.only_past, "leave out this run itself"),
		CLI_TEXT("workflow", &settings->fetch.workflow, "FILE",
			 "their workflow (default: the run's own)"),
		CLI_TEXT("branch", &settings->fetch.branch, "NAME",
			 "only that branch's own runs, no pull request's"),
		CLI_INT("max-requests", &settings->fetch.max_requests, "N", 1, INT32_MAX,
			"spend at most N API requests on them (default 500)"),
		CLI_HEADING("Network"),
		CLI_INT("jobs", &settings->fetch.queue.jobs, "N", 1, POOL_MAX_THREADS,
			"download N artifacts at once (default 16)"),
		RETRY_OPTIONS(&settings->fetch.retry),
		CLI_END,
	};
	const struct cli cli = {
		.name = "fetch-artifacts",
		.usage = "[OPTION]... [RUN_URL]",
		.summary = "Download a workflow run's artifacts from GitHub and S3.",
		.notes = "In a workflow it needs no options. The token comes from GH_TOKEN or "
			 "GITHUB_TOKEN\n"
			 "and needs 'actions: read'; S3 is reached with the usual AWS_* "
			 "variables.\n",
		.options = options,
	};

	return cli_parse(&cli, argc, argv);
}

static void take_run_url(struct fetch_options *options, const char *url, struct arena *memory)
{
	struct origin *run = &options->run;
	struct origin named = { 0 };

	if (!github_parse_run_url(url, &named, memory))
		cli_fail("'%s' is not of the form https://github.com/OWNER/NAME/actions/runs/ID",
			 url);
	if ((run->repo && !text_equals_nocase(run->repo, named.repo)) ||
	    (run->run_id && run->run_id != named.run_id))
		cli_fail("the URL and --repo or --run name different runs");
	/* A pasted address must not decide who gets the token. */
	if (!options->no_github && !env_text("GITHUB_API_URL") &&
	    !url_same_origin(url, "https://github.com"))
		cli_fail("the URL is not on github.com; set GITHUB_API_URL to that server's API");
	origin_complete(run, &named);
}

/* What the options leave open comes from the workflow, unless they name another run. */
static int complete_run(struct fetch_options *options, struct arena *memory, struct error *err)
{
	struct origin *run = &options->run;
	struct origin ambient;

	if (origin_from_environment(&ambient, memory, err) < 0) {
		run->repo = text_or(run->repo, env_text("GITHUB_REPOSITORY"));
		return run->run_id ? 0 : -1;
	}
	if (run->repo && ambient.repo && !text_equals_nocase(run->repo, ambient.repo))
		return 0;
	run->repo = text_or(run->repo, ambient.repo);
	if (!run->run_id || run->run_id == ambient.run_id)
		origin_complete(run, &ambient);
	run->attempt = MIN(run->attempt, GITHUB_MAX_ATTEMPTS);
	options->inside = run->run_id == env_number("GITHUB_RUN_ID");
	return 0;
}

static void check_s3_usage(const struct fetch_options *options)
{
	struct origin run = options->run;
	struct buf filled = BUF_INIT;
	struct error err;
	int rc;

	if (!s3_url_key(options->s3_url))
		cli_fail("--s3 takes s3://BUCKET/PREFIX, not '%s'", options->s3_url);
	/* The attempt can be found out, and earlier runs bring their own ids. */
	run.attempt = 1;
	run.run_id = options->last ? 1 : run.run_id;
	rc = placeholders_fill(&filled, options->s3_url, &run, &err);
	buf_release(&filled);
	if (rc < 0)
		cli_fail("--s3: %s", err.message);
}

static void check_usage(const struct fetch_options *options)
{
	const struct origin *run = &options->run;

	if (run->repo && !github_is_repo(run->repo))
		cli_fail("the repository must be OWNER/NAME, not '%s'", run->repo);
	if (!options->last && (options->workflow || options->branch || options->only_past))
		cli_fail("say how many earlier runs to fetch with --last");
	if (options->no_github && !options->s3_url)
		cli_fail("--no-github leaves nothing to fetch; add --s3");
	if (options->no_github && options->last)
		cli_fail("--last finds the earlier runs on GitHub, so it cannot go with "
			 "--no-github");
	if (options->no_github && options->selection.only_attempt && !run->attempt)
		cli_fail("--only-attempt with --no-github needs --attempt");
	if (!options->no_github && (!run->repo || !(run->run_id || options->workflow)))
		cli_fail("outside a workflow, give a run's URL, or --repo and --run");
	if (options->s3_url)
		check_s3_usage(options);
}

struct overview {
	struct grid *grid; /* NULL unless the output is text. */
	int64_t count, bytes;
};

static void add_row(const struct artifact_record *artifact, void *context)
{
	struct overview *overview = context;
	const struct origin *origin = &artifact->origin;
	struct buf cell = BUF_INIT;

	if (!overview->grid)
		return;
	overview->count++;
	overview->bytes = number_sum(overview->bytes, artifact->bytes.value);
	grid_text(overview->grid, origin->artifact);
	if (origin->past)
		buf_printf(&cell, "run %" PRId64 ", ", origin->run_id);
	if (origin->attempt)
		buf_printf(&cell, "attempt %" PRId64 ", ", origin->attempt);
	grid_printf(overview->grid, "%s%s%s", buf_text(&cell), artifact->source,
		    origin->superseded ? " (superseded)" : "");
	buf_clear(&cell);
	if (artifact->bytes.known)
		number_add_bytes(&cell, artifact->bytes.value);
	grid_text(overview->grid, buf_text(&cell));
	if (artifact->path)
		grid_text(overview->grid, artifact->path);
	buf_release(&cell);
}

static void print_overview(const struct overview *overview, struct stage *stage)
{
	struct buf text = BUF_INIT;

	grid_render(overview->grid, &text);
	buf_printf(&text, "%" PRId64 " artifact%s, ", overview->count,
		   text_plural(overview->count));
	number_add_bytes(&text, overview->bytes);
	buf_putc(&text, '\n');
	stage_print(stage, &text);
	buf_release(&text);
}

static void fetch_and_show(struct fetch_options options, struct stage *stage)
{
	struct overview overview = { 0 };

	if (stage_is_text(stage))
		overview.grid = grid_new(options.queue.list_only ? "Artifact|From|>Size"
								 : "Artifact|From|>Size|Saved as");
	options.queue.watch = add_row;
	options.queue.context = &overview;
	fetch(&options, stage);
	if (overview.count)
		print_overview(&overview, stage);
	grid_free(overview.grid);
}

int main(int argc, char **argv)
{
	struct settings settings = { .fetch = { .max_requests = DEFAULT_MAX_REQUESTS,
						.retry = RETRY_OPTIONS_INIT,
						.queue.jobs = DEFAULT_JOBS } };
	struct texts operands = parse_options(&settings, argc, argv);
	struct fetch_options *options = &settings.fetch;
	struct arena memory = { 0 };
	struct stage *stage;
	struct error err;
	bool run_is_known;

	if (operands.count > 1)
		cli_fail("give one run's URL at most; quote a glob for --name");
	if (operands.count)
		take_run_url(options, operands.items[0], &memory);
	run_is_known = complete_run(options, &memory, &err) == 0;
	options->only_past |= options->last && !options->run.run_id;
	if (run_is_known)
		check_usage(options);

	stage = stage_new(&settings.stage);
	if (run_is_known)
		fetch_and_show(*options, stage);
	else
		stage_error(stage, "bad-event", NULL, "%s; pass --run", err.message);
	arena_release(&memory);
	return stage_finish(stage);
}
