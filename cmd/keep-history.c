/* keep-history: carries what the base branch's runs remember from one run to the next. */
#include "base/env.h"
#include "change/git.h"
#include "keep/keep.h"

struct settings {
	struct keep_options keep;
	struct stage_options stage;
	const char *restore, *save;
};

static void check_usage(const struct settings *settings, struct texts operands)
{
	const struct keep_options *keep = &settings->keep;

	if (!settings->restore == !settings->save || !text_or(keep->folder, NULL))
		cli_fail("give either --restore DIR or --save DIR");
	if (settings->restore &&
	    (operands.count || keep->durations || keep->baseline || keep->coverage))
		cli_fail("--restore takes no input, --durations, --baseline or --coverage");
	if (settings->save && (keep->cache_file || keep->for_base))
		cli_fail("--cache-file or --base-coverage needs --restore");
	if (keep->tested_commit && (!keep->for_base || !git_is_hash(keep->tested_commit)))
		cli_fail("--tested-commit takes a commit's hash, and needs --base-coverage");
	if (keep->storage.s3_url && !s3_url_key(keep->storage.s3_url))
		cli_fail("--s3 takes s3://BUCKET/PREFIX, not '%s'", keep->storage.s3_url);
	if (!text_or(keep->storage.key, NULL) &&
	    !(env_text("GITHUB_WORKFLOW") && env_text("GITHUB_JOB")))
		cli_fail("outside a workflow, name the history with --key");
}

static struct texts parse_options(struct settings *settings, int argc, char **argv)
{
	struct keep_options *keep = &settings->keep;
	const struct cli_option options[] = {
		CLI_TEXT("restore", &settings->restore, "DIR", "bring what is remembered into DIR"),
		CLI_TEXT("save", &settings->save, "DIR",
			 "pack DIR for later runs, if this is a run of the base branch"),
		CLI_TEXT("key", &keep->storage.key, "TEXT",
			 "the history's name (default: WORKFLOW/JOB)"),
		CLI_TEXT("base-branch", &keep->storage.base_branch, "NAME",
			 "the branch whose runs are remembered (default: main)"),
		CLI_TEXT("s3", &keep->storage.s3_url, "URL",
			 "keep it under s3://BUCKET/PREFIX, not in artifacts"),
		STAGE_OPTIONS(&settings->stage),
		CLI_HEADING("Restoring"),
		CLI_TEXT("cache-file", &keep->cache_file, "FILE",
			 "also take this copy, or bare history, if it exists"),
		CLI_FLAG("base-coverage", &keep->for_base,
			 "bring the coverage of the commit that a pull request is based on"),
		CLI_TEXT("tested-commit", &keep->tested_commit, "SHA",
			 "the commit that its tests ran on (default: the merge commit)"),
		CLI_HEADING("Saving, from a complete run only"),
		CLI_TEXT("durations", &keep->durations, "FILE", "the run's durations file"),
		CLI_TEXT("baseline", &keep->baseline, "FILE", "its duration baseline"),
		CLI_TEXT("coverage", &keep->coverage, "DIR", "its coverage export"),
		CLI_HEADING("Network"),
		RETRY_OPTIONS(&keep->storage.retry),
		CLI_END,
	};
	const struct cli cli = {
		.name = "keep-history",
		.usage = "[OPTION]... --restore DIR\n[OPTION]... --save DIR [STREAM]...",
		.summary = "Carry what the base branch's runs remember from one run to the next.",
		.notes = "DIR holds history.sqlite, durations.json, baseline.json and coverage/.\n"
			 "The token comes from GH_TOKEN or GITHUB_TOKEN and needs 'actions: "
			 "read';\nS3 is reached with the usual AWS_* variables.\n",
		.options = options,
	};
	struct texts operands = cli_parse(&cli, argc, argv);

	keep->folder = settings->restore ? settings->restore : settings->save;
	check_usage(settings, operands);
	return settings->save ? cli_operands_or_stdin(&cli, operands) : operands;
}

int main(int argc, char **argv)
{
	struct settings settings = { .keep.storage = { .base_branch = "main",
						       .retry = RETRY_OPTIONS_INIT } };
	struct texts inputs = parse_options(&settings, argc, argv);
	struct keep_options *keep = &settings.keep;
	char *own_key = xasprintf("%s/%s", text_or(env_text("GITHUB_WORKFLOW"), ""),
				  text_or(env_text("GITHUB_JOB"), ""));
	struct stage *stage = stage_new(&settings.stage);
	struct arena memory = { 0 };
	struct error err;

	keep->storage.key = text_or(keep->storage.key, own_key);
	if (origin_from_environment(&keep->run, &memory, &err) < 0)
		stage_warn(stage, "bad-event", NULL, "%s", err.message);
	if (settings.restore)
		keep_restore(keep, stage);
	else
		keep_save(keep, inputs, stage);
	arena_release(&memory);
	free(own_key);
	return stage_finish(stage);
}
