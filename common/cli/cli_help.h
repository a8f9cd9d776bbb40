/* What a tool says about itself, made from its option table. */
#ifndef CLI_CLI_HELP_H
#define CLI_CLI_HELP_H

#include "base/buf.h"
#include "cli/cli.h"

void cli_add_usage(struct buf *out, const struct cli *cli);
void cli_add_help(struct buf *out, const struct cli *cli);

/* For --help=table: a line for each option, with tabs between name, value, "repeats" and help. */
void cli_add_option_table(struct buf *out, const struct cli *cli);

#endif
