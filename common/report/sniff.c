#include "report/sniff.h"

#include "base/hash.h"
#include "base/path.h"

/* macOS archives a file's metadata under its name with this in front. */
#define APPLE_METADATA_PREFIX "._"
#define MAX_STUB_BYTES 1024

static bool is_metadata(const char *name)
{
	return text_starts_with(path_base(name), APPLE_METADATA_PREFIX);
}

static bool has_xml_name(const char *name)
{
	return xml_is_meant("", name) && !is_metadata(name);
}

static bool has_tap_name(const char *name)
{
	return text_ends_with_nocase(name, ".tap") && !is_metadata(name);
}

static bool must_be_report(const struct file_head *head)
{
	return head->named || has_xml_name(head->name) || has_tap_name(head->name);
}

/* Do text, less its white space, and opening agree as far as both go? */
static bool may_open_with(const char *text, const char *opening)
{
	for (; *opening && *(text = text_skip_space(text)); text++, opening++)
		if (*text != *opening)
			return false;
	return true;
}

/* A JSON report that ends inside its first object may be too short for its reader to know. */
static bool is_json_stub(const struct file_head *head)
{
	static const char *const openings[] = {
		"{\"reportFormat\":\"CTRF\"",
		"{\"results\":{\"tool\":{",
		"{\"stats\":{\"suites\":",
		"{\"Time\":\"",
		"{\"Action\":\"",
		"{\"protocolVersion\":\"",
	};
	int depth = 0;

	if (head->len > MAX_STUB_BYTES || *text_skip_space(head->text) != '{' ||
	    !(text_ends_with_nocase(head->name, ".json") ||
	      text_ends_with_nocase(head->name, ".jsonl")))
		return false;
	for (const char *at = head->text; *at; at++) {
		depth += (*at == '{') - (*at == '}');
		if (*at == '}' && !depth)
			return false;
	}
	for (size_t i = 0; i < ARRAY_LEN(openings); i++)
		if (may_open_with(head->text, openings[i]))
			return true;
	return false;
}

/* In a file that must be a report, the log lines and comments before it may be of any length. */
static int detect(struct sniffed *sniffed, struct source *source, struct file_head *head)
{
	size_t wanted = SOURCE_HEAD_BYTES / 2;

	head->text = source_head(source, &head->len, &sniffed->cause);
	while (head->text) {
		bool is_xml = xml_is_meant(head->text, head->name);

		if (head->named || is_xml)
			head->root_at = xml_sniff(head->text, head->len, head->root);
		sniffed->format = report_format_detect(head);
		if (sniffed->format || head->root_at || !(is_xml || must_be_report(head)) ||
		    head->len < wanted || head->len > XML_MAX_TAG_BYTES)
			return 0;
		wanted = 2 * head->len;
		head->text = source_peek(source, wanted, &head->len, &sniffed->cause);
	}
	return -1;
}

static void explain(struct sniffed *sniffed, const struct file_head *head)
{
	if (!*text_skip_space(head->text) && must_be_report(head)) {
		sniffed->trouble = "empty-report";
		error_format(&sniffed->cause,
			     "the report is empty; its runner may have been killed");
	} else if (!head->root_at && has_xml_name(head->name)) {
		sniffed->trouble = "damaged-report";
		error_format(&sniffed->cause,
			     "it has no root element, so it is cut off or is not XML");
	} else if (head->named) {
		sniffed->trouble = "not-a-report";
		error_format(&sniffed->cause, "not a test report%s%s%s; --help lists the formats",
			     head->root_at ? " (its root is <" : "", head->root,
			     head->root_at ? ">)" : "");
	} else if (has_tap_name(head->name)) {
		sniffed->trouble = "damaged-report";
		error_format(&sniffed->cause,
			     "it has no plan and no test; its runner may have died at the start");
	} else if (is_json_stub(head)) {
		sniffed->trouble = "damaged-report";
		error_format(&sniffed->cause, "it starts as a JSON report does, and is cut off");
	}
}

void sniff_report(const struct file_record *file, struct sniffed *sniffed)
{
	struct file_head head = { .name = text_or(file->member, file->path), .named = file->named };
	struct source *source = source_open(file->path, &sniffed->cause);

	sniffed->format = NULL;
	sniffed->source = NULL;
	sniffed->trouble = NULL;
	if (!source || detect(sniffed, source, &head) < 0) {
		sniffed->trouble = "unreadable-input";
	} else if (sniffed->format) {
		sniffed->source = source;
		sniffed->head_hash = hash_stable(0, head.text, head.len);
		return;
	} else {
		explain(sniffed, &head);
	}
	source_free(source);
}
