#include "cli/cli.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/arena.h"
#include "base/diag.h"
#include "base/fs.h"
#include "base/status.h"
#include "base/version.h"
#include "cli/cli_help.h"
#include "cli/suggestion.h"

/* Lists and operands, which live as long as the process. */
static struct arena lists;

_Noreturn void cli_fail(const char *format, ...)
{
	struct buf message = BUF_INIT;
	va_list args;

	va_start(args, format);
	buf_vprintf(&message, format, args);
	va_end(args);
	diag_print(NULL, "%s", buf_text(&message));
	fprintf(stderr, "Try '%s --help'.\n", diag_tool());
	_exit(STATUS_USAGE);
}

static _Noreturn void print_and_exit(int fd, const struct buf *text, enum status status)
{
	if (fs_write_all(fd, text->data, text->len) < 0) {
		if (errno != EPIPE)
			diag_print("error", "cannot write to standard output: %s", strerror(errno));
		status = STATUS_INCOMPLETE;
	}
	_exit((int)status);
}

static void answer_if_built_in(const struct cli *cli, const char *word)
{
	struct buf text = BUF_INIT;

	if (text_equals(word, "--help") || text_equals(word, "-h"))
		cli_add_help(&text, cli);
	else if (text_equals(word, "--help=table"))
		cli_add_option_table(&text, cli);
	else if (text_equals(word, "--version"))
		buf_printf(&text, "%s (testpipe) " TESTPIPE_VERSION "\n", cli->name);
	else
		return;
	print_and_exit(STDOUT_FILENO, &text, STATUS_OK);
}

static _Noreturn void fail_unknown(const struct cli *cli, const char *word)
{
	const char *typed = word + strspn(word, "-");
	size_t len = strcspn(typed, "=");
	int shown = (int)(typed + len - word);
	struct suggestion best = suggestion_for(typed, len);

	for (const struct cli_option *option = cli->options; option->kind; option++)
		if (option->name)
			suggestion_consider(&best, option->name);
	suggestion_consider(&best, "help");
	suggestion_consider(&best, "version");
	if (best.name)
		cli_fail("unknown option '%.*s'; did you mean '--%s'?", shown, word, best.name);
	cli_fail("unknown option '%.*s'", shown, word);
}

/* Abbreviations are not taken: a later option could make one ambiguous and break a script. */
static const struct cli_option *find_option(const struct cli *cli, const char *word)
{
	for (const struct cli_option *option = cli->options; option->kind; option++) {
		const char *rest =
			option->name ? text_after(text_after(word, "--"), option->name) : NULL;

		if (rest && (!*rest || *rest == '='))
			return option;
	}
	fail_unknown(cli, word);
}

/* The place, from 1, of the first len bytes of value among the option's words. */
static unsigned parse_choice(const struct cli_option *option, const char *value, size_t len)
{
	const char *word = option->value_name;

	for (unsigned place = 1; *word; place++) {
		size_t word_len = strcspn(word, "|");

		if (word_len == len && !strncmp(word, value, len))
			return place;
		word += word_len + (word[word_len] != '\0');
	}
	cli_fail("--%s takes %s, not '%.*s'", option->name, option->value_name, (int)len, value);
}

static void store_choices(const struct cli_option *option, const char *value)
{
	do {
		size_t len = strcspn(value, ",");

		*option->to.choice |= 1U << (parse_choice(option, value, len) - 1);
		value += len;
	} while (*value++);
}

static _Noreturn void fail_range(const struct cli_option *option, const char *what,
				 const char *value)
{
	if (option->most == INT64_MAX)
		cli_fail("--%s takes a %s of at least %" PRId64 ", not '%s'", option->name, what,
			 option->least, value);
	cli_fail("--%s takes a %s from %" PRId64 " to %" PRId64 ", not '%s'", option->name, what,
		 option->least, option->most, value);
}

static void append(struct texts *list, const char *item, size_t most_items)
{
	if (!list->count)
		list->items = arena_alloc(&lists, (most_items + 1) * sizeof(*list->items));
	((const char **)list->items)[list->count++] = item;
}

static void store(const struct cli_option *option, const char *value, size_t most_items)
{
	int64_t integer;
	double real;

	switch (option->kind) {
	case CLI_KIND_TEXT:
		*option->to.text = value;
		break;
	case CLI_KIND_LIST:
		append(option->to.list, value, most_items);
		break;
	case CLI_KIND_INT:
		if (!number_parse_int(value, &integer) || integer < option->least ||
		    integer > option->most)
			fail_range(option, "whole number", value);
		*option->to.integer = integer;
		break;
	case CLI_KIND_REAL:
		if (!number_parse_real(value, &real) || real < (double)option->least ||
		    real > (double)option->most)
			fail_range(option, "number", value);
		*option->to.real = known_real(real);
		break;
	case CLI_KIND_BYTES:
		if (!number_parse_bytes(value, option->to.integer))
			cli_fail("--%s takes a size such as 4096, 512M or 2G, not '%s'",
				 option->name, value);
		break;
	case CLI_KIND_CHOICE:
		*option->to.choice = parse_choice(option, value, strlen(value));
		break;
	case CLI_KIND_CHOICES:
		store_choices(option, value);
		break;
	default:
		cli_fail("--%s takes no value", option->name);
	}
}

/* Gives the number of words after the first that the option took. */
static int take_option(const struct cli *cli, char **words, size_t most_items)
{
	const struct cli_option *option = find_option(cli, words[0]);
	const char *equals = strchr(words[0], '=');
	const char *value = equals ? equals + 1 : words[1];

	if (option->kind == CLI_KIND_FLAG && !equals) {
		*option->to.flag = true;
		return 0;
	}
	/* An empty value is nearly always a variable that was not set. */
	if (option->kind != CLI_KIND_FLAG && (!value || !*value))
		cli_fail("--%s needs a value: %s", option->name, option->value_name);
	store(option, value, most_items);
	return !equals;
}

struct texts cli_parse(const struct cli *cli, int argc, char **argv)
{
	static const char *const none[] = { NULL };
	struct texts operands = { none, 0 };
	bool options_ended = false;

	diag_set_tool(cli->name);
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	for (int i = 1; i < argc; i++) {
		if (options_ended || argv[i][0] != '-' || !argv[i][1]) {
			append(&operands, argv[i], (size_t)argc);
			options_ended |= cli->options_first;
		} else if (text_equals(argv[i], "--")) {
			options_ended = true;
		} else {
			answer_if_built_in(cli, argv[i]);
			i += take_option(cli, argv + i, (size_t)argc);
		}
	}
	return operands;
}

struct texts cli_operands_or_stdin(const struct cli *cli, struct texts operands)
{
	static const char *const standard_input[] = { "-", NULL };
	struct buf text = BUF_INIT;

	if (operands.count)
		return operands;
	if (!isatty(STDIN_FILENO))
		return (struct texts){ standard_input, 1 };
	cli_add_usage(&text, cli);
	buf_printf(&text, "\n%s\nName an input or pipe one in. Try '%s --help'.\n", cli->summary,
		   cli->name);
	print_and_exit(STDERR_FILENO, &text, STATUS_USAGE);
}
