#include "report/crash/same_job.h"

#include "base/path.h"

static bool may_be_equal(int64_t one, int64_t other)
{
	return one == other || !one || !other;
}

bool same_job_is_possible(const struct report_record *tree, const struct report_record *report)
{
	return may_be_equal(tree->origin.attempt, report->origin.attempt) &&
	       may_be_equal(tree->shard, report->shard);
}

static bool is_within(const char *config, const char *outer)
{
	const char *rest = text_after(config, outer);

	return !*outer || (rest && (!*rest || *rest == '/'));
}

bool same_job_is_shown(const struct report_record *tree, const struct report_record *report)
{
	const char *one = text_or(tree->config, ""), *other = text_or(report->config, "");
	size_t folder_len = (size_t)(path_base(report->path) - report->path);

	return is_within(one, other) || is_within(other, one) ||
	       (folder_len && !strncmp(tree->path, report->path, folder_len));
}

size_t same_job_likeness(const struct report_record *tree, const struct report_record *report)
{
	const char *one = text_or(tree->config, ""), *other = text_or(report->config, "");
	size_t one_len = strlen(one), other_len = strlen(other), start = 0, end = 0;
	size_t shorter = MIN(one_len, other_len);

	while (start < shorter && one[start] == other[start])
		start++;
	while (start + end < shorter && one[one_len - 1 - end] == other[other_len - 1 - end])
		end++;
	return start + end;
}
