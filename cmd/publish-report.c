/* publish-report: turns the records of a run into a report for people. */
#include <unistd.h>

#include "base/diag.h"
#include "base/env.h"
#include "base/fs.h"
#include "base/utf8.h"
#include "change/git.h"
#include "change/tested_commit.h"
#include "remote/github_check.h"
#include "remote/github_comment.h"
#include "render/annotations.h"
#include "render/outputs.h"
#include "render/page/page.h"
#include "render/summary.h"
#include "render/terminal.h"
#include "render/wording.h"

/* 200 requests: a fifth of what all the jobs of a repository may make in an hour. */
#define MAX_CHECK_ANNOTATIONS 10000

struct settings {
	struct stage_options stage;
	struct retry_options retry;
	const char *summary, *html, *title, *check, *tested_commit, *page_url;
	bool no_summary, annotations, no_annotations, coverage_only;
	bool comment, comment_on_failure, comment_output;
};

struct publisher {
	const struct settings *settings;
	struct stage *stage;
	struct findings findings;
	struct annotations commands;
	struct github *github;
	struct github_target target;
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
		CLI_FLAG("comment", &settings->comment,
			 "keep one comment up to date on the pull request"),
		CLI_FLAG("comment-on-failure", &settings->comment_on_failure,
			 "the same, but make the comment only if something is wrong"),
		CLI_FLAG("comment-output", &settings->comment_output,
			 "show what failed tests printed in the comment and check run too"),
		CLI_TEXT("check", &settings->check, "NAME",
			 "make a check run with all the annotations"),
		CLI_TEXT("html", &settings->html, "FILE", "write a self-contained page"),
		CLI_TEXT("page-url", &settings->page_url, "URL",
			 "link to that page at this address"),
		CLI_TEXT("title", &settings->title, "TEXT",
			 "name this report, and give it a comment of its own"),
		CLI_FLAG("coverage-only", &settings->coverage_only, "do without test results"),
		CLI_FLAG("allow-incomplete", &settings->stage.allow_incomplete,
			 "report an incomplete run, but exit only by the gates"),
		CLI_TEXT("tested-commit", &settings->tested_commit, "SHA",
			 "reports count lines in this commit (default: the merge commit)"),
		RETRY_OPTIONS(&settings->retry),
		STAGE_OPTIONS(&settings->stage),
		CLI_END,
	};
	const struct cli cli = {
		.name = "publish-report",
		.usage = "[OPTION]... [FILE]...",
		.summary = "Turn the records of a run into a report for people.",
		.notes = "In a workflow it writes the step summary, annotations and outputs "
			 "unasked.\n--comment and --check take a token from GH_TOKEN or "
			 "GITHUB_TOKEN.\n",
		.options = options,
	};
	struct texts operands = cli_parse(&cli, argc, argv);
	int stdout_users = settings->stage.format == FORMAT_JSON;

	settings->summary = text_or(settings->summary, env_text("GITHUB_STEP_SUMMARY"));
	if (settings->no_summary)
		settings->summary = NULL;
	settings->annotations =
		(settings->annotations || env_in_workflow()) && !settings->no_annotations;
	stdout_users += text_equals(settings->summary, "-") + text_equals(settings->html, "-");
	if (stdout_users > 1)
		cli_fail("only one of --summary -, --html - and --format json can have standard "
			 "output");
	settings->comment |= settings->comment_on_failure;
	settings->page_url = text_or(settings->page_url, NULL);
	if (settings->page_url && !text_starts_with(settings->page_url, "https://") &&
	    !text_starts_with(settings->page_url, "http://"))
		cli_fail("--page-url: give an address that starts with https://, not '%s'",
			 settings->page_url);
	if (settings->check && !utf8_is_valid(settings->check))
		cli_fail("--check: the name is not UTF-8");
	if (settings->tested_commit && !git_is_hash(settings->tested_commit))
		cli_fail("--tested-commit: give the commit's hash, not '%s'",
			 settings->tested_commit);
	return cli_operands_or_stdin(&cli, operands);
}

/* Raises what only the end of the input can show. */
static void check_evidence(struct stage *stage, const struct findings *findings)
{
	if (!findings->summaries && !findings->coverage_only)
		stage_error(stage, "no-summary", NULL,
			    "the input has no summary of the tests; pass it through flaky-tally "
			    "first, or use --coverage-only");
	else if (findings->told_incomplete && !findings->errors.count)
		stage_error(stage, "filtered-errors", NULL,
			    "a summary says that its run is incomplete, but the reason did not "
			    "arrive; a filter must keep problem records");
	if (findings->coverage_only && !findings->coverage)
		stage_warn(stage, "no-coverage", NULL,
			   "the input has no coverage; pass it through coverage-export first");
}

