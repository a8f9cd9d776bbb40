#include "runner/command.h"

#include <unistd.h>

#include "base/path.h"
#include "runner/runner.h"

/* The command may change its folder, as ctest --test-dir does. */
static const char *make_absolute(const char *path, struct arena *memory)
{
	char *here = *path == '/' ? NULL : getcwd(NULL, 0);
	char *joined = here ? xasprintf("%s/%s", here, path) : xstrdup(path);
	const char *kept = arena_strdup(memory, joined);

	free(here);
	free(joined);
	return kept;
}

static bool line_has_word(const char *line, const char *word)
{
	static const char breaks[] = " \t\n'\";&|()";

	for (const char *at = line; (at = strstr(at, word)); at++) {
		const char *rest = at + strlen(word);

		if (at > line && !strchr(breaks, at[-1]) && at[-1] != '/')
			continue;
		if (*rest == '=' ? rest[1] != '0' && !text_starts_with(rest, "=false")
				 : strchr(breaks, *rest) != NULL)
			return true;
	}
	return false;
}

const char *command_stopping_option(const struct command *command)
{
	static const struct {
		const char *option, *program; /* NULL stands for any. */
	} options[] = {
		{ "--bail", NULL },
		{ "-b", "mocha" },
		{ "--fail-fast", NULL },
		{ "--next-failure", "rspec" },
		{ "--stop-on-defect", NULL },
		{ "--stop-on-error", NULL },
		{ "--stop-on-failure", NULL },
		{ "--abort", "bats" },
		{ "-Dsurefire.skipAfterFailureCount", NULL },
	};

	for (size_t i = 0; i < ARRAY_LEN(options); i++)
		if (line_has_word(command->line, options[i].option) &&
		    (!options[i].program || line_has_word(command->line, options[i].program)))
			return options[i].option;
	return NULL;
}

void command_substitute(struct buf *out, const char *word, const char *placeholder,
			const char *value)
{
	buf_clear(out);
	for (const char *at; (at = strstr(word, placeholder)); word = at + strlen(placeholder)) {
		buf_add(out, word, (size_t)(at - word));
		buf_puts(out, value);
	}
	buf_puts(out, word);
}

/* As in "--output-junit PATH", "--junitxml=PATH" and "--gtest_output=xml:PATH". */
static bool is_option_value(const char *before, const char *word, const char *path)
{
	if (text_equals(word, path))
		return text_starts_with(before, "--") && !text_equals(before, "--");
	return *word == '-' && text_ends_with(word, path) &&
	       strchr("=:", word[strlen(word) - strlen(path) - 1]);
}

static bool is_program(const char *word, const char *program)
{
	static const char *const endings[] = { "", ".js", ".mjs", ".cjs" };
	const char *rest = text_after(path_base(word), program);

	return rest &&
	       (*rest == '@' || texts_contain((struct texts){ endings, ARRAY_LEN(endings) }, rest));
}

/* "npm run jest" starts a script of that name, which may be anything. */
static bool is_launched(struct texts words)
{
	static const char *const launchers[] = {
		"npx",	  "pnpm",      "pnpx",	"yarn",	   "bunx",    "node",
		"env",	  "cross-env", "time",	"nice",	   "timeout", "uv",
		"stdbuf", "xvfb-run",  "nohup", "taskset", "bundle",
	};
	const char *first = path_base(words.items[0]);
	const char *second = words.count > 1 ? words.items[1] : NULL;

	if (text_equals(first, "npm"))
		return text_equals(second, "exec") || text_equals(second, "x");
	if (text_equals(second, "run") && (is_program(first, "pnpm") || is_program(first, "yarn")))
		return false;
	return text_starts_with(first, "python") ||
	       texts_contain((struct texts){ launchers, ARRAY_LEN(launchers) }, first);
}

size_t command_find(struct texts words, const char *program)
{
	size_t count = is_launched(words) ? words.count : 1;

	for (size_t i = 0; i < count; i++)
		if (is_program(words.items[i], program))
			return i + 1;
	return 0;
}

