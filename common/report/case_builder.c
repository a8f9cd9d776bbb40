#include "report/case_builder.h"

#include "base/utf8.h"

/* Message and details have room to lose colours and indentation before they are cut to size. */
static const size_t max_bytes[DRAFT_TEXTS] = {
	[DRAFT_MESSAGE] = (size_t)4 * CASE_MAX_DETAILS_BYTES,
	[DRAFT_DETAILS] = (size_t)4 * CASE_MAX_DETAILS_BYTES,
	[DRAFT_OUT] = REPORT_MAX_OUTPUT_BYTES,
	[DRAFT_ERR] = REPORT_MAX_OUTPUT_BYTES,
};

void draft_release(struct draft *draft)
{
	for (size_t i = 0; i < DRAFT_TEXTS; i++)
		buf_release(&draft->texts[i]);
	for (size_t i = 0; i < DRAFT_LISTS; i++)
		free(draft->lists[i].items);
	free(draft->properties.items);
	arena_release(&draft->memory);
	memset(draft, 0, sizeof(*draft));
}

void draft_reset(struct draft *draft)
{
	draft->execution = (struct execution){ 0 };
	for (size_t i = 0; i < DRAFT_TEXTS; i++)
		buf_clear(&draft->texts[i]);
	draft->capturing = DRAFT_NO_TEXT;
	for (size_t i = 0; i < DRAFT_LISTS; i++)
		draft->lists[i].count = 0;
	draft->properties.count = 0;
	arena_reset(&draft->memory);
}

const char *draft_keep(struct draft *draft, const char *text)
{
	return arena_strdup(&draft->memory, text_or(text, NULL));
}

static void start_line(struct draft *draft, enum draft_text which)
{
	struct buf *text = &draft->texts[which];

	if (text->len && text->data[text->len - 1] != '\n')
		text_add_bounded(text, "\n", 1, max_bytes[which]);
}

void draft_capture_into(struct draft *draft, enum draft_text which)
{
	draft->capturing = which;
	start_line(draft, which);
}

void draft_capture(struct draft *draft, const char *data, size_t len)
{
	if (draft->capturing)
		text_add_bounded(&draft->texts[draft->capturing], data, len,
				 max_bytes[draft->capturing]);
}

void draft_add_text(struct draft *draft, enum draft_text which, const char *text)
{
	if (!text || !*text)
		return;
	start_line(draft, which);
	text_add_bounded(&draft->texts[which], text, strlen(text), max_bytes[which]);
}

static struct texts list_of(const struct draft *draft, enum draft_list which)
{
	return (struct texts){ draft->lists[which].items, draft->lists[which].count };
}

static const char *keep_short(struct draft *draft, const char *text)
{
	size_t len = text ? strnlen(text, CASE_MAX_NAME_BYTES) : 0;

	return len ? arena_strndup(&draft->memory, text, utf8_floor(text, len)) : NULL;
}

void draft_add_item(struct draft *draft, enum draft_list which, const char *item)
{
	if (item && *item && draft->lists[which].count < REPORT_MAX_LIST_ITEMS &&
	    !texts_contain(list_of(draft, which), item))
		*VECTOR_PUSH(draft->lists[which]) = keep_short(draft, item);
}

void draft_add_property(struct draft *draft, const char *name, const char *value)
{
	if (name && *name && draft->properties.count < REPORT_MAX_LIST_ITEMS)
		*VECTOR_PUSH(draft->properties) =
			(struct property_row){ keep_short(draft, name), keep_short(draft, value) };
}

static const char *text_of(struct draft *draft, enum draft_text which, const char *otherwise)
{
	if (!draft->texts[which].len)
		return otherwise;
	text_shorten(&draft->texts[which], max_bytes[which]);
	return draft->texts[which].data;
}

struct execution *draft_complete(struct draft *draft)
{
	struct execution *execution = &draft->execution;
	struct case_record *record = &execution->record;

	record->message = text_of(draft, DRAFT_MESSAGE, record->message);
	record->details = text_of(draft, DRAFT_DETAILS, record->details);
	execution->out = text_of(draft, DRAFT_OUT, execution->out);
	execution->err = text_of(draft, DRAFT_ERR, execution->err);
	record->markers = list_of(draft, DRAFT_MARKERS);
	record->labels = list_of(draft, DRAFT_LABELS);
	record->attachments = list_of(draft, DRAFT_ATTACHMENTS);
	record->properties =
		(struct property_rows){ draft->properties.items, draft->properties.count };
	return execution;
}
