#include "report/case_builder.h"

#include "base/utf8.h"

/* Message and details have room to lose colours and indentation before they are cut to size. */
static const size_t max_bytes[BUILDER_TEXTS] = {
	[BUILDER_MESSAGE] = (size_t)4 * CASE_MAX_DETAILS_BYTES,
	[BUILDER_DETAILS] = (size_t)4 * CASE_MAX_DETAILS_BYTES,
	[BUILDER_OUT] = REPORT_MAX_OUTPUT_BYTES,
	[BUILDER_ERR] = REPORT_MAX_OUTPUT_BYTES,
};

void case_builder_release(struct case_builder *builder)
{
	for (size_t i = 0; i < BUILDER_TEXTS; i++)
		buf_release(&builder->texts[i]);
	for (size_t i = 0; i < BUILDER_LISTS; i++)
		free(builder->lists[i].items);
	free(builder->properties.items);
	arena_release(&builder->memory);
	memset(builder, 0, sizeof(*builder));
}

void case_builder_reset(struct case_builder *builder)
{
	builder->execution = (struct execution){ 0 };
	for (size_t i = 0; i < BUILDER_TEXTS; i++)
		buf_clear(&builder->texts[i]);
	builder->capturing = BUILDER_NO_TEXT;
	for (size_t i = 0; i < BUILDER_LISTS; i++)
		builder->lists[i].count = 0;
	builder->properties.count = 0;
	arena_reset(&builder->memory);
}

const char *case_builder_keep(struct case_builder *builder, const char *text)
{
	return arena_strdup(&builder->memory, text_or(text, NULL));
}

static void start_line(struct case_builder *builder, enum case_builder_text which)
{
	struct buf *text = &builder->texts[which];

	if (text->len && text->data[text->len - 1] != '\n')
		text_add_bounded(text, "\n", 1, max_bytes[which]);
}

void case_builder_capture_into(struct case_builder *builder, enum case_builder_text which)
{
	builder->capturing = which;
	start_line(builder, which);
}

void case_builder_capture(struct case_builder *builder, const char *data, size_t len)
{
	if (builder->capturing)
		text_add_bounded(&builder->texts[builder->capturing], data, len,
				 max_bytes[builder->capturing]);
}

void case_builder_add_text(struct case_builder *builder, enum case_builder_text which,
			   const char *text)
{
	if (!text || !*text)
		return;
	start_line(builder, which);
	text_add_bounded(&builder->texts[which], text, strlen(text), max_bytes[which]);
}

static struct texts list_of(const struct case_builder *builder, enum case_builder_list which)
{
	return (struct texts){ builder->lists[which].items, builder->lists[which].count };
}

static const char *keep_short(struct case_builder *builder, const char *text)
{
	size_t len = text ? strnlen(text, CASE_MAX_NAME_BYTES) : 0;

	return len ? arena_strndup(&builder->memory, text, utf8_floor(text, len)) : NULL;
}

void case_builder_add_item(struct case_builder *builder, enum case_builder_list which,
			   const char *item)
{
	if (item && *item && builder->lists[which].count < REPORT_MAX_LIST_ITEMS &&
	    !texts_contain(list_of(builder, which), item))
		*VECTOR_PUSH(builder->lists[which]) = keep_short(builder, item);
}

void case_builder_add_property(struct case_builder *builder, const char *name, const char *value)
{
	if (name && *name && builder->properties.count < REPORT_MAX_LIST_ITEMS)
		*VECTOR_PUSH(builder->properties) =
			(struct property_row){ keep_short(builder, name),
					       keep_short(builder, value) };
}

static const char *text_of(struct case_builder *builder, enum case_builder_text which,
			   const char *otherwise)
{
	if (!builder->texts[which].len)
		return otherwise;
	text_shorten(&builder->texts[which], max_bytes[which]);
	return builder->texts[which].data;
}

struct execution *case_builder_complete(struct case_builder *builder)
{
	struct execution *execution = &builder->execution;
	struct case_record *record = &execution->record;

	record->message = text_of(builder, BUILDER_MESSAGE, record->message);
	record->details = text_of(builder, BUILDER_DETAILS, record->details);
	execution->out = text_of(builder, BUILDER_OUT, execution->out);
	execution->err = text_of(builder, BUILDER_ERR, execution->err);
	record->markers = list_of(builder, BUILDER_MARKERS);
	record->labels = list_of(builder, BUILDER_LABELS);
	record->attachments = list_of(builder, BUILDER_ATTACHMENTS);
	record->properties =
		(struct property_rows){ builder->properties.items, builder->properties.count };
	return execution;
}
