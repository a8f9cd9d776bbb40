/* coverage-export: merges every shard's coverage, and shows which code really ran. */
#include "base/env.h"
#include "base/fs.h"
#include "base/outfile.h"
#include "base/pool.h"
#include "change/find_diff.h"
#include "change/git.h"
#include "coverage/answers/diff_match.h"
#include "coverage/answers/gates.h"
#include "coverage/answers/parts.h"
#include "coverage/answers/records.h"
#include "coverage/export.h"
#include "coverage/format.h"
#include "render/coverage_badge.h"
#include "render/coverage_view.h"
#include "report/format.h"
#include "unpack/inputs.h"

static const struct file_reader reader = { FILE_COVERAGE, .is_report = report_format_exists,
					   .is_report_stub = report_format_is_stub,
					   .is_coverage = cov_format_exists,
					   .goes_with_coverage = cov_goes_with_coverage };

struct settings {
	struct cov_path_options paths;
	struct cov_gather_options gather;
	struct cov_export_options export;
	struct cov_gates gates;
	struct inputs_options inputs;
	struct stage_options stage;
	const char *diff, *base, *badge, *tested_commit;
	struct texts components;
	bool functions, strict, find_diff;
};

/* One run of the tool. */
struct work {
	const struct settings *settings;
	const struct cov_paths *paths;
	struct stage *stage;
	struct coverage_view *view;
};

/* Where a run is of no proposed change, as on a push, there may well be nothing to diff. */
static bool may_be_of_a_change(void)
{
	static const char *const others[] = { "push", "schedule", "workflow_dispatch", "release" };

	return !texts_contain((struct texts){ others, ARRAY_LEN(others) },
			      text_or(env_text("GITHUB_EVENT_NAME"), ""));
}

static struct cov_match read_changes(const struct work *work, struct cov_diff *diff,
				     const struct cov_result *result)
{
	const char *path = work->settings->diff;
	bool gated = cov_gates_need_diff(&work->settings->gates);
	struct problem_record empty = { .kind = "empty-diff",
					.path = path,
					.level = (gated || work->settings->strict) &&
								 may_be_of_a_change()
							 ? LEVEL_ERROR
							 : LEVEL_WARNING };
	struct error err;
	struct source *source = source_open(path, &err);
	int rc = source ? cov_diff_read(diff, source, &err) : -1;

	source_free(source);
	if (rc < 0) {
		stage_error(work->stage, "bad-diff", path, "--diff %s: %s", path, err.message);
		return (struct cov_match){ 0 };
	}
	if (diff->is_empty)
		stage_problemf(work->stage, &empty,
			       "--diff %s has no bytes, as when git diff fails in a shallow clone; "
			       "if nothing changed, give it one empty line",
			       path);
	return cov_diff_match(diff, result, work->paths, gated, work->stage);
}

/* A run that has no coverage needs no diff, and so no permission to get one. */
static struct cov_match find_changes(const struct work *work, struct cov_diff *diff,
				     const struct cov_result *result)
{
	const struct settings *settings = work->settings;
	bool gated = cov_gates_need_diff(&settings->gates);

	if (!result->count ||
	    !find_diff(diff, settings->tested_commit, gated || settings->strict, work->stage))
		return (struct cov_match){ 0 };
	return cov_diff_match(diff, result, work->paths, gated, work->stage);
}

static void show_file(const struct coverage_record *file, void *context)
{
	const struct work *work = context;

	if (stage_is_text(work->stage))
		coverage_view_add(work->view, file);
	else
		stage_emit(work->stage, &coverage_type, file);
}

/* The export comes before the output, which a closed pipe may cut short. */
static void export_and_tell(const struct work *work, const struct cov_gathered *gathered)
{
	const struct cov_export_options *options = &work->settings->export;
	bool exported = options->folder && cov_export(options, gathered, work->stage);
	struct error err;

	if (env_set_output("exported", exported ? "true" : "false", &err) < 0)
		stage_error(work->stage, "write-failed", NULL, "%s", err.message);
}

static bool is_input(const struct settings *settings, const struct cov_gathered *gathered,
		     const char *path)
{
	for (size_t i = 0; i < gathered->shard_count; i++)
		if (fs_is_same(path, gathered->shards[i].path))
			return true;
	return (settings->diff && fs_is_same(path, settings->diff)) ||
	       (settings->base && fs_is_same(path, settings->base));
}

static void draw_badge(const struct work *work, const struct cov_gathered *gathered)
{
	struct buf svg = BUF_INIT;
	struct error err;

	coverage_badge_render(&svg, cov_totals_percent(&gathered->result.totals),
			      !gathered->meta->problems.count);
	if (is_input(work->settings, gathered, work->settings->badge))
		stage_error(work->stage, "write-failed", work->settings->badge,
			    "--badge %s would replace an input; give the badge a name of its own",
			    work->settings->badge);
	else if (outfile_save(work->settings->badge, svg.data, svg.len, &err) < 0)
		stage_error(work->stage, "write-failed", work->settings->badge, "%s", err.message);
	buf_release(&svg);
}