static void read_run(struct stage *stage, struct findings *findings, struct texts inputs)
{
	struct stage_reader reader = findings_reader(findings);
	struct origin workflow;
	struct error err;

	stage_watch(stage, findings_add_problem, findings);
	for (size_t i = 0; i < inputs.count; i++)
		stage_read(stage, inputs.items[i], &reader);
	check_evidence(stage, findings);
	if (origin_from_environment(&workflow, &findings->memory, &err) < 0)
		stage_warn(stage, "bad-event", NULL, "%s", err.message);
	/* Trouble in publishing changes the exit status, but not what is said of the run. */
	stage_watch(stage, NULL, NULL);
	findings_finish(findings, &workflow);
}

static bool has_unplaced_lines(const struct findings *findings)
{
	struct annotations all = { .most_per_level = SIZE_MAX,
				   .most_in_all = MAX_CHECK_ANNOTATIONS };

	annotations_collect(&all, findings);
	annotations_release(&all);
	return all.unplaced > 0;
}

static void place_in_head(struct findings *findings, const struct settings *settings)
{
	struct error err;

	findings->head.tested = tested_commit_choose(&findings->origin, settings->tested_commit);
	if (!findings->head.tested || !has_unplaced_lines(findings))
		return;
	if (tested_commit_compare(&findings->head, &findings->origin, &settings->retry, &err) == 0)
		error_format(&err, "GitHub lists only a part of the changes");
	if (has_unplaced_lines(findings))
		diag_print(NULL,
			   "annotations may be some lines off where the base branch changed a "
			   "file: %s; a checkout with fetch-depth: 2 needs no request",
			   err.message);
}

static void write_summary(struct stage *stage, const struct findings *findings, const char *path)
{
	struct error err;
	int written = summary_append(findings, path, &err);

	if (written < 0)
		stage_error(stage, "write-failed", path, "%s", err.message);
	else if (!written)
		stage_warn(stage, "summary-full", path,
			   "%s: no room is left under GitHub's limit of 1 MiB; publish from a step "
			   "of its own",
			   path);
}

static void write_files(struct publisher *self)
{
	const char *outputs = env_text("GITHUB_OUTPUT"), *html = self->settings->html;
	struct error err;

	if (outputs && outputs_append(&self->findings, outputs, &err) < 0)
		stage_error(self->stage, "write-failed", outputs, "%s", err.message);
	if (self->settings->summary)
		write_summary(self->stage, &self->findings, self->settings->summary);
	if (html && page_write(&self->findings, html, &err) < 0)
		stage_error(self->stage, "write-failed", html, "%s", err.message);
}

static bool stdout_is_free(const struct publisher *self)
{
	return stage_is_text(self->stage) && !text_equals(self->settings->summary, "-") &&
	       !text_equals(self->settings->html, "-");
}

static void print_commands(struct publisher *self, size_t first)
{
	struct buf text = BUF_INIT;

	if (self->settings->annotations)
		annotations_add_commands(&text, &self->commands, first);
	if (stdout_is_free(self))
		stage_print(self->stage, &text);
	else /* The runner reads commands there too. */
		(void)fs_write_all(STDERR_FILENO, text.data, text.len);
	buf_release(&text);
}

static void print_report(struct publisher *self)
{
	struct buf text = BUF_INIT;

	annotations_collect(&self->commands, &self->findings);
	print_commands(self, 0);
	if (stdout_is_free(self)) {
		terminal_render(&self->findings, &text);
		stage_print(self->stage, &text);
	}
	buf_release(&text);
}

static int put_comment(struct publisher *self, struct github_reply *reply, struct error *err)
{
	struct github_comment comment = { .key = self->findings.title,
					  .only_edits = self->settings->comment_on_failure &&
							!wording_is_trouble(&self->findings) };
	struct buf markdown = BUF_INIT;
	int rc;

	if (github_target_find_pull_request(self->github, &self->target, reply, err) < 0)
		return -1;
	if (!self->target.pull_request) {
		diag_print(NULL, "no comment: no open pull request has this commit as its head");
		return 0;
	}
	summary_render(&self->findings, GITHUB_COMMENT_MAX_BYTES, self->settings->comment_output,
		       &markdown);
	comment.markdown = buf_text(&markdown);
	rc = github_comment_put(self->github, &self->target, &comment, reply, err);
	if (rc == 0)
		diag_print(NULL, "the comment is left as it is: it shows a later commit");
	buf_release(&markdown);
	return rc;
}

