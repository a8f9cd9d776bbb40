/* What Bats says alike in its TAP and in its JUnit. */
#ifndef REPORT_FORMATS_BATS_H
#define REPORT_FORMATS_BATS_H

#include "base/text.h"

/* Is it the name that Bats gives to the failure of a hook, or of loading a file? */
static inline bool bats_is_hook(const char *name)
{
	static const char *const names[] = { "setup_file failed", "teardown_file failed",
					     "setup_suite", "teardown_suite", "bats-gather-tests" };

	return texts_contain((struct texts){ names, ARRAY_LEN(names) }, name);
}

#endif
