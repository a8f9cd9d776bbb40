#include "shards/bazel.h"

#include "base/path.h"
#include "shards/artifact_names.h"

bool bazel_is_shard(const struct report_record *report)
{
	const char *marked = artifact_name_find_shard(report_record_name(report));
	const char *number = text_after(marked, BAZEL_SHARD_PREFIX);

	return number && text_starts_with(number + strspn(number, "0123456789"), "_of_");
}

bool bazel_is_try(const struct report_record *report)
{
	const char *name = report_record_name(report);
	const char *folder = strstr(name, BAZEL_TRIES_FOLDER "/attempt_");

	return folder && (folder == name || folder[-1] == '/') &&
	       path_base(name) == folder + strlen(BAZEL_TRIES_FOLDER "/");
}

bool bazel_add_target(struct buf *out, const struct report_record *report)
{
	const char *name = report_record_name(report), *end = path_base(name);

	if (bazel_is_try(report))
		end -= strlen(BAZEL_TRIES_FOLDER "/");
	else if (!text_equals(end, "test.xml"))
		return false;
	if (report->member && report->origin.artifact)
		buf_printf(out, "%s%s/", text_or(report->archive_folder, ""),
			   report->origin.artifact);
	buf_add(out, name, (size_t)(end - name));
	buf_puts(out, "test.xml");
	return true;
}
