#include "cli/cli_help.h"

#define HELP_COLUMN 30
#define LAST_COLUMN 100

static const struct cli_option built_in[] = {
	CLI_FLAG("help", NULL, "show this help"),
	CLI_FLAG("version", NULL, "show the version"),
	CLI_END,
};

static bool repeats(const struct cli_option *option)
{
	return option->kind == CLI_KIND_LIST || option->kind == CLI_KIND_CHOICES;
}

void cli_add_usage(struct buf *out, const struct cli *cli)
{
	const char *lead = "Usage:";

	for (const char *form = cli->usage; form; lead = "   or:") {
		size_t len = strcspn(form, "\n");

		buf_printf(out, "%s %s %.*s\n", lead, cli->name, (int)len, form);
		form = form[len] ? form + len + 1 : NULL;
	}
}

static void add_option(struct buf *out, const struct cli_option *option)
{
	size_t line_start = out->len;

	buf_printf(out, "  --%s", option->name);
	if (option->value_name)
		buf_printf(out, " %s%s", option->value_name, repeats(option) ? "..." : "");
	for (const char *word = option->help; *word;) {
		size_t len = strcspn(word, " ");
		size_t column = out->len - line_start;

		if (word == option->help ? column + 2 > HELP_COLUMN
					 : column + 1 + len > LAST_COLUMN) {
			buf_putc(out, '\n');
			line_start = out->len;
			column = 0;
		}
		buf_repeat(out, ' ', column < HELP_COLUMN ? HELP_COLUMN - column : 1);
		buf_add(out, word, len);
		word = text_skip_space(word + len);
	}
	buf_putc(out, '\n');
}

static void add_options(struct buf *out, const struct cli_option *option)
{
	for (; option->kind; option++) {
		if (option->kind == CLI_KIND_HEADING)
			buf_printf(out, "\n%s:\n", option->help);
		else
			add_option(out, option);
	}
}

void cli_add_help(struct buf *out, const struct cli *cli)
{
	cli_add_usage(out, cli);
	buf_printf(out, "\n%s\n", cli->summary);
	if (cli->options->kind != CLI_KIND_HEADING)
		buf_puts(out, "\nOptions:\n");
	add_options(out, cli->options);
	add_options(out, built_in);
	if (cli->notes)
		buf_printf(out, "\n%s\n", cli->notes);
}

static void add_rows(struct buf *out, const struct cli_option *option)
{
	for (; option->kind; option++)
		if (option->name)
			buf_printf(out, "--%s\t%s\t%s\t%s\n", option->name,
				   text_or(option->value_name, ""),
				   repeats(option) ? "repeats" : "", option->help);
}

void cli_add_option_table(struct buf *out, const struct cli *cli)
{
	add_rows(out, cli->options);
	add_rows(out, built_in);
}
