#include "unpack/file_kind.h"

#include "base/path.h"
#include "parse/json_load.h"
#include "shards/artifact_names.h"

bool file_kind_is_apple_metadata(const char *path)
{
	return text_starts_with(path_base(path), "._");
}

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
	static const char *const own[] = { ".coverage",	      ".lcov",	       ".coverprofile",
					   ".resultset.json", ".gcov.json.gz", NULL };

	if (text_starts_with(name, ".coverage."))
		return !ends_with_any(name, sqlite_sidecars);
	if (text_ends_with_nocase(name, ".info"))
		return strcasestr(name, "cov") || artifact_name_has_marker(name, strlen(name));
	return ends_with_any(name, own);
}

/* Other files are called so too, but hardly empty ones. TEST-CoverageTest.xml is a report. */
static bool name_hints_at_coverage(const char *name)
{
	static const char *const extensions[] = { ".xml", ".json", ".out", NULL };
	const char *cover = strcasestr(name, "cover.");

	if (strcasestr(name, "jacoco") || strcasestr(name, "cobertura"))
		return ends_with_any(name, extensions) && !text_starts_with(name, "TEST-");
	if (xml_is_meant("", name) && (strcasestr(name, "test") || strcasestr(name, "unit")))
		return false;
	if (strcasestr(name, "coverage") || strcasestr(name, "clover") ||
	    (cover && (cover == name || !ascii_is_alpha(cover[-1]))))
		return ends_with_any(name, extensions) || text_ends_with_nocase(name, ".info");
	return text_ends_with_nocase(name, ".info");
}

static enum file_kind kind_by_name(const char *name)
{
	if (file_kind_is_apple_metadata(name))
		return FILE_OTHER;
	if (name_promises_coverage(name) || name_hints_at_coverage(name))
		return FILE_COVERAGE;
	return xml_is_meant("", name) || text_ends_with_nocase(name, ".tap") ? FILE_REPORT
									     : FILE_OTHER;
}

bool file_kind_is_in_package(const char *archive, const char *member)
{
	static const char *const packages[] = { ".jar", ".war", ".ear", ".aar",	  ".apk",  ".aab",
						".ipa", ".whl", ".egg", ".nupkg", ".vsix", NULL };

	for (const char *const *suffix = packages; member && *suffix; suffix++) {
		const char *inner = strstr(member, *suffix);

		if (text_ends_with(archive, *suffix) || (inner && inner[strlen(*suffix)] == '/'))
			return true;
	}
	return false;
}

static bool is_json_stub(const struct file_reader *reader, const struct file_head *head)
{
	return reader->is_report_stub && reader->is_report_stub(head);
}

/* Of a longer file, the head would have told the format. */
static bool is_cut_json(const struct file_head *head)
{
	json_error_t trouble;
	json_t *value;

	if (head->len >= SOURCE_HEAD_BYTES / 2 || !text_ends_with_nocase(head->name, ".json"))
		return false;
	value = json_from_text(head->text, head->len, &trouble);
	json_decref(value);
	return !value && (size_t)trouble.position >= head->len;
}

/* A runner's standard output that was sent to a .json; "[info]" opens no list. */
static bool is_json_behind_log(const struct file_head *head)
{
	const char *text = text_skip_space(head->text);

	return text_ends_with_nocase(head->name, ".json") && *text != '{' &&
	       (*text != '[' || ascii_is_alpha(text[1]));
}

/* In a file that is meant to be read, log lines and comments may be of any length. */
static enum file_kind kind_by_content(const struct file_reader *reader, bool meant,
				      struct sniffed *sniffed)
{
	struct file_head *head = &sniffed->head;
	size_t wanted = SOURCE_HEAD_BYTES / 2;

