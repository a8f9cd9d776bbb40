#include "runner/try.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/env.h"
#include "base/fs.h"
#include "base/number.h"
#include "base/outfile.h"
#include "base/utf8.h"
#include "parse/source.h"
#include "runner/python_inject.h"
#include "runner/runner.h"

/* coverage_startup.py knows this name too. */
#define FOLDER_PREFIX "run-tests-"
#define TRY_VARIABLE "TESTPIPE_TRY"
#define LAST_WORDS_BYTES 4096
#define QUOTED_BYTES 600
/* What a row may add to each id, as in "test(=ID) | ". */
#define BYTES_AROUND_ID 16

void try_init(struct try *try, struct try_setting *setting, int64_t number)
{
	*try = (struct try){ .command = &setting->command, .setting = setting, .number = number };
}

void try_release(struct try *try)
{
	for (size_t i = 0; i < try->invocations.count; i++) {
		struct invocation *invocation = try->invocations.items[i];

		words_release(&invocation->words);
		words_release(&invocation->variables);
		buf_release(&invocation->output);
		buf_release(&invocation->workers);
		table_release(&invocation->known_reports);
	}
	free(try->invocations.items);
	arena_release(&try->memory);
}

static const char *make_folder(struct try_setting *setting, struct error *err)
{
	char *parent = realpath(fs_temporary_dir(), NULL);
	char *folder =
		xasprintf("%s/" FOLDER_PREFIX "XXXXXX", parent ? parent : fs_temporary_dir());
	bool made = mkdtemp(folder) != NULL;

	if (made)
		words_add(&setting->folders, folder);
	else
		error_format_errno(err, "cannot make a folder in %s (TMPDIR)", fs_temporary_dir());
	free(parent);
	free(folder);
	return made ? setting->folders.list.items[setting->folders.list.count - 1] : NULL;
}

struct invocation *try_add(struct try *try, struct error *err)
{
	struct invocation *invocation = arena_alloc(&try->memory, sizeof(*invocation));

	*VECTOR_PUSH(try->invocations) = invocation;
	invocation->try = try;
	invocation->runner = try->setting->runner;
	invocation->ids = try->selection.ids;
	invocation->measures_coverage = try->setting->with_coverage;
	words_add_all(&invocation->words, words_list(&try->command->words));
	words_add(&invocation->variables, TRY_VARIABLE);
	words_addf(&invocation->variables, "%lld", (long long)try->number);
	invocation->folder = make_folder(try->setting, err);
	if (!invocation->folder)
		return NULL;
	invocation->output_path = invocation_path(invocation, "output");
	if (runner_inject_all(invocation, err) < 0 || python_inject(invocation, err) < 0)
		return NULL;
	return invocation;
}

struct invocation *try_add_question(struct try *try, struct error *err)
{
	struct invocation *question = try_add(try, err);

	try->invocations.items[try->invocations.count - 1]->is_question = true;
	return question;
}

int try_refuse_selection(const struct try *try, const char *why, struct error *err)
{
	if (!try->selection.plan && !try->selection.first_ids.count)
		return 0;
	return error_set(err, "%s cannot follow the %s: %s", try->command->program,
			 try->selection.plan ? "plan" : "list", why);
}

int try_refuse_wrapper(const struct try *try, struct error *err)
{
	return error_set(
		err,
		"%s does not pass on to %s the arguments that run-tests adds; " TRY_WRAPPER_REMEDY,
		try->command->program, try->setting->runner->name);
}

int try_add_as_other(struct try *try, struct error *err)
{
	size_t first = try->invocations.count;
	int rc =
		try_refuse_selection(try, "it is not asked to run its tests in the usual way", err);

	if (rc == 0)
		rc = other_runner.prepare(try, err);
	for (size_t i = first; i < try->invocations.count; i++)
		try->invocations.items[i]->runner = &other_runner;
	return rc;
}

bool invocation_is_first(const struct invocation *invocation)
{
	struct invocation *const *each = invocation->try->invocations.items;

	while (*each != invocation && (*each)->is_question)
		each++;
	return invocation->try->number == 1 && *each == invocation;
}

struct texts try_take_ids(struct texts *ids)
{
	struct texts taken = { ids->items, 0 };

	for (size_t bytes = 0; taken.count < ids->count; taken.count++) {
		bytes += 2 * strlen(ids->items[taken.count]) + BYTES_AROUND_ID;
		if (taken.count && bytes > TRY_MAX_SELECTION_BYTES)
			break;
	}
	if (taken.count)
		*ids = (struct texts){ ids->items + taken.count, ids->count - taken.count };
	return taken;
}

