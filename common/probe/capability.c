#include "probe/capability.h"

#include <inttypes.h>

#include "stream/record_file.h"

void capabilities_release(struct capabilities *set)
{
	table_release(&set->by_name);
	arena_release(&set->memory);
}

void capabilities_put(struct capabilities *set, const struct capability_record *record)
{
	const struct capability_record **slot = table_put(&set->by_name, record->name);

	*slot = record_copy(&capability_type, record, &set->memory);
}

const struct capability_record *capabilities_find(const struct capabilities *set, const char *name)
{
	const struct capability_record **slot = table_get(&set->by_name, name);

	return slot ? *slot : NULL;
}

const struct capability_record *capabilities_at(const struct capabilities *set, size_t index)
{
	return *(const struct capability_record **)table_value(&set->by_name, index);
}

static int take_line(const struct record_line *line, struct arena *memory, void *set,
		     struct error *err)
{
	struct capability_record record;

	if (!text_equals(line->type, capability_type.name))
		return 0;
	if (record_decode(line, &capability_type, &record, memory, err) < 0)
		return -1;
	if (!record.name)
		return error_set(err, "a capability has no name");
	capabilities_put(set, &record);
	return 0;
}

int capabilities_read(struct capabilities *set, struct source *source, struct error *err)
{
	if (record_file_read(source, take_line, set, err) < 0)
		return -1;
	if (!set->by_name.count)
		return error_set(err, "it holds no capability records; probe-runner writes them");
	return 0;
}

size_t capability_name_len(const char *text)
{
	size_t len = 0;

	while (ascii_is_alnum(text[len]) || (text[len] && strchr("_.+-", text[len])))
		len++;
	return len <= CAPABILITY_MAX_NAME_BYTES ? len : 0;
}

bool need_parse(const char *text, struct need *need)
{
	size_t len = capability_name_len(text);
	const char *least = text_after(text_skip_space(text + len), ">=");

	*need = (struct need){ .text = text };
	memcpy(need->name, text, len);
	if (least)
		return len && number_parse_bytes(text_skip_space(least), &need->least);
	return len && !text[len];
}

bool need_is_met(const struct need *need, const struct capabilities *set, struct buf *why)
{
	const struct capability_record *found = capabilities_find(set, need->name);
	int64_t count = found && found->count.known ? found->count.value : 1;

	if (found && found->present && count >= need->least)
		return true;
	if (!why)
		return false;
	buf_printf(why, "needs %s: ", need->text);
	if (!found)
		buf_puts(why, "nothing of that name was probed");
	else if (!found->present)
		buf_puts(why, text_or(found->reason, "absent"));
	else
		buf_printf(why, "this machine has %" PRId64, count);
	return false;
}
