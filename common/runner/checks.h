/* Judges a command by its output and its files, as CTest's *_REGULAR_EXPRESSION properties do. */
#ifndef RUNNER_CHECKS_H
#define RUNNER_CHECKS_H

#include <sys/stat.h>

#include "process/pattern.h"

struct file_check {
	char *path;
	struct patterns patterns;
	struct stat before; /* Zeros if there was no such file. */
};

/* All zeros is none. */
struct checks {
	struct patterns pass, fail, skip;
	VECTOR(struct file_check) files;
};

/* Borrows pair, which is "PATH=REGEX". */
int checks_add_file(struct checks *checks, const char *pair, struct error *err);
void checks_release(struct checks *checks);

/* Call it just before the command starts, so that a file from an earlier run cannot count. */
void checks_begin(struct checks *checks);

void checks_feed(struct checks *checks, const char *data, size_t len);

enum checks_answer {
	CHECKS_SILENT, /* The exit status decides. */
	CHECKS_PASS,
	CHECKS_FAIL,
	CHECKS_SKIP,
};

/* Ends the output. Adds the reason for a failure or a skip to why. */
enum checks_answer checks_finish(struct checks *checks, struct buf *why);

/* Written again within the same tick of the clock, a fresh file would look untouched. */
bool checks_is_fresh(const struct stat *info);
void checks_let_clock_tick(void);
bool checks_is_untouched(const struct stat *before, const struct stat *after);

#endif
