/* Collects one execution while a reader meets its parts. Reused, it allocates nothing. */
#ifndef REPORT_CASE_BUILDER_H
#define REPORT_CASE_BUILDER_H

#include "base/arena.h"
#include "report/report.h"

enum case_builder_text {
	BUILDER_NO_TEXT,
	BUILDER_MESSAGE,
	BUILDER_DETAILS,
	BUILDER_OUT,
	BUILDER_ERR,
	BUILDER_TEXTS
};
enum case_builder_list { BUILDER_MARKERS, BUILDER_LABELS, BUILDER_ATTACHMENTS, BUILDER_LISTS };

/* All zeros is empty. */
struct case_builder {
	/* The reader sets the rest of this itself, with strings from case_builder_keep() or its
	 * own. */
	struct execution execution;

	struct buf texts[BUILDER_TEXTS];
	enum case_builder_text capturing;
	VECTOR(const char *) lists[BUILDER_LISTS];
	VECTOR(struct property_row) properties;
	struct arena memory;
};

void case_builder_release(struct case_builder *builder);
void case_builder_reset(struct case_builder *builder);

/* A copy that lives until the reset; NULL for NULL and "". */
const char *case_builder_keep(struct case_builder *builder, const char *text);

/* Sends what case_builder_capture() is given to a new line of one text, or with BUILDER_NO_TEXT
 * nowhere. */
void case_builder_capture_into(struct case_builder *builder, enum case_builder_text which);

/* However much arrives, memory is bounded: a text keeps its head and its tail. */
void case_builder_capture(struct case_builder *builder, const char *data, size_t len);

/* Adds text, which may be NULL, on a new line. */
void case_builder_add_text(struct case_builder *builder, enum case_builder_text which,
			   const char *text);

/* Both copy, and pass over a NULL or empty item or name; the first also a repeated one. */
void case_builder_add_item(struct case_builder *builder, enum case_builder_list which,
			   const char *item);
void case_builder_add_property(struct case_builder *builder, const char *name, const char *value);

/* The execution with its texts and lists in place, valid until the builder changes. */
struct execution *case_builder_complete(struct case_builder *builder);

#endif
