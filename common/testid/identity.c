#include "testid/identity.h"

const char *identity_class(const struct case_record *execution)
{
	return text_or(execution->classname, execution->suite);
}

bool identity_needs_file(const char *classname)
{
	return !classname || !classname[strcspn(classname, "./\\:")];
}

void identity_add_scope(struct buf *out, const struct case_record *execution)
{
	const char *classname = identity_class(execution);
	const char *file = execution->inferred ? execution->reported_file : execution->file;

	if (file && identity_needs_file(classname)) {
		buf_puts(out, file);
		buf_puts(out, "::");
	}
	if (classname) {
		buf_puts(out, classname);
		buf_puts(out, "::");
	}
}

void identity_add(struct buf *out, const struct case_record *execution)
{
	identity_add_scope(out, execution);
	buf_puts(out, execution->name);
}

bool identity_add_from_node_id(struct buf *out, const char *node_id)
{
	const char *params = node_id + strcspn(node_id, "[");
	const char *suffix = strstr(node_id, ".py::");
	const char *next;

	if (!suffix)
		return false;
	if (params < suffix)
		params = suffix + strcspn(suffix, "[");
	for (const char *at = node_id; at < suffix; at++)
		buf_putc(out, (char)(*at == '/' || *at == '\\' ? '.' : *at));
	node_id = suffix + strlen(".py::");
	/* Parameters may hold "::" too. */
	for (; (next = strstr(node_id, "::")) && next < params; node_id = next + 2) {
		buf_putc(out, '.');
		buf_add(out, node_id, (size_t)(next - node_id));
	}
	buf_puts(out, "::");
	buf_puts(out, node_id);
	return true;
}

bool identity_add_class_from_node_id(struct buf *out, const char *node_id)
{
	char *unnamed = xasprintf("%s::", node_id);
	bool added = identity_add_from_node_id(out, unnamed);

	if (added)
		buf_truncate(out, out->len - strlen("::"));
	free(unnamed);
	return added;
}

bool identity_trim(struct buf *out, const char *id)
{
	if (!*id || (!ascii_is_space(*id) && !ascii_is_space(id[strlen(id) - 1])))
		return false;
	buf_set(out, id);
	text_trim(out);
	return true;
}