void try_warn(struct try *try, const char *format, ...)
{
	struct words *warnings = &try->setting->warnings;
	struct buf warning = BUF_INIT;
	va_list args;

	va_start(args, format);
	buf_vprintf(&warning, format, args);
	va_end(args);
	if (warning.len && !texts_contain(words_list(warnings), warning.data))
		words_add(warnings, warning.data);
	buf_release(&warning);
}

/* How many words the option takes up that starts with word; 0 if it is none of names. */
static size_t option_words(const char *word, const char *names, bool have_values)
{
	for (size_t len; (len = strcspn(names, " ")); names += len + (names[len] == ' ')) {
		if (strncmp(word, names, len) != 0)
			continue;
		if (!word[len])
			return have_values ? 2 : 1;
		if (have_values && (word[len] == '=' || len == strlen("-x")))
			return 1;
	}
	return 0;
}

void invocation_drop_options(struct invocation *invocation, const char *names, bool have_values)
{
	const char **words = invocation->words.list.items;
	size_t count = invocation->words.list.count, kept = invocation->try->command->args_at;
	bool are_options = true;

	for (size_t at = kept; at < count;) {
		size_t dropped = are_options ? option_words(words[at], names, have_values) : 0;

		are_options &= !text_equals(words[at], "--");
		if (!dropped)
			words[kept++] = words[at];
		at += MAX(dropped, 1);
	}
	invocation->words.list.count = kept;
}

void invocation_read_lines(const struct invocation *invocation,
			   void (*take)(char *line, void *context), void *context)
{
	struct buf plain = BUF_INIT;
	struct source_line line;
	struct error ignored;
	struct source *source = source_open(invocation->output_path, &ignored);

	while (source && source_line(source, &line, &ignored) > 0) {
		buf_clear(&plain);
		text_add_plain(&plain, line.text);
		take(plain.len ? plain.data : line.text, context);
	}
	source_free(source);
	buf_release(&plain);
}

void invocation_set_variable(struct invocation *invocation, const char *name, const char *value)
{
	words_add(&invocation->variables, name);
	words_add(&invocation->variables, value);
}

void invocation_extend_variable(struct invocation *invocation, const char *name, const char *value,
				const char *separator)
{
	const char *old = env_text(name);

	words_add(&invocation->variables, name);
	words_addf(&invocation->variables, "%s%s%s", value, old ? separator : "", text_or(old, ""));
}

const char *invocation_path(struct invocation *invocation, const char *name)
{
	char *path = xasprintf("%s/%s", invocation->folder, name);
	const char *kept = arena_strdup(&invocation->try->memory, path);

	free(path);
	return kept;
}

const char *invocation_write(struct invocation *invocation, const char *name, const char *text,
			     struct error *err)
{
	const char *path = invocation_path(invocation, name);

	return outfile_save(path, text, strlen(text), err) < 0 ? NULL : path;
}

const char *invocation_write_lines(struct invocation *invocation, const char *name,
				   struct texts lines, struct error *err)
{
	struct buf text = BUF_INIT;
	const char *path;

	for (size_t i = 0; i < lines.count; i++)
		buf_printf(&text, "%s\n", lines.items[i]);
	path = invocation_write(invocation, name, buf_text(&text), err);
	buf_release(&text);
	return path;
}

/* Sets them in our own environment, and leaves in variables what sets them back. */
static void swap_variables(struct words *variables)
{
	struct words old = { 0 };

	for (size_t i = 0; i < variables->list.count; i += 2) {
		const char *name = variables->list.items[i], *value = variables->list.items[i + 1];

		words_insert(&old, 0, getenv(name));
		words_insert(&old, 0, name);
		if (value)
			setenv(name, value, 1);
		else
			unsetenv(name);
	}
	words_release(variables);
	*variables = old;
}

/* What is done with the output of an invocation while it runs. */
struct tap {
	struct invocation *invocation;
	int fd; /* Of output_path, or -1. */
};

static void save(struct tap *tap, const char *data, size_t len)
{
	if (tap->fd >= 0 && fs_write_all(tap->fd, data, len) < 0)
		tap->invocation->cut_short = true;
}

static void watch(const char *data, size_t len, void *context)
{
	struct tap *tap = context;
	struct invocation *invocation = tap->invocation;

	text_add_bounded(&invocation->output, data, len, TRY_MAX_OUTPUT_BYTES);
	if (invocation->is_question)
		return;
	checks_feed(&invocation->try->setting->checks, data, len);
	invocation->try->setting->line_is_open = data[len - 1] != '\n';
	if (!invocation->is_filtered)
		save(tap, data, len);
}

