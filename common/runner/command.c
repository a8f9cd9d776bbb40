#include "runner/command.h"

#include <unistd.h>

#include "base/path.h"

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

static const char *substitute(const char *word, const char *junit, struct arena *memory)
{
	struct buf out = BUF_INIT;

	for (const char *at; (at = strstr(word, COMMAND_JUNIT));
	     word = at + strlen(COMMAND_JUNIT)) {
		buf_add(&out, word, (size_t)(at - word));
		buf_puts(&out, junit);
	}
	buf_puts(&out, word);
	word = arena_strdup(memory, buf_text(&out));
	buf_release(&out);
	return word;
}

/* As in "--output-junit PATH", "--junitxml=PATH" and "--gtest_output=xml:PATH". */
static bool is_option_value(const char *before, const char *word, const char *path)
{
	if (text_equals(word, path))
		return text_starts_with(before, "--") && !text_equals(before, "--");
	return *word == '-' && text_ends_with(word, path) &&
	       strchr("=:", word[strlen(word) - strlen(path) - 1]);
}

static bool is_pytest(const char *word)
{
	static const char *const names[] = { "pytest", "py.test", "pytest-3", "-mpytest" };

	return texts_contain((struct texts){ names, ARRAY_LEN(names) }, path_base(word));
}

void command_init(struct command *command, struct texts words, const char *junit)
{
	struct buf line = BUF_INIT;

	*command = (struct command){ .program = text_or(path_base(words.items[0]), "the command") };
	command->junit = make_absolute(junit, &command->memory);
	command->argv = arena_alloc(&command->memory, (words.count + 1) * sizeof(*command->argv));
	for (size_t i = 0; i < words.count; i++) {
		const char *word = words.items[i];

		command->argv[i] = substitute(word, command->junit, &command->memory);
		command->promises_report |= text_contains(word, COMMAND_JUNIT) ||
					    (i && is_option_value(words.items[i - 1], word, junit));
		command->asks_version |= command->names_pytest && (text_equals(word, "--version") ||
								   text_equals(word, "-V"));
		command->names_pytest |= is_pytest(word);
		buf_printf(&line, "%s%s", i ? " " : "", word);
	}
	command->line = arena_strdup(&command->memory, buf_text(&line));
	buf_release(&line);
}

void command_release(struct command *command)
{
	arena_release(&command->memory);
}