static void answer(struct work *work, const struct cov_gathered *gathered,
		   const struct cov_base *base, const struct cov_match *match)
{
	const struct cov_questions questions = { &gathered->result, base, match->edited };
	struct coverage_summary_record summary;
	struct arena memory = { 0 };
	struct buf text = BUF_INIT;

	work->view = coverage_view_new(work->settings->functions);
	summary = cov_records_write(&questions, show_file, work);
	summary.gaps = gathered->gaps;
	summary.unmeasured = (struct texts){ match->unmeasured.items, match->unmeasured.count };
	summary.components =
		cov_parts_of_components(&questions, work->settings->components, &memory);
	summary.configs = cov_parts_of_configs(&questions, gathered, &memory);
	stage_emit(work->stage, &coverage_summary_type, &summary);
	coverage_view_render(work->view, &summary, &text);
	stage_print(work->stage, &text);
	cov_judge(&work->settings->gates, gathered, &summary, work->stage);
	coverage_view_free(work->view);
	arena_release(&memory);
	buf_release(&text);
}

static void merge_coverage(struct work *work, struct texts operands)
{
	const struct settings *settings = work->settings;
	struct cov_gather *gather = cov_gather_new(work->stage, work->paths, &settings->gather);
	struct inputs_sink sink = { .take = cov_gather_take, .context = gather };
	struct cov_base_options compared = { settings->base, settings->strict,
					     settings->gates.asked[COV_GATE_DROP].count };
	struct cov_match match = { 0 };
	struct cov_base base = { 0 };
	struct cov_gathered gathered;
	struct cov_diff diff = { 0 };

	inputs_read(work->stage, operands, &settings->inputs, &sink);
	gathered = cov_gather_finish(gather);
	if (settings->diff)
		match = read_changes(work, &diff, &gathered.result);
	else if (settings->find_diff)
		match = find_changes(work, &diff, &gathered.result);
	/* The base may be the very export that is about to be replaced. */
	if (settings->base)
		cov_base_read(&base, &compared, work->paths, &gathered, &diff, work->stage);
	export_and_tell(work, &gathered);
	if (settings->badge)
		draw_badge(work, &gathered);
	answer(work, &gathered, &base, &match);
	cov_match_release(&match);
	cov_diff_release(&diff);
	cov_base_release(&base);
	cov_gather_free(gather);
}

static void check_usage(const struct settings *settings, struct texts operands)
{
	struct texts meta = settings->export.meta, components = settings->components;
	struct error err;

	if (settings->export.formats && !settings->export.folder)
		cli_fail("--to needs --out, the folder to write into");
	if (settings->export.folder && !*settings->export.folder)
		cli_fail("--out takes a folder, not an empty name");
	if (settings->gates.asked[COV_GATE_DIFF].count && !settings->diff && !settings->find_diff)
		cli_fail("--fail-under-diff needs --diff or --find-diff");
	if (settings->gates.on_unmeasured && !settings->diff && !settings->find_diff)
		cli_fail("--fail-on-unmeasured needs --diff or --find-diff");
	if (settings->tested_commit &&
	    (!settings->find_diff || !git_is_hash(settings->tested_commit)))
		cli_fail("--tested-commit takes a commit's hash, and needs --find-diff");
	if (settings->gates.asked[COV_GATE_DROP].count && !settings->base)
		cli_fail("--fail-drop needs --base");
	if (settings->badge && (!*settings->badge || text_equals(settings->badge, "-")))
		cli_fail("--badge takes the name of a file");
	for (size_t i = 0; i < components.count; i++)
		if (*components.items[i] == '=' ||
		    !text_or(text_after(strchr(components.items[i], '='), "="), NULL))
			cli_fail("--component takes NAME=GLOB, not '%s'", components.items[i]);
	if (cov_gates_check(&settings->gates, components, &err) < 0)
		cli_fail("%s", err.message);
	if (text_equals(settings->diff, "-") && texts_contain(operands, "-"))
		cli_fail("--diff - takes standard input, so name the coverage files");
	for (size_t i = 0; i < meta.count; i++)
		if (*meta.items[i] == '=' || !strchr(meta.items[i], '='))
			cli_fail("--meta takes KEY=VALUE, not '%s'", meta.items[i]);
}

static int run(struct settings *settings, struct texts operands)
{
	bool strict = settings->strict || cov_gates_any(&settings->gates);
	struct work work = { .settings = settings };
	struct cov_paths *paths;
	struct error err;

	check_usage(settings, operands);
	work.paths = paths = cov_paths_new(&settings->paths, &err);
	if (!paths)
		cli_fail("%s", err.message);
	settings->gather.by_config |= cov_gates_need_configs(&settings->gates);
	settings->stage.forgiving = !strict;
	settings->stage.best_effort &= !strict;
	settings->inputs.jobs = settings->gather.jobs;
	settings->inputs.skip = settings->gather.out = settings->export.folder;
	work.stage = stage_new(&settings->stage);
	merge_coverage(&work, operands);
	cov_paths_free(paths);
	return stage_finish(work.stage);
}

