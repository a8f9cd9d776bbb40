#include "timing/node_ids.h"

#include "checkout/source_tree.h"
#include "testid/id_list.h"
#include "testid/identity.h"

#define PYTHON_SUFFIX ".py"
/* The dotted parts of a --junit-prefix. */
#define MAX_PREFIX_PARTS 4

struct node_ids {
	struct table listed;  /* From the id under which a test is reported to its node id. */
	struct table parents; /* From a class to its "FILE::CLASS", or NULL. */
	struct source_tree *checkout;
	struct arena memory;
	struct buf name, key, path;
};

static void remember(struct node_ids *ids, const char *reported, const char *node_id)
{
	const char **slot = table_put(&ids->listed, reported);

	if (!*slot)
		*slot = node_id;
}

static void list_node_id(struct node_ids *ids, const char *listed)
{
	const char *node_id = arena_strndup(&ids->memory, listed, id_ungrouped_len(listed));
	const char *name = strstr(node_id, "::");

	remember(ids, node_id, node_id);
	if (!name)
		return;
	/* pytest reports "a.rst::b" as it would "a.rst.py::b". */
	buf_clear(&ids->path);
	buf_add(&ids->path, node_id, (size_t)(name - node_id));
	if (!text_ends_with(buf_text(&ids->path), PYTHON_SUFFIX))
		buf_puts(&ids->path, PYTHON_SUFFIX);
	buf_puts(&ids->path, name);
	buf_clear(&ids->key);
	identity_add_from_node_id(&ids->key, ids->path.data);
	remember(ids, ids->key.data, node_id);
}

struct node_ids *node_ids_new(const struct table *listed, const char *checkout)
{
	struct node_ids *ids = xcalloc(1, sizeof(*ids));

	ids->listed = ids->parents = (struct table)TABLE_INIT(const char *);
	ids->checkout = source_tree_new(checkout);
	for (size_t i = 0; i < listed->count; i++)
		list_node_id(ids, table_key(listed, i));
	return ids;
}

void node_ids_free(struct node_ids *ids)
{
	if (!ids)
		return;
	table_release(&ids->listed);
	table_release(&ids->parents);
	source_tree_free(ids->checkout);
	arena_release(&ids->memory);
	buf_release(&ids->name);
	buf_release(&ids->key);
	buf_release(&ids->path);
	free(ids);
}

static bool add_from_list(struct node_ids *ids, const char *file, const char *classname,
			  struct buf *out)
{
	const char *const *found;

	buf_clear(&ids->key);
	identity_add(&ids->key, &(struct case_record){ .name = buf_text(&ids->name),
						       .classname = classname,
						       .file = file });
	found = table_get(&ids->listed, buf_text(&ids->key));
	if (found)
		buf_puts(out, *found);
	return found != NULL;
}

/* Adds ".Outer.Inner" as "::Outer::Inner". */
static void add_classes(struct buf *out, const char *classes)
{
	for (; *classes; classes++)
		if (*classes == '.')
			buf_puts(out, "::");
		else
			buf_putc(out, *classes);
}

static bool add_parent_from_checkout(struct node_ids *ids, const char *classname, struct buf *out)
{
	bool added;
	size_t entry = table_add(&ids->parents, classname, strlen(classname), &added);
	const char **parent = table_value(&ids->parents, entry);
	const char *classes;

	buf_clear(&ids->path);
	classes = added ? source_tree_find_module(ids->checkout, classname, '.', &ids->path) : NULL;
	if (classes) {
		add_classes(&ids->path, classes);
		*parent = arena_strdup(&ids->memory, ids->path.data);
	}
	buf_puts(out, *parent);
	return *parent != NULL;
}

/* The file that a report names is where the test is defined, so it counts only if it agrees. */
static bool add_parent_from_file(const char *file, const char *classname, struct buf *out)
{
	size_t len;

	if (!text_ends_with(file, PYTHON_SUFFIX))
		return false;
	len = strlen(file) - strlen(PYTHON_SUFFIX);
	for (size_t i = 0; i < len; i++)
		if (classname[i] != (file[i] == '/' ? '.' : file[i]))
			return false;
	if (classname[len] && classname[len] != '.')
		return false;
	buf_puts(out, file);
	add_classes(out, classname + len);
	return true;
}

/* PyTorch's reports give the node id's own file, and the class alone. */
static bool add_parent_from_bare_class(const char *file, const char *classname, struct buf *out)
{
	if (!text_ends_with(file, PYTHON_SUFFIX) || strchr(classname, '.'))
		return false;
	buf_printf(out, "%s::%s", file, classname);
	return true;
}

static bool add_name(struct node_ids *ids, struct buf *out)
{
	buf_puts(out, "::");
	buf_puts(out, ids->name.data);
	return true;
}

static bool add_node_id(struct node_ids *ids, const char *file, const char *classname,
			struct buf *out)
{
	const char *rest = classname;

	if (add_from_list(ids, file, classname, out))
		return true;
	/* What does not match may follow a --junit-prefix. */
	for (int dropped = 0; rest && dropped <= MAX_PREFIX_PARTS; dropped++) {
		if (add_from_list(ids, NULL, rest, out))
			return true;
		if (add_parent_from_file(file, rest, out) ||
		    add_parent_from_checkout(ids, rest, out))
			return add_name(ids, out);
		rest = text_after(strchr(rest, '.'), ".");
	}
	if (classname && add_parent_from_bare_class(file, classname, out))
		return add_name(ids, out);
	/* CTest and Go list bare names. */
	return add_from_list(ids, NULL, NULL, out);
}

bool node_ids_find(struct node_ids *ids, const struct case_record *execution, struct buf *out)
{
	const char *name = text_or(execution->name, "");
	size_t len = name_ungrouped_len(name);

	buf_set(out, execution->node_id);
	buf_clear(&ids->name);
	buf_add(&ids->name, name, len);
	if (!execution->node_id &&
	    !add_node_id(ids, execution->file, identity_class(execution), out))
		return false;
	if (!text_ends_with(out->data, name + len))
		buf_puts(out, name + len);
	return true;
}

bool node_id_is_needed(const struct case_record *execution)
{
	const char *class = identity_class(execution);

	if (text_equals(execution->suite, "pytest") ||
	    text_ends_with(execution->file, PYTHON_SUFFIX))
		return true;
	return !execution->file && text_starts_with(execution->name, "test") &&
	       (text_starts_with(class, "test_") || text_contains(class, ".test_"));
}
