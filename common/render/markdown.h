/*
 * Untrusted text in GitHub's Markdown. It goes into code, the one place where GitHub makes nothing
 * of markup, addresses, @mentions, #references, :emoji: or $formulas$.
 */
#ifndef RENDER_MARKDOWN_H
#define RENDER_MARKDOWN_H

#include <stdbool.h>

#include "base/buf.h"
#include "render/links.h"

/* Adds the first line of text as code, cut to columns. NULL and "" add nothing. */
void markdown_add_code(struct buf *out, const char *text, size_t columns);

/* The same as a link, unless url (from render/links.h) is empty. */
void markdown_add_linked_code(struct buf *out, const char *text, size_t columns,
			      const struct buf *url);

/* Adds "`a`, `b` and 3 more". lead, which is Markdown, comes first unless there are no names. */
void markdown_add_names(struct buf *out, const char *lead, struct texts names, size_t most,
			size_t columns);

/* Adds a commit's short name, linked where that can be done. */
void markdown_add_commit(struct buf *out, const struct origin *run, const char *sha);

/* Adds a sentence: plain words as they are, any other as code. It must not start a line. */
void markdown_add_prose(struct buf *out, const char *text);

/* Adds a fenced block, and a blank line, at the start of a line. A long text loses its middle. */
void markdown_add_block(struct buf *out, const char *text, size_t max_bytes);

/* Ends the cell of a table that began at offset start of out. */
void markdown_end_cell(struct buf *out, size_t start);

#endif
