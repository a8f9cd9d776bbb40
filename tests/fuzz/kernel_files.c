/* The input as /proc/PID/stat; and, cut at each NUL, as /proc/self/cgroup and the limits' files. */
#include "base/text.h"
#include "fuzz.h"
#include "probe/cgroup.h"
#include "process/proc_stat.h"

struct pieces {
	const char *next, *end;
};

/* An empty piece is a missing file. */
static bool read_piece(const char *path, struct buf *text, void *context)
{
	struct pieces *pieces = context;

	FUZZ_REQUIRE(text_equals(path, "/proc/self/cgroup") ||
		     text_starts_with(path, "/sys/fs/cgroup/"));
	if (pieces->next >= pieces->end)
		return false;
	buf_puts(text, pieces->next);
	pieces->next += text->len + 1;
	return text->len > 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct buf input = BUF_INIT;
	struct cgroup_limits limits;
	struct proc_stat process;
	const char *text;

	buf_add(&input, data, size);
	text = buf_text(&input);
	if (proc_stat_parse(text, &process))
		FUZZ_REQUIRE(process.pid > 0 && process.parent >= 0 && process.group >= 0);
	limits = cgroup_limits_from(read_piece, &(struct pieces){ text, text + size });
	FUZZ_REQUIRE(limits.cpus > 0 && limits.memory_bytes >= 0);
	buf_release(&input);
	return 0;
}