static const char *notes(void)
{
	static struct buf text;

	buf_puts(&text,
		 "With no operand it reads artifact or file records, or one report, from standard "
		 "input.\nWithout --strict or a gate, missing and damaged data is only a warning. "
		 "Files "
		 "are told by\ntheir content. The formats are:\n  ");
	cov_format_add_names(&text);
	return text.data;
}

int main(int argc, char **argv)
{
	struct settings s = { .inputs.reader = &reader,
			      .gather.jobs = (int64_t)pool_default_threads() };
	const struct cli_option options[] = {
		CLI_TEXT("python", &s.gather.python, "INTERPRETER",
			 "have its coverage.py analyse .coverage files; this runs the checkout's "
			 "plugins"),
		CLI_LIST("map", &s.paths.maps, "FROM=TO",
			 "source paths that start with the folder FROM start with TO instead"),
		CLI_LIST("include", &s.paths.include, "GLOB",
			 "keep only the source files that match"),
		CLI_LIST("exclude", &s.paths.exclude, "GLOB",
			 "leave out the source files that match"),
		CLI_HEADING("The export"),
		CLI_TEXT("out", &s.export.folder, "DIR",
			 "write coverage.json and coverage-meta.txt here"),
		CLI_CHOICES("to", &s.export.formats, COV_EXPORT_FORMATS, "write this format too"),
		CLI_LIST("meta", &s.export.meta, "KEY=VALUE", "add a line to coverage-meta.txt"),
		CLI_LIST("gap", &s.gather.gaps, "TEXT", "say what is not measured"),
		CLI_TEXT("sha", &s.export.sha, "COMMIT",
			 "the commit (default: the input's, the workflow's, else git's HEAD)"),
		CLI_HEADING("Answers and gates"),
		CLI_FLAG("functions", &s.functions,
			 "as text, list the functions that ran and that never did"),
		CLI_TEXT("diff", &s.diff, "FILE",
			 "give the coverage of the lines that a unified diff changes"),
		CLI_FLAG("find-diff", &s.find_diff,
			 "without --diff, get that of the workflow's pull request, if it has one"),
		CLI_TEXT("tested-commit", &s.tested_commit, "SHA",
			 "the commit that its tests ran on (default: the merge commit)"),
		CLI_TEXT("base", &s.base, "FILE",
			 "give the change since an earlier export, by file"),
		CLI_LIST("component", &s.components, "NAME=GLOB",
			 "give these source files a figure of their own"),
		CLI_FLAG("by-config", &s.gather.by_config,
			 "give each configuration a figure of its own"),
		CLI_TEXT("badge", &s.badge, "FILE", "write the figure as an SVG badge"),
		CLI_LIST("fail-under", &s.gates.asked[COV_GATE_TOTAL], "[PART=]PERCENT",
			 "exit 1 if less of the lines is covered; PART is a component, or "
			 "config:NAME"),
		CLI_LIST("fail-under-diff", &s.gates.asked[COV_GATE_DIFF], "[PART=]PERCENT",
			 "exit 1 if less of the changed lines is covered"),
		CLI_LIST("fail-drop", &s.gates.asked[COV_GATE_DROP], "[PART=]POINTS",
			 "exit 1 if coverage fell by more since --base"),
		CLI_FLAG("fail-on-unmeasured", &s.gates.on_unmeasured,
			 "exit 1 if nothing measured a changed source file"),
		CLI_FLAG("strict", &s.strict,
			 "exit 3 if data is missing or damaged, as a gate does"),
		CLI_FLAG("allow-empty", &s.gates.allow_empty,
			 "say nothing if there is no coverage at all, unless a gate needs it"),
		CLI_FLAG("partial", &s.gather.partial,
			 "this is one part of a run: do not look for missing shards"),
		CLI_HEADING("Input and output"),
		CLI_FLAG("mixed", &s.inputs.mixed,
			 "operands may be test reports too; pass over those"),
		CLI_FLAG("after-merge", &s.inputs.after_merge,
			 "the same, where merge-junit was given these operands too"),
		CLI_TEXT("dir", &s.inputs.dir, "DIR",
			 "unpack here if need be (default: $RUNNER_TEMP/testpipe, else .testpipe)"),
		CLI_INT("jobs", &s.gather.jobs, "N", 1, POOL_MAX_THREADS,
			"read N files at once (default: one a processor, up to 4)"),
		STAGE_OPTIONS(&s.stage),
		CLI_END,
	};
	const struct cli cli = {
		.name = "coverage-export",
		.usage = "[OPTION]... [FILE|FOLDER|ARCHIVE]...",
		.summary = "Merge every shard's coverage, and show which code really ran.",
		.notes = notes(),
		.options = options,
	};

	return run(&s, cli_operands_or_stdin(&cli, cli_parse(&cli, argc, argv)));
}
