#include "coverage/sniff.h"

#include "base/path.h"
#include "coverage/formats/write.h"
#include "parse/json_load.h"
#include "shards/artifact_names.h"

static bool ends_with_any(const char *name, const char *const *suffixes)
{
	for (; *suffixes; suffixes++)
		if (text_ends_with_nocase(name, *suffixes))
			return true;
	return false;
}

/* No other kind of file is called so. */
static bool name_promises_coverage(const char *name)
{
	static const char *const sqlite_sidecars[] = { "-journal", "-wal", "-shm", NULL };
	static const char *const own[] = { ".coverage", ".lcov", ".coverprofile", ".gcov.json.gz",
					   NULL };

	if (text_starts_with(name, ".coverage."))
		return !ends_with_any(name, sqlite_sidecars);
	if (text_ends_with_nocase(name, ".info"))
		return strcasestr(name, "cov") || artifact_name_has_marker(name, strlen(name));
	return ends_with_any(name, own);
}

/* Other files are called so too, but hardly empty ones. */
static bool name_hints_at_coverage(const char *name)
{
	static const char *const words[] = { "coverage", "cobertura", "jacoco", "clover",
					     "cover." };
	static const char *const extensions[] = { ".xml", ".json", ".out", NULL };

	for (size_t i = 0; i < ARRAY_LEN(words); i++)
		if (strcasestr(name, words[i]) && ends_with_any(name, extensions))
			return true;
	return text_ends_with_nocase(name, ".info");
}

/* Of a longer file, the head would have told the format. */
static bool is_cut_json(const char *head, size_t len)
{
	json_error_t trouble;
	json_t *value;

	if (len >= SOURCE_HEAD_BYTES / 2)
		return false;
	value = json_from_text(head, len, &trouble);
	json_decref(value);
	return !value && (size_t)trouble.position >= len;
}

static void explain(struct cov_sniffed *sniffed, const struct file_record *file, const char *head,
		    size_t len)
{
	const char *name = path_base(text_or(file->member, file->path));
	bool named = file->named && !file->origin.artifact;
	bool expected = named || name_promises_coverage(name);
	char root[XML_ROOT_BYTES];

	/* macOS archives a file's metadata under its name with this in front. */
	if (!named && text_starts_with(name, "._"))
		return;
	/* A wildcard names these along with an export's reports and coverage.py's data files. */
	if (sniffed->is_note || text_equals(name, ".coveragerc"))
		return;
	if (!*text_skip_space(head) && (expected || name_hints_at_coverage(name))) {
		sniffed->trouble = "empty-coverage";
		error_format(&sniffed->cause, "the file is empty; its writer may have been killed");
	} else if (name_hints_at_coverage(name) && text_ends_with_nocase(name, ".xml") &&
		   !xml_sniff(head, len, root)) {
		sniffed->trouble = "damaged-coverage";
		error_format(&sniffed->cause,
			     "it has no root element, so it is cut off or not XML");
	} else if (name_hints_at_coverage(name) && text_ends_with_nocase(name, ".json") &&
		   is_cut_json(head, len)) {
		sniffed->trouble = "damaged-coverage";
		error_format(&sniffed->cause, "the JSON is cut off");
	} else if (expected) {
		sniffed->trouble = "not-coverage";
		error_format(&sniffed->cause,
			     "not line coverage in any known format; --help lists the formats");
	}
}

void cov_sniff(const struct file_record *file, struct cov_sniffed *sniffed)
{
	struct source *source = source_open(file->path, &sniffed->cause);
	size_t len;
	const char *head = source ? source_head(source, &len, &sniffed->cause) : NULL;

	sniffed->format =
		head ? cov_format_detect(head, len, text_or(file->member, file->path)) : NULL;
	sniffed->source = sniffed->format ? source : NULL;
	sniffed->is_export = head && cov_is_export(head);
	sniffed->is_note = text_starts_with(head, COV_META_OPENING);
	sniffed->trouble = head ? NULL : "unreadable-input";
	if (sniffed->format)
		return;
	if (head)
		explain(sniffed, file, head, len);
	source_free(source);
}
