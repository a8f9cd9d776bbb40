/* publish-report: turns the records of a run into a report for people. */
#include <unistd.h>

#include "base/env.h"
#include "base/fs.h"
#include "render/annotations.h"
#include "render/outputs.h"
#include "render/page.h"
#include "render/summary.h"
#include "render/terminal.h"

struct settings {
	struct stage_options stage;
	const char *summary, *html, *title;
	bool no_summary, annotations, no_annotations, coverage_only;
};

static struct texts parse_arguments(struct settings *settings, int argc, char **argv)
{
	const struct cli_option options[] = {
		CLI_TEXT("summary", &settings->summary, "FILE",
			 "append the Markdown summary to FILE, not to the step summary"),
		CLI_FLAG("no-summary", &settings->no_summary, "write no summary"),
		CLI_FLAG("annotations", &settings->annotations,
			 "print annotations as workflow commands, also outside a workflow"),
		CLI_FLAG("no-annotations", &settings->no_annotations, "print none"),
		CLI_TEXT("html", &settings->html, "FILE", "write a self-contained page"),
		CLI_TEXT("title", &settings->title, "TEXT",
			 "name this report, where a run has several"),
		CLI_FLAG("coverage-only", &settings->coverage_only, "do without test results"),
		STAGE_OPTIONS(&settings->stage),
		CLI_END,
	};
	const struct cli cli = {
		.name = "publish-report",
		.usage = "[OPTION]... [FILE]...",
		.summary = "Turn the records of a run into a report for people.",
		.notes = "In a workflow it writes the step summary, annotations and outputs "
			 "unasked.\n",
		.options = options,
	};
	struct texts operands = cli_parse(&cli, argc, argv);

	settings->title = text_or(settings->title, NULL);
	settings->summary = text_or(settings->summary, env_text("GITHUB_STEP_SUMMARY"));
	if (settings->no_summary)
		settings->summary = NULL;
	settings->annotations =
		(settings->annotations || env_in_workflow()) && !settings->no_annotations;
	if (text_equals(settings->summary, "-") && settings->stage.format == FORMAT_JSON)
		cli_fail("--summary - and --format json both need standard output");
	return cli_operands_or_stdin(&cli, operands);
}

/* Raises what only the end of the input can show. */
static void check_evidence(struct stage *stage, const struct digest *digest)
{
	if (!digest->summaries && !digest->coverage_only)
		stage_error(stage, "no-summary", NULL,
			    "the input has no summary of the tests; pass it through flaky-tally "
			    "first, or use --coverage-only");
	else if (digest->told_incomplete && !digest->errors.count)
		stage_error(stage, "filtered-errors", NULL,
			    "a summary says that its run is incomplete, but the reason did not "
			    "arrive; a filter must keep problem records");
	if (digest->coverage_only && !digest->coverage)
		stage_warn(stage, "no-coverage", NULL,
			   "the input has no coverage; pass it through coverage-export first");
}

static void read_run(struct stage *stage, struct digest *digest, struct texts inputs)
{
	struct stage_reader reader = digest_reader(digest);
	struct origin workflow;
	struct error err;

	stage_watch(stage, digest_add_problem, digest);
	for (size_t i = 0; i < inputs.count; i++)
		stage_read(stage, inputs.items[i], &reader);
	check_evidence(stage, digest);
	if (origin_from_environment(&workflow, &digest->memory, &err) < 0)
		stage_warn(stage, "bad-event", NULL, "%s", err.message);
	/* Trouble in publishing changes the exit status, but not what is said of the run. */
	stage_watch(stage, NULL, NULL);
	digest_finish(digest, &workflow);
}

static void write_summary(struct stage *stage, const struct digest *digest, const char *path)
{
	struct error err;
	int written = summary_append(digest, path, &err);

	if (written < 0)
		stage_error(stage, "write-failed", path, "%s", err.message);
	else if (!written)
		stage_warn(stage, "summary-full", path,
			   "%s: no room is left under GitHub's limit of 1 MiB; publish from a step "
			   "of its own",
			   path);
}

static void write_outputs(struct stage *stage, const struct digest *digest)
{
	const char *path = env_text("GITHUB_OUTPUT");
	struct error err;

	if (path && outputs_append(digest, path, &err) < 0)
		stage_error(stage, "write-failed", path, "%s", err.message);
}

static void print_report(struct stage *stage, const struct digest *digest,
			 const struct settings *settings)
{
	bool stdout_taken = !stage_is_text(stage) || text_equals(settings->summary, "-");
	struct annotations annotations = { .most_per_level = ANNOTATIONS_PER_STEP };
	struct buf text = BUF_INIT;

	if (settings->annotations) {
		annotations_collect(&annotations, digest);
		annotations_add_commands(&text, &annotations);
	}
	if (stdout_taken) {
		/* The runner reads commands there too. */
		(void)fs_write_all(STDERR_FILENO, text.data, text.len);
	} else {
		terminal_render(digest, &text);
		stage_print(stage, &text);
	}
	annotations_release(&annotations);
	buf_release(&text);
}

int main(int argc, char **argv)
{
	struct settings settings = { .stage.format = FORMAT_TEXT };
	struct texts inputs = parse_arguments(&settings, argc, argv);
	struct digest digest = { .title = settings.title, .coverage_only = settings.coverage_only, .keep_all = settings.html != NULL };
	struct error err;
	struct stage *stage = stage_new(&settings.stage);

	read_run(stage, &digest, inputs);
	write_outputs(stage, &digest);
	if (settings.summary)
		write_summary(stage, &digest, settings.summary);
	print_report(stage, &digest, &settings);
	if (settings.html && page_write(&digest, settings.html, &err) < 0)
		stage_error(stage, "write-failed", settings.html, "%s", err.message);
	digest_release(&digest);
	return stage_finish(stage);
}
