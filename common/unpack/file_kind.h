/*
 * Tells test reports and coverage from the files beside them, and notices what should have been
 * one. Each file has one owner, and only the owner raises a problem for it.
 */
#ifndef UNPACK_FILE_KIND_H
#define UNPACK_FILE_KIND_H

#include "parse/file_head.h"
#include "stream/records_files.h"

enum file_kind { FILE_OTHER, FILE_REPORT, FILE_COVERAGE };

/* What a tool reads, and the tables of formats, which lie above this folder. */
struct file_reader {
	enum file_kind reads;
	/* Those of the other kind may be NULL. */
	bool (*is_report)(const struct file_head *head);
	bool (*is_report_stub)(const struct file_head *head); /* Too short for is_report. */
	bool (*is_coverage)(const struct file_head *head);
	bool (*goes_with_coverage)(const struct file_head *head); /* Asked last; may be NULL. */
	bool mixed; /* A file that is named may be of the other kind, too. */
};

struct sniffed {
	struct source *source; /* NULL if it cannot be opened. The caller frees it. */
	struct file_head head; /* Valid until the source is read. */
	bool readable;	       /* It is in one of the reader's formats. */
	bool has_coverage;     /* A report may have, and is then read by both tools. */
	/* If it is not readable, the kind of problem that the reader must raise, or NULL. */
	const char *trouble;
	struct error cause;
};

/* macOS archives a file's metadata under its name with "._" in front. */
bool file_kind_is_apple_metadata(const char *path);

/* Is it a member of a built program, such as a jar? archive may be NULL. */
bool file_kind_is_in_package(const char *archive, const char *member);

/* The content decides; where that is empty or cut off, the name does. */
enum file_kind file_kind(const struct file_record *file, const struct file_reader *reader,
			 struct sniffed *sniffed);

/* The same for a file that is open. It takes over source; if that is NULL, set the cause first. */
enum file_kind file_kind_of_source(struct source *source, const struct file_record *file,
				   const struct file_reader *reader, struct sniffed *sniffed);

#endif
