#include "base/term.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include "base/env.h"
#include "base/text.h"

#define LOG_COLUMNS 160
#define FEWEST_COLUMNS 20

bool term_is_capable(int fd)
{
	return isatty(fd) && !text_equals(env_text("TERM"), "dumb");
}

const struct palette *term_palette(int fd)
{
	static const struct palette plain = { "", "", "", "", "", "" };
	static const struct palette coloured = {
		.red = "\033[31m",
		.green = "\033[32m",
		.yellow = "\033[33m",
		.bold = "\033[1m",
		.dim = "\033[2m",
		.reset = "\033[0m",
	};

	return term_is_capable(fd) && !env_text("NO_COLOR") ? &coloured : &plain;
}

size_t term_columns(int fd)
{
	struct winsize size;

	if (ioctl(fd, TIOCGWINSZ, &size) < 0 || size.ws_col < FEWEST_COLUMNS)
		return LOG_COLUMNS;
	return size.ws_col;
}
