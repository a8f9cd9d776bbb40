#include "report/crash/flat_id.h"

#define JOINT "__"
#define JOINT_BYTES (sizeof(JOINT) - 1)
/* No more of an id's joints than this are tried as the end of its module. */
#define MAX_MODULE_ENDS 8

void flat_id_add_key(struct buf *key, const char *text, size_t len)
{
	for (size_t i = 0; i < len; i++)
		if (!strchr("_./\\:", text[i]))
			buf_putc(key, text[i]);
		else if (key->len && key->data[key->len - 1] != '_')
			buf_putc(key, '_');
}

/* Parameters too may hold ".py::". */
static void add_node_id(struct buf *key, const char *id)
{
	for (const char *suffix; (suffix = strstr(id, ".py::")); id = suffix + strlen(".py"))
		flat_id_add_key(key, id, (size_t)(suffix - id));
	flat_id_add_key(key, id, strlen(id));
}

void flat_id_add_key_of(struct buf *key, const struct case_record *test)
{
	const char *classname = text_or(test->classname, "");
	size_t start = key->len;

	if (test->node_id) {
		add_node_id(key, test->node_id);
		return;
	}
	/* PyTorch names the file and a bare class, where pytest's class starts with the module. */
	if (text_ends_with(test->file, ".py") && !strchr(classname, '.')) {
		size_t stem_len = strlen(test->file) - strlen(".py");

		flat_id_add_key(key, test->file, stem_len);
		if (strlen(classname) == stem_len && !memcmp(classname, test->file, stem_len))
			buf_truncate(key, start);
		flat_id_add_key(key, JOINT, JOINT_BYTES);
	}
	flat_id_add_key(key, classname, strlen(classname));
	flat_id_add_key(key, JOINT, JOINT_BYTES);
	add_node_id(key, text_or(test->name, ""));
}

bool flat_id_has_name(const char *flat, const struct case_record *test)
{
	const char *name = text_or(test->node_id, text_or(test->name, ""));
	struct buf tail = BUF_INIT;
	bool same;

	buf_puts(&tail, test->node_id ? "" : JOINT);
	for (const char *at = name; *at; at++) {
		if (text_starts_with(at, ".py::"))
			at += strlen(".py");
		if (text_starts_with(at, "::")) {
			buf_puts(&tail, JOINT);
			at++;
		} else {
			buf_putc(&tail, (char)(*at == '/' ? '_' : *at));
		}
	}
	same = text_ends_with(flat, buf_text(&tail));
	buf_release(&tail);
	return same;
}

/* The first joint from at on that stands before any parameters, or NULL. */
static const char *find_joint(const char *at, const char *end)
{
	return at < end ? memmem(at, (size_t)(end - at), JOINT, JOINT_BYTES) : NULL;
}

/* Adds the module's path and gives the joint after it. Its name may hold what looks like one. */
static const char *restore_module(const char *flat, const char *end,
				  struct failure_locator *locator, struct buf *out)
{
	const char *first = find_joint(flat + 1, end), *joint = first;

	for (int i = 0; joint && i < MAX_MODULE_ENDS; i++, joint = find_joint(joint + 1, end))
		if (failure_locator_add_module(locator, flat, (size_t)(joint - flat), out))
			return joint;
	if (first)
		buf_add(out, flat, (size_t)(first - flat));
	return first;
}

void flat_id_restore(const char *flat, struct failure_locator *locator,
		     struct case_builder *builder)
{
	const char *end = flat + strcspn(flat, "["), *name = flat, *joint;
	struct buf classname = BUF_INIT;

	joint = restore_module(flat, end, locator, &classname);
	while (joint) {
		name = joint + JOINT_BYTES;
		/* Functions' names often hold a double underscore, and start in lower case. */
		joint = *name >= 'A' && *name <= 'Z' ? find_joint(name, end) : NULL;
		if (joint)
			buf_printf(&classname, ".%.*s", (int)(joint - name), name);
	}
	for (char *at = classname.data; at && (at = strchr(at, '/'));)
		*at = '.';
	builder->execution.record.classname = case_builder_keep(builder, classname.data);
	builder->execution.record.name = case_builder_keep(builder, name);
	buf_release(&classname);
}
