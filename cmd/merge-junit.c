/* merge-junit: reads test reports of any format, and checks that none is missing. */
#include <inttypes.h>
#include <unistd.h>

#include "base/env.h"
#include "base/fs.h"
#include "base/pool.h"
#include "base/term.h"
#include "cli/grid.h"
#include "coverage/format.h"
#include "coverage/gather.h"
#include "report/format.h"
#include "report/merge.h"
#include "unpack/inputs.h"

static const struct file_reader reader = { FILE_REPORT, .is_report = report_format_exists,
					   .is_report_stub = report_format_is_stub,
					   .is_coverage = cov_format_exists,
					   .goes_with_coverage = cov_goes_with_coverage };

struct settings {
	struct merge_options merge;
	struct inputs_options inputs;
	struct stage_options stage;
	const char *config_from;
	struct origin given;
};

static void add_row(const struct report_record *report, void *context)
{
	const struct palette *palette = term_palette(STDOUT_FILENO);
	struct grid *grid = context;
	struct buf time = BUF_INIT, name = BUF_INIT;

	if (report->seconds.known)
		number_add_duration(&time, report->seconds.value);
	grid_text(grid, report->config);
	if (report->shards)
		grid_printf(grid, "%" PRId64 "/%" PRId64, report->shard, report->shards);
	else
		grid_text(grid, NULL);
	grid_printf(grid, "%" PRId64, report->passed);
	grid_printf(grid, "%" PRId64, report->failed);
	grid_colour(grid, report->failed ? palette->red : NULL);
	grid_printf(grid, "%" PRId64, report->skipped);
	grid_text(grid, time.data);
	if (report->archive_folder && report->origin.artifact)
		buf_printf(&name, "%s%s/", report->archive_folder, report->origin.artifact);
	grid_printf(grid, "%s%s%s%s", buf_text(&name), report_record_name(report),
		    report->complete ? "" : " (incomplete)",
		    report->origin.superseded ? " (superseded)" : "");
	grid_colour(grid, report->complete ? NULL : palette->yellow);
	buf_release(&time);
	buf_release(&name);
}

/* The options name the run of loose reports; what they leave out is the workflow's. */
static void find_origin(struct settings *settings, struct stage *stage, struct arena *memory)
{
	struct origin workflow;
	struct error err;

	settings->merge.origin = settings->given;
	if (origin_from_environment(&workflow, memory, &err) < 0)
		stage_warn(stage, "unknown-origin", NULL, "%s", err.message);
	else
		origin_complete(&settings->merge.origin, &workflow);
}

static int merge_reports(struct settings *settings, struct texts operands)
{
	bool xml_on_stdout = text_equals(settings->merge.xml, "-");
	struct grid *grid = grid_new("Configuration|>Shard|>Passed|>Failed|>Skipped|>Time|Report");
	struct inputs_sink sink = { merge_take_file, merge_handlers, merge_settle, NULL };
	struct arena memory = { 0 };
	struct buf text = BUF_INIT;
	struct stage *stage;

	if (xml_on_stdout)
		settings->stage.format = FORMAT_TEXT;
	stage = stage_new(&settings->stage);
	find_origin(settings, stage, &memory);
	if (stage_is_text(stage) && !xml_on_stdout) {
		settings->merge.show = add_row;
		settings->merge.show_context = grid;
	}
	settings->inputs.jobs = settings->merge.jobs;
	settings->inputs.skip = settings->merge.xml;
	sink.context = merge_new(stage, &settings->merge);
	inputs_read(stage, operands, &settings->inputs, &sink);
	merge_finish(sink.context);
	grid_render(grid, &text);
	stage_print(stage, &text);
	buf_release(&text);
	grid_free(grid);
	arena_release(&memory);
	return stage_finish(stage);
}

static void check_usage(const struct settings *settings)
{
	struct texts demands = settings->merge.demands.configs;

	if (settings->merge.config && settings->config_from)
		cli_fail("give --config or --config-from, not both");
	if (settings->merge.root && !fs_is_dir(settings->merge.root))
		cli_fail("--root: %s is not a folder", settings->merge.root);
	for (size_t i = 0; i < demands.count; i++)
		if (!report_demand_is_valid(demands.items[i]))
			cli_fail("--expect takes CONFIG=N, such as 'linux-*=4', not '%s'",
				 demands.items[i]);
}

