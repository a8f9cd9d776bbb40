/* Any file is refused as a history and left alone, or is studied, pruned and added to. */
#include <unistd.h>

#include "fuzz.h"
#include "history/run_list.h"

/* The runs of the seed are pruned only by the shorter time. */
static const int64_t keep_days[] = { 36500, 1 };

static char path[] = "/tmp/testpipe-fuzz-XXXXXX";

static void remove_file(void)
{
	unlink(path);
}

static void read_all_runs(struct run_list *run_list)
{
	for (size_t i = 0; i < run_list->runs.count; i++) {
		struct run *run = run_list->runs.items[i];

		run_list_visit(run_list, run);
		run_list_is_outage(run_list, run);
		run_list_need_all(run_list, run);
		run_list_leave(run);
	}
}

static bool record_in_file(int64_t days)
{
	struct run_notes *notes = run_notes_new();
	struct error err = ERROR_INIT;
	struct run_list run_list;
	struct tally tally;
	bool saved;

	tally_init(&tally);
	tally_add(&tally, &(struct case_record){
				  .name = "t", .status = CASE_FAILED, .run_id = 1, .sha = "aaa" });
	run_list_init(&run_list, &(struct run_list_options){ path, true, days }, &tally, notes,
		      (struct verdict_rules){ 0 });
	read_all_runs(&run_list);
	saved = run_list_save(&run_list, &err) == 0;
	FUZZ_REQUIRE(saved || *err.message);
	run_list_release(&run_list);
	tally_release(&tally);
	run_notes_free(notes);
	return saved;
}

static bool holds(int fd, const uint8_t *data, size_t size)
{
	char *bytes = xmalloc(size + 1);
	bool same = pread(fd, bytes, size + 1, 0) == (ssize_t)size && !memcmp(bytes, data, size);

	free(bytes);
	return same;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static int fd = -1;

	if (fd < 0) {
		fd = mkstemp(path);
		FUZZ_REQUIRE(fd >= 0 && atexit(remove_file) == 0);
	}
	for (size_t i = 0; i < ARRAY_LEN(keep_days); i++) {
		FUZZ_REQUIRE(ftruncate(fd, 0) == 0 && pwrite(fd, data, size, 0) == (ssize_t)size);
		FUZZ_REQUIRE(record_in_file(keep_days[i]) || holds(fd, data, size));
	}
	return 0;
}