static int create_check(struct publisher *self, struct github_reply *reply, struct error *err)
{
	static const char *const levels[ANNOTATION_LEVELS] = { "failure", "warning", "notice" };
	struct annotations all = { .most_per_level = SIZE_MAX,
				   .most_in_all = MAX_CHECK_ANNOTATIONS };
	struct buf title = BUF_INIT, summary = BUF_INIT, text = BUF_INIT, url = BUF_INIT;
	struct github_check check = { .name = self->settings->check };
	int rc;

	if (!self->target.run.sha || !utf8_is_valid(self->target.run.sha))
		return error_set(err, "the commit is unknown; set GITHUB_SHA");
	annotations_collect(&all, &self->findings);
	for (size_t i = 0; i < all.list.count; i++) {
		const struct annotation *each = &all.list.items[i];

		*VECTOR_PUSH(check.annotations) = (struct github_annotation){
			levels[each->level], each->path,  each->lines.first,
			each->lines.last,    each->title, each->message,
		};
	}
	wording_add_headline(&title, &self->findings);
	summary_render(&self->findings, GITHUB_CHECK_MAX_SUMMARY_BYTES,
		       self->settings->comment_output, &summary);
	wording_add_left_out(&text, all.left_out, "annotation");
	link_to_run(&url, &self->target.run);
	check.conclusion = wording_conclusion(&self->findings);
	check.title = title.data;
	check.summary = summary.data;
	check.text = buf_text_or_null(&text);
	check.url = buf_text_or_null(&url);
	rc = github_check_create(self->github, &self->target, &check, reply, err);
	free(check.annotations.items);
	annotations_release(&all);
	buf_release(&title);
	buf_release(&summary);
	buf_release(&text);
	buf_release(&url);
	return rc;
}

/* A fork's pull request gets a read-only token and no secrets, and must not fail for that. */
static void post(struct publisher *self, const char *thing,
		 int (*send)(struct publisher *, struct github_reply *, struct error *))
{
	struct github_reply reply = { .kind = "no-target" };
	size_t printed = self->commands.list.count;
	struct problem_record problem;
	struct error err;

	if (github_need_token(self->github, &err) < 0)
		reply.kind = "no-token";
	else if (github_target_choose(&self->target, &self->findings.origin, &self->findings.memory,
				      &err) == 0 &&
		 send(self, &reply, &err) >= 0)
		return;
	if (text_equals(reply.kind, "no-permission") && self->target.run.fork)
		error_format(&err, "%s; for a fork's pull request, publish under workflow_run",
			     err.message);
	error_format(&err, "cannot publish the %s: %s", thing, err.message);
	problem = (struct problem_record){ .kind = reply.kind, .message = err.message };
	if (github_is_refusal(reply.kind))
		problem.level = LEVEL_WARNING;
	stage_problem(self->stage, &problem);
	annotations_add_warning(&self->commands, reply.kind, err.message);
	print_commands(self, printed);
}

int main(int argc, char **argv)
{
	struct settings settings = { .stage.format = FORMAT_TEXT, .retry = RETRY_OPTIONS_INIT };
	struct texts inputs = parse_arguments(&settings, argc, argv);
	struct publisher self = {
		.settings = &settings,
		.stage = stage_new(&settings.stage),
		.findings = { .title = settings.title,
			      .page_url = settings.page_url,
			      .coverage_only = settings.coverage_only,
			      .keep_all = settings.html != NULL },
		.commands = { .most_per_level = ANNOTATIONS_PER_STEP, .most_in_all = SIZE_MAX },
	};

	read_run(self.stage, &self.findings, inputs);
	place_in_head(&self.findings, &settings);
	/* Posting comes last, so that a server that stalls cannot hold up the rest. */
	write_files(&self);
	print_report(&self);
	if (settings.comment || settings.check)
		self.github = github_new(&settings.retry);
	if (settings.comment)
		post(&self, "comment", put_comment);
	if (settings.check)
		post(&self, "check run", create_check);
	github_free(self.github);
	annotations_release(&self.commands);
	head_lines_release(&self.findings.head);
	findings_release(&self.findings);
	return stage_finish(self.stage);
}
