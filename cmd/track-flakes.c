/* track-flakes: keeps a GitHub issue for each flaky test. */
#include "base/env.h"
#include "flakes/track.h"

#define DEFAULT_FLAKY_RUNS 3
#define DEFAULT_DAYS 14
#define MAX_DAYS 36500

struct settings {
	struct stage_options stage;
	struct track_options tracking;
	bool list;
};

static void check_usage(struct settings *settings, struct texts operands)
{
	struct track_options *tracking = &settings->tracking;
	const struct upkeep_options *upkeep = &tracking->upkeep;

	if (settings->list &&
	    (operands.count || upkeep->history_path || upkeep->dry_run || upkeep->min_flaky_runs ||
	     upkeep->days || settings->stage.format == FORMAT_JSON))
		cli_fail("--list only prints a quarantine file, so it takes no input, history, "
			 "rule, --dry-run or --format json");
	if (!settings->list && !text_or(upkeep->history_path, NULL))
		cli_fail("give --history FILE, which flaky-tally --record writes, or --list");
	if (settings->list && !tracking->repo)
		tracking->repo = env_text("GITHUB_REPOSITORY");
	if (tracking->repo ? !github_is_repo(tracking->repo) : settings->list)
		cli_fail("give the repository as --repo OWNER/NAME");
}

int main(int argc, char **argv)
{
	struct settings settings = { .tracking = { .upkeep.base_branch = "main",
						   .retry = RETRY_OPTIONS_INIT } };
	struct upkeep_options *upkeep = &settings.tracking.upkeep;
	const struct cli_option options[] = {
		CLI_TEXT("history", &upkeep->history_path, "FILE",
			 "the history that flaky-tally has recorded this run in"),
		CLI_TEXT("base-branch", &upkeep->base_branch, "NAME",
			 "the branch whose runs change issues (default: main)"),
		CLI_INT("min-flakes", &upkeep->min_flaky_runs, "N", 1, INT32_MAX,
			"open an issue once a test has flaked in N runs (default: 3)"),
		CLI_INT("days", &upkeep->days, "N", 1, MAX_DAYS, "within N days (default: 14)"),
		CLI_FLAG("dry-run", &upkeep->dry_run, "say what would change, and change nothing"),
		CLI_FLAG("list", &settings.list, "print the open issues as a quarantine file"),
		STAGE_OPTIONS(&settings.stage),
		CLI_HEADING("GitHub"),
		CLI_TEXT("repo", &settings.tracking.repo, "OWNER/NAME",
			 "the repository of the issues (default: the run's)"),
		CLI_TEXT("account", &settings.tracking.account, "LOGIN",
			 "the account whose issues count (default: the token's)"),
		RETRY_OPTIONS(&settings.tracking.retry),
		CLI_END,
	};
	const struct cli cli = {
		.name = "track-flakes",
		.usage = "--history FILE [OPTION]... [STREAM]...\n--list [OPTION]...",
		.summary = "Keep a GitHub issue for each flaky test, and quarantine by them.",
		.options = options,
	};
	struct texts paths = cli_parse(&cli, argc, argv);
	struct stage *stage;

	check_usage(&settings, paths);
	if (settings.list) {
		settings.stage.format = FORMAT_TEXT;
		stage = stage_new(&settings.stage);
		track_list(stage, &settings.tracking);
		return stage_finish(stage);
	}
	upkeep->min_flaky_runs =
		upkeep->min_flaky_runs ? upkeep->min_flaky_runs : DEFAULT_FLAKY_RUNS;
	upkeep->days = upkeep->days ? upkeep->days : DEFAULT_DAYS;
	paths = cli_operands_or_stdin(&cli, paths);
	stage = stage_new(&settings.stage);
	track_run(stage, paths, &settings.tracking);
	return stage_finish(stage);
}
