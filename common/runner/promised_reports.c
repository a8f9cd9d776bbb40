#include "runner/promised_reports.h"

#include "base/fs.h"
#include "base/glob.h"
#include "runner/report_file.h"

struct scan {
	struct invocation *invocation;
	void (*take)(const char *path, const struct stat *info, struct scan *scan);
	struct results *results;
	size_t read, old;
};

static void take_file(const char *path, void *context)
{
	struct scan *scan = context;
	struct stat info;

	if (stat(path, &info) == 0 && S_ISREG(info.st_mode))
		scan->take(path, &info, scan);
}

/* A folder stands for the XML files in it. */
static void take_match(const char *path, void *context)
{
	struct buf pattern = BUF_INIT;

	take_file(path, context);
	if (!fs_is_dir(path))
		return;
	for (; *path; path++)
		buf_printf(&pattern, strchr("*?[", *path) ? "[%c]" : "%c", *path);
	buf_puts(&pattern, "/**/*.xml");
	glob_expand(pattern.data, take_file, context);
	buf_release(&pattern);
}

static void remember(const char *path, const struct stat *info, struct scan *scan)
{
	*(struct stat *)table_put(&scan->invocation->known_reports, path) = *info;
	scan->old += checks_is_fresh(info);
}

void promised_reports_begin(struct invocation *invocation)
{
	struct texts patterns = invocation->try->command->reports;
	struct scan scan = { .invocation = invocation, .take = remember };

	invocation->known_reports = (struct table)TABLE_INIT(struct stat);
	for (size_t i = 0; i < patterns.count; i++)
		glob_expand(patterns.items[i], take_match, &scan);
	if (scan.old)
		checks_let_clock_tick();
}

/* A file that two patterns match is read once, and counts for both. */
static void read_if_new(const char *path, const struct stat *info, struct scan *scan)
{
	struct stat *before = table_put(&scan->invocation->known_reports, path);
	bool was_read = before->st_size < 0;

	if (!was_read && checks_is_untouched(before, info)) {
		scan->old++;
	} else if (was_read || !report_file_is_something_else(path)) {
		before->st_size = -1;
		scan->read++;
		if (!was_read)
			results_read(scan->results, &(struct results_file){ .path = path });
	}
}

bool promised_reports_read(struct invocation *invocation, struct results *results)
{
	struct texts patterns = invocation->try->command->reports;
	struct scan scan = { .invocation = invocation, .take = read_if_new, .results = results };

	for (size_t i = 0; i < patterns.count; i++) {
		size_t before = scan.read;

		glob_expand(patterns.items[i], take_match, &scan);
		if (scan.read == before && !invocation->missing_report)
			invocation->missing_report = patterns.items[i];
	}
	/* Some of the tests need not fill every folder. */
	if (scan.read && invocation->ids.count)
		invocation->missing_report = NULL;
	if (scan.old && invocation->try->number == 1 &&
	    invocation == invocation->try->invocations.items[0])
		try_warn(invocation->try,
			 "left out %zu file%s of --reports that the command did not write",
			 scan.old, text_plural((long long)scan.old));
	return scan.read > 0;
}
