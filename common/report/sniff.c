#include "report/sniff.h"

#include "base/hash.h"
#include "base/path.h"

/* macOS archives a file's metadata under its name with this in front. */
#define APPLE_METADATA_PREFIX "._"

static bool has_xml_name(const char *name)
{
	return xml_is_meant("", name) && !text_starts_with(path_base(name), APPLE_METADATA_PREFIX);
}

/* In a file that is meant as XML, log lines and comments before the root may be of any length. */
static int read_head(struct source *source, const struct file_record *file, const char *name,
		     struct report_head *head, struct error *err)
{
	size_t wanted = SOURCE_HEAD_BYTES / 2;

	head->text = source_head(source, &head->len, err);
	while (head->text && (file->named || xml_is_meant(head->text, name))) {
		head->root_at = xml_sniff(head->text, head->len, head->root);
		if (head->root_at || !xml_is_meant(head->text, name) || head->len < wanted ||
		    head->len > XML_MAX_TAG_BYTES)
			break;
		wanted = 2 * head->len;
		head->text = source_peek(source, wanted, &head->len, err);
	}
	return head->text ? 0 : -1;
}

static void explain(struct sniffed *sniffed, const struct file_record *file, const char *name,
		    const struct report_head *head)
{
	bool empty = !*text_skip_space(head->text);

	if (empty && (file->named || has_xml_name(name) || text_ends_with_nocase(name, ".tap"))) {
		sniffed->trouble = "empty-report";
		error_format(&sniffed->cause,
			     "the report is empty; its runner may have been killed");
	} else if (!head->root_at && has_xml_name(name)) {
		sniffed->trouble = "damaged-report";
		error_format(&sniffed->cause,
			     "it has no root element, so it is cut off or is not XML");
	} else if (file->named) {
		sniffed->trouble = "not-a-report";
		error_format(&sniffed->cause, "not a test report%s%s%s; --help lists the formats",
			     head->root_at ? " (its root is <" : "", head->root,
			     head->root_at ? ">)" : "");
	}
}

void sniff_report(const struct file_record *file, struct sniffed *sniffed)
{
	const char *name = text_or(file->member, file->path);
	struct source *source = source_open(file->path, &sniffed->cause);
	struct report_head head = { 0 };

	sniffed->format = NULL;
	sniffed->source = NULL;
	sniffed->trouble = NULL;
	if (!source || read_head(source, file, name, &head, &sniffed->cause) < 0) {
		sniffed->trouble = "unreadable-input";
	} else if ((sniffed->format = report_format_detect(&head))) {
		sniffed->source = source;
		sniffed->head_hash = hash_stable(0, head.text, head.len);
		return;
	} else {
		explain(sniffed, file, name, &head);
	}
	source_free(source);
}
