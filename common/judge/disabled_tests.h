/* PyTorch's disabled-tests JSON as a quarantine file. */
#ifndef JUDGE_DISABLED_TESTS_H
#define JUDGE_DISABLED_TESTS_H

#include "judge/quarantine_file.h"

/* As quarantine_file_read(), from the file's text. */
int disabled_tests_read(struct quarantine_file *file, const struct buf *text, struct error *err);

/* The methods that a test may have been made from, as lengths of its name, the whole one first. */
struct disabled_stems {
	size_t lens[3], count;
};

struct disabled_stems disabled_tests_stems(const char *name);

#endif
