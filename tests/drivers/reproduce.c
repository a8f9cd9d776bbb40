/* Usage: reproduce RUNNER FOLDER TARGET ID. Prints the command that runs that test, or fails. */
#include <stdio.h>

#include "runner/runner.h"

int main(int argc, char **argv)
{
	struct buf line = BUF_INIT;
	bool made = argc == 5 &&
		    runner_add_reproduce(
			    &line,
			    &(struct report_record){ .test_runner = argv[1],
						     .test_folder = argv[2],
						     .test_target = text_or(argv[3], NULL) },
			    argv[4]);

	fputs(buf_text(&line), stdout);
	buf_release(&line);
	return !made;
}
