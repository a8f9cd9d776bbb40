/* Any JSON as what GitHub, or an event's payload, says of a run. */
#include "remote/github_run.h"

#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	json_t *json = json_loadb((const char *)data, size, JSON_ALLOW_NUL, NULL);
	struct arena memory = { 0 };
	struct github_run run;

	if (!json)
		return 0;
	github_run_from_json(&run, json, "o/r", &memory);
	json_decref(json);
	/* The first goes into paths, and the second bounds a loop of requests. */
	FUZZ_REQUIRE(text_equals(run.origin.repo, "o/r"));
	FUZZ_REQUIRE(run.latest_attempt >= 1 && run.latest_attempt <= GITHUB_MAX_ATTEMPTS);
	/* Its strings outlive the JSON. */
	FUZZ_REQUIRE(strlen(text_or(run.origin.branch, "")) < size);
	FUZZ_REQUIRE(strlen(text_or(run.origin.sha, "")) < size);
	arena_release(&memory);
	return 0;
}
