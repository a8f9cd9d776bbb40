/* A stage's output, trouble and status. */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/diag.h"
#include "base/env.h"
#include "base/fs.h"
#include "base/status.h"
#include "base/version.h"
#include "stream/encode.h"
#include "stream/stage_private.h"

#define OUTPUT_BYTES ((size_t)64 * 1024)
/* A roomier pipe lets the stages run on with fewer switches between them. */
#define PIPE_BYTES (1024 * 1024)

static _Noreturn void fail_output(void)
{
	/* A reader that has had enough, as head has, is nothing to complain of. */
	if (errno != EPIPE)
		diag_print("error", "standard output: %s", strerror(errno));
	diag_progress(NULL);
	_exit(STATUS_INCOMPLETE);
}

static void write_output(const char *data, size_t len)
{
	if (len && fs_write_all(STDOUT_FILENO, data, len) < 0)
		fail_output();
}

void stage_flush(struct stage *stage)
{
	write_output(stage->output.data, stage->output.len);
	buf_clear(&stage->output);
}

static void flush_if_full(struct stage *stage)
{
	if (stage->output.len >= OUTPUT_BYTES)
		stage_flush(stage);
}

static void add_output(struct stage *stage, const char *data, size_t len)
{
	if (len >= OUTPUT_BYTES / 2) {
		stage_flush(stage);
		write_output(data, len);
	} else {
		buf_add(&stage->output, data, len);
		flush_if_full(stage);
	}
}

struct stage *stage_new(const struct stage_options *options)
{
	struct stage *stage = xcalloc(1, sizeof(*stage));
	struct begin_record begin = { diag_tool(), TESTPIPE_VERSION, RECORD_SCHEMA };

	stage->options = *options;
	stage->in_workflow = env_in_workflow();
	stage->text = options->format ? options->format == FORMAT_TEXT : isatty(STDOUT_FILENO);
#ifdef F_SETPIPE_SZ
	(void)fcntl(STDOUT_FILENO, F_SETPIPE_SZ, PIPE_BYTES);
#endif
	/* At once, so that the next stage knows of this one even if it dies early. */
	stage_emit(stage, &begin_type, &begin);
	stage_flush(stage);
	return stage;
}

int stage_finish(struct stage *stage)
{
	int status = stage->gates ? STATUS_GATE : STATUS_OK;

	if (stage->errors && !stage->options.allow_incomplete)
		status = STATUS_INCOMPLETE;
	if (stage->wrong_usage)
		status = STATUS_USAGE;
	diag_progress(NULL);
	stage_emit(stage, &end_type, &(struct end_record){ stage->errors });
	stage_flush(stage);
	/* Some file systems tell of a full disk only now. */
	if (close(STDOUT_FILENO) < 0 && errno != EBADF)
		fail_output();
	buf_release(&stage->output);
	free(stage);
	return status;
}

bool stage_is_text(const struct stage *stage)
{
	return stage->text;
}

void stage_emit(struct stage *stage, const struct record_type *type, const void *record)
{
	if (stage->text)
		return;
	record_encode(&stage->output, type, record);
	flush_if_full(stage);
}

void stage_emit_encoded(struct stage *stage, const char *lines, size_t len)
{
	if (!stage->text)
		add_output(stage, lines, len);
}

/*
 * The runner obeys "##[" anywhere in a log, and a filter such as jq undoes our escape of it. In
 * valid JSON it can only stand in a string, so escaping it again changes no value.
 */
static void add_output_for_log(struct stage *stage, const char *text, const char *end)
{
	static const char escaped_bracket[] = "\\u005b";

	for (const char *at = text; (at = memchr(at, '#', (size_t)(end - at))); at++) {
		if (end - at > 2 && at[1] == '#' && at[2] == '[') {
			add_output(stage, text, (size_t)(at + 2 - text));
			add_output(stage, escaped_bracket, strlen(escaped_bracket));
			text = at + 3;
		}
	}
	add_output(stage, text, (size_t)(end - text));
}

void stage_pass(struct stage *stage, const struct record_line *line)
{
	if (stage->text)
		return;
	if (stage->in_workflow)
		add_output_for_log(stage, line->text, line->text + line->len);
	else
		add_output(stage, line->text, line->len);
	buf_putc(&stage->output, '\n');
}

void stage_print(struct stage *stage, const struct buf *text)
{
	if (!stage->text)
		return;
	diag_progress(NULL);
	write_output(text->data, text->len);
}

void stage_note(struct stage *stage, const struct problem_record *problem, bool own)
{
	stage->errors += problem->level == LEVEL_ERROR;
	stage->wrong_usage |= text_equals(problem->kind, "wrong-usage");
	if (stage->watch)
		stage->watch(problem, own, stage->watch_context);
}

void stage_raise(struct stage *stage, const struct problem_record *problem)
{
	diag_print(problem_level_names[problem->level], "%s", problem->message);
	stage_emit(stage, &problem_type, problem);
	stage_note(stage, problem, true);
}

void stage_problem(struct stage *stage, const struct problem_record *problem)
{
	struct problem_record raised = *problem;

	raised.lowered = stage->options.best_effort && problem->level != LEVEL_WARNING &&
			 !problem->origin.superseded && !problem->origin.past;
	if (stage->options.best_effort || stage->options.forgiving || problem->origin.superseded ||
	    problem->origin.past)
		raised.level = LEVEL_WARNING;
	else if (!raised.level)
		raised.level = LEVEL_ERROR;
	stage_raise(stage, &raised);
}

void stage_problemf(struct stage *stage, const struct problem_record *problem, const char *format,
		    ...)
{
	struct problem_record worded = *problem;
	struct buf message = BUF_INIT;
	va_list args;

	va_start(args, format);
	buf_vprintf(&message, format, args);
	va_end(args);
	worded.message = buf_text(&message);
	stage_problem(stage, &worded);
	buf_release(&message);
}

void stage_gate(struct stage *stage, const char *name, const char *format, ...)
{
	struct buf message = BUF_INIT;
	va_list args;

	va_start(args, format);
	buf_vprintf(&message, format, args);
	va_end(args);
	diag_print(NULL, "%s", buf_text(&message));
	stage_emit(stage, &gate_type, &(struct gate_record){ name, buf_text(&message) });
	stage->gates++;
	buf_release(&message);
}

int64_t stage_errors(const struct stage *stage)
{
	return stage->errors;
}

void stage_watch(struct stage *stage,
		 void (*watch)(const struct problem_record *problem, bool own, void *context),
		 void *context)
{
	stage->watch = watch;
	stage->watch_context = context;
}
