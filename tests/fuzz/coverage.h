/*
 * What the targets of the coverage readers share: whatever a reader makes of any input, the totals
 * are possible ones, and each writer's output reads back to the same lines.
 */
#ifndef TESTS_FUZZ_COVERAGE_H
#define TESTS_FUZZ_COVERAGE_H

#include <unistd.h>

#include "base/env.h"
#include "coverage/format.h"
#include "coverage/formats/write.h"
#include "fuzz.h"

/* A few bytes may stand for more than this, which is only slow to write. */
#define FUZZ_MAX_WRITTEN_ITEMS 5000

static char *scratch_path;

static void remove_scratch(void)
{
	unlink(scratch_path);
}

static struct outfile *open_scratch(void)
{
	struct error err;

	if (!scratch_path) {
		scratch_path =
			xasprintf("%s/testpipe-fuzz-XXXXXX", text_or(env_text("TMPDIR"), "/tmp"));
		FUZZ_REQUIRE(close(mkstemp(scratch_path)) == 0);
		atexit(remove_scratch);
	}
	return outfile_new_replacing(scratch_path, &err);
}

static void commit_scratch(struct outfile *out)
{
	struct error err;

	FUZZ_REQUIRE(outfile_commit(out, &err) == 0);
	outfile_free(out);
}

/* On the second reading files may join or lose their names, as paths are resolved again. */
static void check_read_back(const struct cov_paths *paths, const struct cov_result *result,
			    void (*write)(const struct cov_result *, struct outfile *))
{
	struct outfile *out = open_scratch();
	struct cov_set *set = cov_set_new(paths);
	struct cov_result again;
	struct error err;
	int rc;

	write(result, out);
	commit_scratch(out);
	rc = cov_format_read_path(&(struct cov_reading){ .set = set, .path = scratch_path }, &err);
	again = cov_set_finish(set);
	FUZZ_REQUIRE(rc == 0 || again.count < result->count);
	if (again.count == result->count) {
		FUZZ_REQUIRE(again.totals.lines == result->totals.lines);
		FUZZ_REQUIRE(again.totals.covered == result->totals.covered);
	}
	cov_set_free(set);
}

static void check_result(const struct cov_paths *paths, const struct cov_result *result)
{
	const struct cov_totals *totals = &result->totals;

	FUZZ_REQUIRE(totals->traced_files || totals->covered <= totals->lines);
	FUZZ_REQUIRE(totals->branches_covered >= 0 && totals->branches_covered <= totals->branches);
	if (!result->count ||
	    MAX(totals->lines, totals->covered) + totals->branches > FUZZ_MAX_WRITTEN_ITEMS)
		return;
	check_read_back(paths, result, cov_write_json);
	if (totals->traced_files)
		return;
	check_read_back(paths, result, cov_write_lcov);
	check_read_back(paths, result, cov_write_cobertura);
}

static int fuzz_coverage(const struct cov_format *format, const uint8_t *data, size_t size)
{
	struct error err = ERROR_INIT;
	struct cov_paths *paths = cov_paths_new(&(struct cov_path_options){ 0 }, &err);
	struct cov_reading reading = { .set = cov_set_new(paths),
				       .source = source_from_memory(data, size) };
	struct cov_result result;
	size_t len;
	const char *head = source_head(reading.source, &len, &err);

	if (head)
		cov_format_detect(
			&(struct file_head){ .text = head, .len = len, .name = "fuzz.info" });
	/* SQLite opens the file by its name. */
	if (format == &cov_pydata_format) {
		struct outfile *out = open_scratch();

		outfile_write(out, data, size);
		commit_scratch(out);
		reading.path = scratch_path;
	}
	if (!head || cov_format_read(format, &reading, &err) < 0)
		FUZZ_REQUIRE(*err.message);
	result = cov_set_finish(reading.set);
	check_result(paths, &result);
	source_free(reading.source);
	cov_set_free(reading.set);
	cov_paths_free(paths);
	return 0;
}

#endif
