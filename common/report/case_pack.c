/*
 * The form is a struct plain, room for the lists' arrays, and the strings, padded to align the
 * next. It holds what a reader fills in, and none of what report_add() sets.
 */
#include "report/case_pack.h"

#define AT(member) offsetof(struct execution, member)

/* clang-format off */
static const size_t text_offsets[] = {
	AT(record.name), AT(record.classname), AT(record.file), AT(record.suite),
	AT(record.message), AT(record.details), AT(record.node_id), AT(record.reported_file),
	AT(type), AT(out), AT(err),
};

/* A property is two strings, as an item of the other lists is one. */
static const struct {
	size_t offset, width;
} lists[] = {
	{ AT(record.markers), 1 }, { AT(record.labels), 1 }, { AT(record.attachments), 1 },
	{ AT(record.properties), 2 },
};
/* clang-format on */

struct plain {
	struct maybe_real seconds;
	int64_t line;
	uint32_t text_lens[ARRAY_LEN(text_offsets)]; /* With the NUL; 0 for an unknown text. */
	uint16_t list_counts[ARRAY_LEN(lists)];
	uint8_t status;
	bool retried, synthetic, xfail, inferred;
};

static size_t padding(size_t bytes)
{
	return -bytes % _Alignof(struct plain);
}

static const char *text_at(const void *base, size_t offset)
{
	const char *text;

	memcpy(&text, (const char *)base + offset, sizeof(text));
	return text;
}

static struct rows list_at(const struct execution *execution, size_t which)
{
	return field_rows((const char *)execution + lists[which].offset);
}

void case_pack_add(struct buf *out, const struct execution *execution)
{
	const struct case_record *record = &execution->record;
	struct plain plain = {
		.seconds = record->seconds,
		.line = record->line,
		.status = (uint8_t)record->status,
		.retried = record->retried,
		.synthetic = record->synthetic,
		.xfail = record->xfail,
		.inferred = record->inferred,
	};
	size_t start = out->len, slots = 0;

	for (size_t i = 0; i < ARRAY_LEN(lists); i++) {
		plain.list_counts[i] =
			(uint16_t)MIN(list_at(execution, i).count, REPORT_MAX_LIST_ITEMS);
		slots += plain.list_counts[i] * lists[i].width;
	}
	buf_repeat(out, 0, sizeof(plain) + slots * sizeof(char *));
	for (size_t i = 0; i < ARRAY_LEN(text_offsets); i++) {
		const char *text = text_at(execution, text_offsets[i]);

		plain.text_lens[i] = text ? (uint32_t)strlen(text) + 1 : 0;
		buf_add(out, text, plain.text_lens[i]);
	}
	for (size_t i = 0; slots && i < ARRAY_LEN(lists); i++) {
		for (size_t j = 0; j < plain.list_counts[i] * lists[i].width; j++) {
			buf_puts(out, text_at(list_at(execution, i).items, j * sizeof(char *)));
			buf_putc(out, '\0');
		}
	}
	buf_repeat(out, 0, padding(out->len));
	memcpy(out->data + start, &plain, sizeof(plain));
}

void case_pack_take(char **at, struct execution *execution)
{
	const struct plain *plain = (const void *)*at;
	const char **slot = (void *)(*at + sizeof(*plain));
	char *text = (char *)slot;

	*execution = (struct execution){ .record = {
						 .seconds = plain->seconds,
						 .line = plain->line,
						 .status = plain->status,
						 .retried = plain->retried,
						 .synthetic = plain->synthetic,
						 .xfail = plain->xfail,
						 .inferred = plain->inferred,
					 } };
	for (size_t i = 0; i < ARRAY_LEN(lists); i++)
		text += plain->list_counts[i] * lists[i].width * sizeof(char *);
	for (size_t i = 0; i < ARRAY_LEN(text_offsets); i++) {
		if (plain->text_lens[i])
			memcpy((char *)execution + text_offsets[i], &text, sizeof(text));
		text += plain->text_lens[i];
	}
	for (size_t i = 0; i < ARRAY_LEN(lists); i++) {
		struct rows list = { slot, plain->list_counts[i] };

		memcpy((char *)execution + lists[i].offset, &list, sizeof(list));
		for (size_t j = 0; j < list.count * lists[i].width; j++) {
			*slot++ = text_or(text, NULL);
			text += strlen(text) + 1;
		}
	}
	*at = text + padding((size_t)(text - *at));
}
