#include "probe/cgroup.h"

#include "base/fs.h"
#include "base/number.h"

#define MAX_FILE_BYTES ((size_t)64 * 1024)

struct search {
	cgroup_read_fn *read;
	void *context;
	struct cgroup_limits limits;
};

/* The numbers that start a file; "max", "-1" and a missing file leave them as they are. */
static void read_numbers(const struct search *search, const char *dir, const char *name,
			 int64_t *first, int64_t *second)
{
	char *path = xasprintf("%s/%s", dir, name);
	struct buf text = BUF_INIT;

	if (search->read(path, &text, search->context)) {
		const char *at = buf_text(&text);

		if (number_take(&at, first) && second && *at++ == ' ')
			number_take(&at, second);
	}
	buf_release(&text);
	free(path);
}

static void tighten(struct search *search, const char *dir)
{
	struct cgroup_limits *limits = &search->limits;
	int64_t quota = 0, period = 0, bytes = CGROUP_UNLIMITED;

	read_numbers(search, dir, "cpu.max", &quota, &period);
	read_numbers(search, dir, "cpu.cfs_quota_us", &quota, NULL);
	read_numbers(search, dir, "cpu.cfs_period_us", &period, NULL);
	read_numbers(search, dir, "memory.max", &bytes, NULL);
	read_numbers(search, dir, "memory.limit_in_bytes", &bytes, NULL);
	if (quota && period)
		limits->cpus = MIN(limits->cpus, (quota - 1) / period + 1);
	limits->memory_bytes = MIN(limits->memory_bytes, bytes);
}

/*
 * line is "ID:CONTROLLERS:PATH". A container may see only the end of its own path, mounted at the
 * top; going up until there finds that too.
 */
static void tighten_by_group(struct search *search, const char *line)
{
	const char *controllers = strchr(line, ':');
	const char *path = controllers ? strchr(++controllers, ':') : NULL;
	struct buf dir = BUF_INIT;
	size_t top;

	if (!path || path[1] != '/')
		return;
	buf_printf(&dir, "/sys/fs/cgroup%s%.*s", path > controllers ? "/" : "",
		   (int)(path - controllers), controllers);
	top = dir.len;
	buf_puts(&dir, path + 1);
	for (;;) {
		const char *slash = strrchr(dir.data + top, '/');

		tighten(search, dir.data);
		if (!slash)
			break;
		buf_truncate(&dir, (size_t)(slash - dir.data));
	}
	buf_release(&dir);
}

struct cgroup_limits cgroup_limits_from(cgroup_read_fn *read, void *context)
{
	struct search search = { read, context, { CGROUP_UNLIMITED, CGROUP_UNLIMITED } };
	struct buf groups = BUF_INIT;

	if (read("/proc/self/cgroup", &groups, context))
		for (char *rest = groups.data; rest;)
			tighten_by_group(&search, strsep(&rest, "\n"));
	buf_release(&groups);
	return search.limits;
}

static bool read_file(const char *path, struct buf *text, void *context)
{
	struct error missing;

	(void)context;
	return fs_read_file(path, MAX_FILE_BYTES, text, &missing) == 0;
}

struct cgroup_limits cgroup_limits(void)
{
	return cgroup_limits_from(read_file, NULL);
}
