#include "probe/cgroup.h"

#include "base/text.h"
#include "unit.h"

#define GROUPS "/proc/self/cgroup"
#define TOP "/sys/fs/cgroup/"
#define LIMITS_WITH(...) cgroup_limits_from(read_listed, (const char *[]){ __VA_ARGS__, NULL })

/* context is a path, its text, the next path and so on. */
static bool read_listed(const char *path, struct buf *text, void *context)
{
	for (const char **files = context; *files; files += 2) {
		if (text_equals(files[0], path)) {
			buf_puts(text, files[1]);
			return true;
		}
	}
	return false;
}

TEST(the_tightest_group_above_counts)
{
	struct cgroup_limits limits = LIMITS_WITH(
		GROUPS, "0::/pod/job\n", TOP "pod/job/cpu.max", "max 100000\n", TOP "pod/cpu.max",
		"250000 100000\n", TOP "pod/job/memory.max", "1024\n", TOP "pod/memory.max",
		"4096\n", TOP "other/memory.max", "1\n");

	assert_int_equal(limits.cpus, 3);
	assert_int_equal(limits.memory_bytes, 1024);
}

TEST(version_1_is_found_at_the_top_of_a_container)
{
	struct cgroup_limits limits = LIMITS_WITH(
		GROUPS, "5:memory:/docker/1f\n4:cpu,cpuacct:/docker/1f\n",
		TOP "cpu,cpuacct/cpu.cfs_quota_us", "200000\n", TOP "cpu,cpuacct/cpu.cfs_period_us",
		"100000\n", TOP "memory/memory.limit_in_bytes", "2048\n");

	assert_int_equal(limits.cpus, 2);
	assert_int_equal(limits.memory_bytes, 2048);
}

TEST(what_is_no_limit_limits_nothing)
{
	struct cgroup_limits limits =
		LIMITS_WITH(GROUPS, "0::/\n4:cpu:/\nnonsense\n:\n", TOP "memory.max", "max\n",
			    TOP "cpu.max", "5 0\n", TOP "cpu/cpu.cfs_quota_us", "-1\n",
			    TOP "cpu/cpu.cfs_period_us", "100000\n");

	assert_int_equal(limits.cpus, CGROUP_UNLIMITED);
	assert_int_equal(limits.memory_bytes, CGROUP_UNLIMITED);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_tightest_group_above_counts),
		cmocka_unit_test(version_1_is_found_at_the_top_of_a_container),
		cmocka_unit_test(what_is_no_limit_limits_nothing),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
