/* Keeps the files with relative paths by report, and what will help place.c to place them. */
#include "base/path.h"
#include "coverage/set_private.h"
#include "shards/artifact_names.h"
#include "shards/report_folder.h"

void cov_report_add_job(struct buf *out, const char *name)
{
	while (*name) {
		size_t len = strcspn(name, "/");
		bool numbered = !name[len] || artifact_name_has_marker(name, len) ||
				memmem(name, len, "shard", strlen("shard"));

		for (size_t i = 0; i < len; i++) {
			if (numbered && ascii_is_digit(name[i]) &&
			    (!i || !ascii_is_alpha(name[i - 1])))
				i += strspn(name + i, "0123456789") - 1;
			else
				buf_putc(out, name[i]);
		}
		buf_add(out, "/", name[len] != '\0');
		name += len + (name[len] != '\0');
	}
}

static size_t folder_number(struct cov_set *set, const struct cov_report *report)
{
	const char *job = text_or(report->job, "");

	return table_add(&set->folders, job, (size_t)(path_base(job) - job), NULL);
}

bool cov_slot_was_named_in(const struct cov_slot *slot, size_t folder)
{
	for (size_t i = slot->folders.count; i--;)
		if (slot->folders.items[i] == folder)
			return true;
	return false;
}

void cov_place_note_known(struct cov_set *set, const struct cov_report *report,
			  struct cov_slot *slot)
{
	size_t folder = folder_number(set, report);

	if (!cov_slot_was_named_in(slot, folder))
		*VECTOR_PUSH(slot->folders) = folder;
}

/* The folder of a shard is no package, wherever it lies. */
static const char *find_package(struct cov_set *set, const char *name)
{
	if (!name)
		return NULL;
	for (size_t len; (name = report_folder_find_package(name, &len)); name += len)
		if (!artifact_name_has_marker(name, len - 1))
			return arena_strndup(&set->memory, name, len);
	return NULL;
}

/* Shards of one job share their slots, so that memory does not grow with their number. */
struct cov_slot *cov_place_later(struct cov_set *set, const struct cov_report *report,
				 const char *path)
{
	struct buf key = BUF_INIT;
	struct cov_unplaced *group;
	size_t entry;
	bool added;

	buf_puts(&key, report->job);
	buf_printf(&key, "%c%d%s %s", '\0', report->is_export, text_or(report->format, ""),
		   text_or(report->module, ""));
	entry = table_add(&set->unplaced, key.data, key.len, &added);
	group = table_value(&set->unplaced, entry);
	if (added)
		*group = (struct cov_unplaced){
			.name = table_key(&set->unplaced, entry),
			.module = arena_strdup(&set->memory, report->module),
			.package = report->is_export ? NULL : find_package(set, report->name),
			.format = report->format,
			.folder = folder_number(set, report),
			.is_export = report->is_export,
			.files = TABLE_INIT(struct cov_slot),
		};
	buf_release(&key);
	return table_put(&group->files, path);
}