/* A runner that has a row selects tests in its own way, and needs no word for them. */
static void take_words(struct command *command, struct texts words, const char *junit,
		       const struct runner *runner)
{
	struct buf line = BUF_INIT, word = BUF_INIT;

	for (size_t i = 0; i < words.count; i++) {
		const char *given = words.items[i];

		buf_printf(&line, "%s%s", i ? " " : "", given);
		if (i && runner != &other_runner && text_equals(given, COMMAND_TESTS))
			continue;
		command_substitute(&word, given, COMMAND_JUNIT, command->junit);
		words_add(&command->words, buf_text(&word));
		command->promises_report |=
			text_contains(given, COMMAND_JUNIT) ||
			(i && is_option_value(words.items[i - 1], given, junit));
		command->takes_tests |= text_contains(given, COMMAND_TESTS) ||
					text_contains(given, COMMAND_TESTS_FILE);
	}
	command->line = arena_strdup(&command->words.memory, buf_text(&line));
	buf_release(&line);
	buf_release(&word);
}

const struct runner *command_init(struct command *command, struct texts words, const char *junit,
				  const struct runner *runner)
{
	*command = (struct command){ .program = text_or(path_base(words.items[0]), "the command") };
	command->junit = make_absolute(junit, &command->words.memory);
	runner = runner ? runner : runner_detect(words);
	take_words(command, words, junit, runner);
	if (command->takes_tests)
		runner = &other_runner;
	command->args_at = runner->detect(words_list(&command->words));
	command->is_wrapped = !command->args_at;
	if (!command->is_wrapped) {
		command->program =
			runner->is_library
				? path_base(command->words.list.items[command->args_at - 1])
				: runner->name;
		return runner;
	}
	if (runner != &other_runner && text_equals(command->program, "npm") &&
	    !texts_contain(words, "--"))
		words_add(&command->words, "--");
	command->args_at = command->words.list.count;
	return runner;
}

void command_release(struct command *command)
{
	words_release(&command->words);
}

struct texts command_args(const struct command *command)
{
	return (struct texts){ command->words.list.items + command->args_at,
			       command->words.list.count - command->args_at };
}

bool command_has_option(const struct command *command, const char *option)
{
	return texts_contain(command_args(command), option) || command_option(command, option);
}

const char *command_option(const struct command *command, const char *option)
{
	struct texts args = command_args(command);
	const char *value = NULL;

	for (size_t i = 0; i < args.count; i++) {
		const char *rest = text_after(args.items[i], option);

		if (rest && *rest == '=')
			value = rest + 1;
		else if (rest && !*rest && i + 1 < args.count)
			value = args.items[i + 1];
	}
	return value;
}

bool command_is_script(struct texts words, size_t at)
{
	const char *option = at ? words.items[at - 1] : "";

	return *option == '-' && option[1] != '-' && text_ends_with(option, "c");
}

/* A step ends at a ";", a "&&" or a newline that is not quoted. */
static size_t step_len(const char *script)
{
	const char *at = script;

	for (char quote = 0; *at; at++) {
		if (*at == '\\' && at[1] && quote != '\'')
			at++;
		else if (*at == quote || (!quote && strchr("'\"", *at)))
			quote = (char)(quote ? 0 : *at);
		else if (!quote && (strchr(";\n", *at) || text_starts_with(at, "&&")))
			break;
	}
	return (size_t)(at - script);
}

/* A comment, an assignment or one of the shell's own words checks nothing. */
static bool is_idle_step(const char *step)
{
	static const char *const idle[] = { "",	    ".",      "cd", "done", "echo",   "esac",
					    "exit", "export", "fi", "set",  "source", "}" };
	size_t len = strcspn(step, " \t");
	bool is_idle = *step == '#' || (strchr(step, '=') && !*text_skip_space(step + len));

	for (size_t i = 0; i < ARRAY_LEN(idle); i++)
		is_idle |= len == strlen(idle[i]) && !strncmp(step, idle[i], len);
	return is_idle;
}

static size_t count_steps_from_runner(const char *script, const char *junit)
{
	size_t count = 0;

	while (*(script += strspn(script, " \t\n;&"))) {
		char *step = xstrndup(script, step_len(script));

		if (text_contains(step, junit) || text_contains(step, COMMAND_TESTS) ||
		    text_contains(step, COMMAND_TESTS_FILE))
			count = 1;
		else
			count += !is_idle_step(step);
		script += strlen(step);
		free(step);
	}
	return count;
}

bool command_has_later_steps(const struct command *command)
{
	struct texts words = words_list(&command->words);
	size_t at = MAX(command_find(words, "sh"), command_find(words, "bash"));

	for (; at && at < words.count; at++)
		if (command_is_script(words, at))
			return count_steps_from_runner(words.items[at], command->junit) > 1;
	return false;
}
