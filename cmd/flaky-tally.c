/* flaky-tally: turns executions into verdicts. */
#include "tally/judge.h"

int main(int argc, char **argv)
{
	struct stage_options stage_options = { 0 };
	struct judge_options judging = { .base_branch = "main" };
	const struct cli_option options[] = {
		CLI_CHOICES("fail-on", &judging.fail_on, JUDGE_GATE_WORDS,
			    "exit 1 if a test is red, flaky, or newly red; may be repeated"),
		CLI_FLAG("repeats", &judging.rules.repeats,
			 "all reports are the same thing run again, so any mix is flaky"),
		CLI_FLAG("retries", &judging.rules.retries,
			 "repeats within a configuration are retries, so a pass forgives them"),
		CLI_FLAG("allow-empty", &judging.allow_empty, "accept a run that has no test"),
		CLI_TEXT("expect-tests", &judging.expected_path, "FILE",
			 "the ids that must have run, one a line"),
		STAGE_OPTIONS(&stage_options),
		CLI_END,
	};
	const struct cli cli = {
		.name = "flaky-tally",
		.usage = "[OPTION]... [STREAM]...",
		.summary = "Tell which tests failed, which are only flaky, and whether the run "
			   "passed.",
		.options = options,
	};
	struct texts paths = cli_operands_or_stdin(&cli, cli_parse(&cli, argc, argv));
	struct stage *stage = stage_new(&stage_options);

	judge_run(stage, paths, &judging);
	return stage_finish(stage);
}
