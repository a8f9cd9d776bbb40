#include "parse/file_head.h"

#include "base/path.h"
#include "base/utf8.h"

bool file_head_tag_may_have(const char *tag, const char *attribute)
{
	for (const char *at = tag; *at != '>'; at++) {
		const char *rest = ascii_is_space(*at) ? text_after(at + 1, attribute) : NULL;

		if (*at == '"' || *at == '\'')
			at = strchr(at + 1, *at);
		if (!at || !*at || (rest && *text_skip_space(rest) == '='))
			return true;
	}
	return false;
}

const char *file_head_first_child(const struct file_head *head)
{
	const char *at = head->root_at;

	while (at && (at = strchr(at + 1, '<')) && !ascii_is_alpha(at[1]))
		if (text_starts_with(at, "<!--"))
			at = strstr(at, "-->");
	return at && strpbrk(at, " \t\r\n>") ? at : NULL;
}

const char *file_head_next_line(const char *at)
{
	at = strchr(at, '\n');
	return at && at[1] ? at + 1 : NULL;
}

bool file_head_opens_object(const char *text)
{
	return *text == '{' && strchr("\"", *text_skip_space(text + 1));
}

static bool may_be_log(const struct file_head *head)
{
	static const char *const extensions[] = { ".json", ".jsonl", ".ndjson",
						  ".log",  ".out",   ".txt" };

	for (size_t i = 0; i < ARRAY_LEN(extensions); i++)
		if (text_ends_with_nocase(head->name, extensions[i]))
			return true;
	return head->named || !strchr(path_base(head->name), '.');
}

bool file_head_opens_list(const char *text)
{
	return *text == '[' && file_head_opens_object(text_skip_space(text + 1));
}

static const char *next_value(const struct file_head *head, const char *after,
			      bool (*opens)(const char *text))
{
	const char *at = after ? file_head_next_line(after) : text_skip_space(head->text);

	if (!after && !opens(at) && !may_be_log(head))
		return NULL;
	for (; at; at = file_head_next_line(at)) {
		at = utf8_skip_bom(at);
		if (opens(at))
			return at;
	}
	return NULL;
}

const char *file_head_next_object(const struct file_head *head, const char *after)
{
	return next_value(head, after, file_head_opens_object);
}

const char *file_head_find_in_log(const struct file_head *head, const char *opening)
{
	return may_be_log(head) ? strstr(head->text, opening) : NULL;
}

const char *file_head_first_list(const struct file_head *head)
{
	return next_value(head, NULL, file_head_opens_list);
}

bool file_head_string_is(const char *text, const char *const *words)
{
	for (; *words; words++)
		if (text_starts_with(text_after(text_after(text, "\""), *words), "\""))
			return true;
	return false;
}

const char *file_head_member(const char *text, const char *end, const char *key)
{
	size_t len = strlen(key);

	for (const char *at = text; (at = memmem(at, (size_t)(end - at), key, len)); at += len) {
		const char *colon = at[len] == '"' ? text_skip_space(at + len + 1) : "";

		if (at > text && at[-1] == '"' && *colon == ':')
			return text_skip_space(colon + 1);
	}
	return NULL;
}

bool file_head_has_key(const struct file_head *head, const char *key)
{
	return *text_skip_space(head->text) == '{' &&
	       file_head_member(head->text, head->text + head->len, key);
}