	head->text = source_head(sniffed->source, &head->len, &sniffed->cause);
	while (head->text) {
		bool is_xml = xml_is_meant(head->text, head->name);

		if (head->named || is_xml)
			head->root_at = xml_sniff(head->text, head->len, head->root);
		sniffed->has_coverage = reader->is_coverage && reader->is_coverage(head);
		if (sniffed->has_coverage && reader->reads == FILE_COVERAGE)
			return FILE_COVERAGE;
		if (reader->is_report && reader->is_report(head))
			return FILE_REPORT;
		if (sniffed->has_coverage ||
		    (reader->goes_with_coverage && reader->goes_with_coverage(head)))
			return FILE_COVERAGE;
		if (head->root_at || !(is_xml || meant || is_json_behind_log(head)) ||
		    head->len < wanted || head->len > XML_MAX_TAG_BYTES)
			break;
		wanted = 2 * head->len;
		head->text = source_peek(sniffed->source, wanted, &head->len, &sniffed->cause);
	}
	return FILE_OTHER;
}

static bool blame(struct sniffed *sniffed, const char *trouble, const char *cause)
{
	sniffed->trouble = trouble;
	error_format(&sniffed->cause, "%s", cause);
	return true;
}

/* Says what is wrong with a file that should be of that kind; false if it is something else. */
static bool find_trouble(const struct file_reader *reader, struct sniffed *sniffed,
			 enum file_kind kind)
{
	const struct file_head *head = &sniffed->head;
	bool report = kind == FILE_REPORT;
	const char *damaged = report ? "damaged-report" : "damaged-coverage";

	if (!*text_skip_space(head->text))
		return report ? blame(sniffed, "empty-report",
				      "the report is empty; its runner may have been killed")
			      : blame(sniffed, "empty-coverage",
				      "the file is empty; its writer may have been killed");
	if (!head->root_at && xml_is_meant("", head->name) && kind_by_name(path_base(head->name)))
		return blame(sniffed, damaged,
			     "it has no root element, so it is cut off or is not XML");
	if (!report && is_cut_json(head))
		return blame(sniffed, damaged, "the JSON is cut off");
	if (!report && (head->named || name_promises_coverage(path_base(head->name))))
		return blame(sniffed, "not-coverage",
			     "not line coverage in any known format; --help lists the formats");
	if (head->named) {
		sniffed->trouble = "not-a-report";
		error_format(&sniffed->cause, "not a test report%s%s%s; --help lists the formats",
			     head->root_at ? " (its root is <" : "", head->root,
			     head->root_at ? ">)" : "");
		return true;
	}
	if (text_ends_with_nocase(head->name, ".tap"))
		return blame(sniffed, damaged,
			     "it has no plan and no test; its runner may have died at the start");
	return is_json_stub(reader, head) &&
	       blame(sniffed, damaged, "it starts as a JSON report does, and is cut off");
}

enum file_kind file_kind_of_source(struct source *source, const struct file_record *file,
				   const struct file_reader *reader, struct sniffed *sniffed)
{
	struct file_head *head = &sniffed->head;
	enum file_kind kind = FILE_OTHER, meant;

	*head = (struct file_head){ .name = text_or(file->member, file->path),
				    .named = file->named };
	meant = kind_by_name(path_base(head->name));
	if (file->named && !(reader->mixed && meant == FILE_COVERAGE))
		meant = reader->reads;
	sniffed->trouble = NULL;
	sniffed->has_coverage = false;
	sniffed->source = source;
	if (sniffed->source)
		kind = kind_by_content(reader, meant == FILE_REPORT, sniffed);
	sniffed->readable = kind == reader->reads;
	if (!head->text) {
		sniffed->trouble = "unreadable-input";
		return reader->reads;
	}
	if (sniffed->readable || (kind && (!file->named || reader->mixed)))
		return kind;
	/* A program's package has empty and binary files named .xml, so there only content counts.
	 */
	if (!file->named && file_kind_is_in_package(file->origin.artifact, file->member))
		return FILE_OTHER;
	if (!meant && is_json_stub(reader, head))
		meant = FILE_REPORT;
	kind = meant && find_trouble(reader, sniffed, meant) ? meant : FILE_OTHER;
	if (kind != reader->reads)
		sniffed->trouble = NULL;
	return kind;
}

enum file_kind file_kind(const struct file_record *file, const struct file_reader *reader,
			 struct sniffed *sniffed)
{
	return file_kind_of_source(source_open(file->path, &sniffed->cause), file, reader, sniffed);
}