static int run(struct settings *settings, struct texts operands)
{
	struct error err;
	regex_t config_from;
	char *root;
	int status;

	check_usage(settings);
	if (settings->config_from) {
		status = regcomp(&config_from, settings->config_from, REG_EXTENDED);
		if (status) {
			regerror(status, &config_from, err.message, sizeof(err.message));
			cli_fail("--config-from: %s", err.message);
		}
		settings->merge.config_from = &config_from;
	}
	root = settings->merge.root ? realpath(settings->merge.root, NULL) : NULL;
	settings->merge.root = root = root ? root : env_checkout();
	status = merge_reports(settings, operands);
	if (settings->config_from)
		regfree(&config_from);
	settings->merge.config_from = NULL;
	free(root);
	return status;
}

static const char *notes(void)
{
	static struct buf text;

	buf_puts(&text, "With no operand it reads file records, or one report, from standard "
			"input. Files are\n"
			"told by their content. The formats are:\n  ");
	report_format_add_names(&text);
	return text.data;
}

int main(int argc, char **argv)
{
	struct settings s = { .inputs.reader = &reader,
			      .merge.jobs = (int64_t)pool_default_threads() };
	const struct cli_option options[] = {
		CLI_TEXT("xml", &s.merge.xml, "FILE",
			 "write one merged JUnit file; - writes it in place of the records"),
		CLI_TEXT("root", &s.merge.root, "DIR",
			 "the checkout (default: $GITHUB_WORKSPACE, else the working folder)"),
		CLI_FLAG("no-captured-output", &s.merge.drops_output,
			 "leave out what tests printed, which can hold secrets"),
		CLI_HEADING("Missing evidence"),
		CLI_LIST("expect", &s.merge.demands.configs, "CONFIG=N",
			 "require N shards of the configurations that match a glob"),
		CLI_INT("expect-reports", &s.merge.demands.reports, "N", 0, INT64_MAX,
			"require at least N reports"),
		CLI_FLAG("partial", &s.merge.demands.partial,
			 "this is one part of a run: do not look for missing shards"),
		CLI_HEADING("Where reports came from"),
		CLI_TEXT("config", &s.merge.config, "NAME", "the configuration of every report"),
		CLI_TEXT("config-from", &s.config_from, "REGEX",
			 "take it from a report's name: the first group, else the whole match"),
		CLI_INT("run-id", &s.given.run_id, "ID", 1, INT64_MAX,
			"the run of loose reports (default: the workflow's)"),
		CLI_INT("attempt", &s.given.attempt, "N", 1, INT32_MAX,
			"their attempt, where names do not say"),
		CLI_TEXT("sha", &s.given.sha, "COMMIT", "their commit"),
		CLI_TEXT("branch", &s.given.branch, "NAME", "their branch"),
		CLI_HEADING("Input and output"),
		CLI_LIST("include", &s.inputs.include, "GLOB",
			 "in folders and archives, read only the files that match"),
		CLI_LIST("exclude", &s.inputs.exclude, "GLOB",
			 "there, leave out the files and folders that match"),
		CLI_FLAG("mixed", &s.inputs.mixed, "operands may be coverage too; pass over those"),
		CLI_TEXT("dir", &s.inputs.dir, "DIR",
			 "unpack here if need be (default: $RUNNER_TEMP/testpipe, else .testpipe)"),
		CLI_INT("jobs", &s.merge.jobs, "N", 1, POOL_MAX_THREADS,
			"read N reports at once (default: one a processor, up to 4)"),
		STAGE_OPTIONS(&s.stage),
		CLI_END,
	};
	const struct cli cli = {
		.name = "merge-junit",
		.usage = "[OPTION]... [REPORT|FOLDER|ARCHIVE]...",
		.summary = "Read test reports of any format, and check that none is missing or cut "
			   "off.",
		.notes = notes(),
		.options = options,
	};

	return run(&s, cli_operands_or_stdin(&cli, cli_parse(&cli, argc, argv)));
}