static void filter(const char *line, size_t len, struct buf *shown, void *context)
{
	struct tap *tap = context;

	save(tap, line, len);
	if (!tap->invocation->is_question)
		tap->invocation->runner->filter(tap->invocation, line, shown);
}

void invocation_run(struct invocation *invocation)
{
	struct try_setting *setting = invocation->try->setting;
	const struct checks *checks = &setting->checks;
	bool is_filtered = invocation->is_filtered || invocation->is_question;
	struct tap tap = { invocation, -1 };
	struct supervision supervision = {
		.timeout_ms = setting->timeout_ms
				      ? MAX(setting->timeout_ms - invocation->try->spent_ms, 1)
				      : 0,
		.idle_timeout_ms = setting->idle_timeout_ms,
		.grace_ms = setting->grace_ms,
		/* With colours in it, the output would match otherwise than it does in CI. */
		.like_terminal = !checks->pass.list.count && !checks->fail.list.count &&
				 !checks->skip.list.count && !is_filtered,
		.hides_errors = invocation->is_question,
		.filter = is_filtered ? filter : NULL,
		.watch = watch,
		.context = &tap,
		.worker_variables = invocation->worker_variables,
		.workers = &invocation->workers,
	};
	struct ending *ending = &invocation->ending;

	if (is_filtered || invocation->keeps_output)
		tap.fd = open(invocation->output_path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
	words_add(&invocation->words, NULL);
	invocation->words.list.count--;
	supervision.argv = invocation->words.list.items;
	swap_variables(&invocation->variables);
	setting->supervise(&supervision, ending);
	swap_variables(&invocation->variables);
	if (tap.fd >= 0)
		close(tap.fd);
	for (size_t i = 0; i < invocation->output.len; i++)
		if (!invocation->output.data[i])
			invocation->output.data[i] = ' ';
	text_shorten(&invocation->output, TRY_MAX_OUTPUT_BYTES);
	invocation->try->spent_ms += ending->ended_ms - ending->started_ms;
	if (ending->stop == STOP_CANCEL)
		setting->cancelled_ms = ending->cancelled_ms;
	if (ending->write_error)
		setting->write_error = ending->write_error;
}

static const char *tail(const struct buf *output, size_t bytes)
{
	const char *text = buf_text(output);

	return output->len <= bytes ? text : text + utf8_floor(text, output->len - bytes);
}

int try_ask(struct invocation *question, struct error *err)
{
	struct buf how = BUF_INIT;

	if (question->try->setting->cancelled_ms)
		return error_set(err, "%s was cancelled", question->try->command->program);
	invocation_run(question);
	if (!question->ending.stop && !question->ending.child.status)
		return 0;
	invocation_add_ending(&how, question);
	text_trim(&question->output);
	error_format(err, "%s%s%s", buf_text(&how), question->output.len ? ": " : "",
		     tail(&question->output, QUOTED_BYTES));
	buf_release(&how);
	return -1;
}

void invocation_add_ending(struct buf *out, const struct invocation *invocation)
{
	const struct try_setting *setting = invocation->try->setting;
	enum stop_cause stop = invocation->ending.stop;

	buf_printf(out, "%s ", setting->command.program);
	if (stop == STOP_CANCEL) {
		buf_puts(out, "was cancelled");
	} else if (stop == STOP_TIMEOUT) {
		buf_puts(out, "timed out after ");
		number_add_duration(out, (double)setting->timeout_ms / 1000);
	} else if (stop == STOP_IDLE) {
		buf_puts(out, "timed out: it printed nothing for ");
		number_add_duration(out, (double)setting->idle_timeout_ms / 1000);
	} else {
		child_add_end(out, &invocation->ending.child);
	}
}

const char *invocation_last_words(const struct invocation *invocation)
{
	const char *trace = NULL, *mark = invocation->runner->trace_mark;

	for (const char *at = buf_text(&invocation->output); mark && (at = strstr(at, mark)); at++)
		trace = at;
	return text_or(trace, tail(&invocation->output, LAST_WORDS_BYTES));
}

void try_setting_remove_folders(struct try_setting *setting)
{
	for (size_t i = 0; i < setting->folders.list.count; i++)
		fs_remove_tree(setting->folders.list.items[i]);
}

void try_setting_release(struct try_setting *setting)
{
	command_release(&setting->command);
	checks_release(&setting->checks);
	words_release(&setting->folders);
	words_release(&setting->warnings);
	buf_release(&setting->python);
}
