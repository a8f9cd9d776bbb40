/* Collects one execution while a reader meets its parts. Reused, it allocates nothing. */
#ifndef REPORT_CASE_BUILDER_H
#define REPORT_CASE_BUILDER_H

#include "base/arena.h"
#include "report/report.h"

enum draft_text { DRAFT_NO_TEXT, DRAFT_MESSAGE, DRAFT_DETAILS, DRAFT_OUT, DRAFT_ERR, DRAFT_TEXTS };
enum draft_list { DRAFT_MARKERS, DRAFT_LABELS, DRAFT_ATTACHMENTS, DRAFT_LISTS };

/* All zeros is empty. */
struct draft {
	/* The reader sets the rest of this itself, with strings from draft_keep() or its own. */
	struct execution execution;

	struct buf texts[DRAFT_TEXTS];
	enum draft_text capturing;
	VECTOR(const char *) lists[DRAFT_LISTS];
	VECTOR(struct property_row) properties;
	struct arena memory;
};

void draft_release(struct draft *draft);
void draft_reset(struct draft *draft);

/* A copy that lives until the reset; NULL for NULL and "". */
const char *draft_keep(struct draft *draft, const char *text);

/* Sends what draft_capture() is given to a new line of one text, or with DRAFT_NO_TEXT nowhere. */
void draft_capture_into(struct draft *draft, enum draft_text which);

/* However much arrives, memory is bounded: a text keeps its head and its tail. */
void draft_capture(struct draft *draft, const char *data, size_t len);

/* Adds text, which may be NULL, on a new line. */
void draft_add_text(struct draft *draft, enum draft_text which, const char *text);

/* Both copy, and pass over a NULL or empty item or name; the first also a repeated one. */
void draft_add_item(struct draft *draft, enum draft_list which, const char *item);
void draft_add_property(struct draft *draft, const char *name, const char *value);

/* The execution with its texts and lists in place, valid until the draft changes. */
struct execution *draft_complete(struct draft *draft);

#endif
