#include "checkout/source_tree.h"

#include <dirent.h>
#include <sys/stat.h>

#include "base/fs.h"
#include "base/path.h"
#include "base/table.h"
#include "checkout/stack_trace.h"

#define MAX_MODES_KEPT 4096
#define MAX_BYTES_INDEXED (4 * SOURCE_TREE_MAX_SOURCE_BYTES)
/* Looks at the disk for one module, whose name a stranger may have chosen. */
#define MAX_PROBES 1024

struct source_tree {
	char *root;
	struct buf near; /* With a slash at each end. */
	struct buf full_path;
	struct table modes; /* By path, since traces name the same few files again and again. */

	int probes_left;
	bool walked;
	struct table by_stem; /* Of struct stem. */
	struct arena files;

	struct table declarations; /* By path. */
	size_t bytes_indexed;
};

struct stem {
	const struct source_tree_file *files;
};

struct walk {
	VECTOR(char *) folders;
	size_t entries;
	struct buf path;
};

struct source_tree *source_tree_new(const char *root)
{
	struct source_tree *checkout = xcalloc(1, sizeof(*checkout));

	checkout->root = xstrdup(root);
	checkout->modes = (struct table)TABLE_INIT(mode_t);
	checkout->by_stem = (struct table)TABLE_INIT(struct stem);
	checkout->declarations = (struct table)TABLE_INIT(struct declarations *);
	return checkout;
}

static void forget_declarations(struct source_tree *checkout)
{
	for (size_t i = 0; i < checkout->declarations.count; i++)
		declarations_free(*(struct declarations **)table_value(&checkout->declarations, i));
	table_release(&checkout->declarations);
	checkout->bytes_indexed = 0;
}

void source_tree_free(struct source_tree *checkout)
{
	if (!checkout)
		return;
	free(checkout->root);
	buf_release(&checkout->near);
	buf_release(&checkout->full_path);
	table_release(&checkout->modes);
	table_release(&checkout->by_stem);
	arena_release(&checkout->files);
	forget_declarations(checkout);
	free(checkout);
}

static const char *full_path(struct source_tree *checkout, const char *path)
{
	buf_set(&checkout->full_path, checkout->root);
	buf_putc(&checkout->full_path, '/');
	buf_puts(&checkout->full_path, path);
	return checkout->full_path.data;
}

static mode_t find_mode(struct source_tree *checkout, const char *path)
{
	struct stat status;

	if (path_is_absolute(path) || text_starts_with(path, "../") ||
	    lstat(full_path(checkout, path), &status) < 0)
		return 0;
	return status.st_mode;
}

static mode_t mode_of(struct source_tree *checkout, const char *path)
{
	mode_t *mode;
	bool added;

	if (checkout->modes.count == MAX_MODES_KEPT)
		table_release(&checkout->modes);
	mode = table_value(&checkout->modes,
			   table_add(&checkout->modes, path, strlen(path), &added));
	if (added)
		*mode = find_mode(checkout, path);
	return *mode;
}

bool source_tree_has(struct source_tree *checkout, const char *path)
{
	return S_ISREG(mode_of(checkout, path));
}

char *source_tree_on_disk(const struct source_tree *checkout, const char *path)
{
	return path_is_absolute(path) ? xstrdup(path) : xasprintf("%s/%s", checkout->root, path);
}

bool source_tree_exists(const struct source_tree *checkout, const char *path)
{
	char *on_disk = source_tree_on_disk(checkout, path);
	bool exists = fs_is_file(on_disk);

	free(on_disk);
	return exists;
}

/* The names of folders and files may hold the joint too. file holds the folder so far. */
static const char *find_module(struct source_tree *checkout, const char *name, char joint,
			       struct buf *file)
{
	size_t folder_len = file->len;

	for (const char *end = name + strspn(name, "."); *end && checkout->probes_left-- > 0;) {
		const char *rest;

		end = text_or(strchr(end + 1, joint), strchr(end, '\0'));
		buf_truncate(file, folder_len);
		buf_printf(file, "%.*s/", (int)(end - name), name);
		if (*end && S_ISDIR(mode_of(checkout, file->data)) &&
		    (rest = find_module(checkout, end + 1, joint, file)))
			return rest;
		buf_truncate(file, folder_len + (size_t)(end - name));
		buf_puts(file, ".py");
		if ((!*end || joint == '.') && (source_tree_has(checkout, file->data) ||
						S_ISLNK(mode_of(checkout, file->data))))
			return end;
	}
	return NULL;
}

const char *source_tree_find_module(struct source_tree *checkout, const char *name, char joint,
				    struct buf *file)
{
	checkout->probes_left = strchr(name, '/') ? 0 : MAX_PROBES;
	return find_module(checkout, name, joint, file);
}

void source_tree_look_from(struct source_tree *checkout, const char *report)
{
	buf_set(&checkout->near, "/");
	buf_add(&checkout->near, report, (size_t)(path_base(report) - report));
}

const char *source_tree_near(const struct source_tree *checkout)
{
	return text_or(checkout->near.data, "/");
}

bool source_tree_is_dependency(const char *path)
{
	static const char *const anywhere[] = {
		"site-packages/", "dist-packages/",   "node_modules/", ".cargo/",
		".rustup/",	  ".pub-cache/",      "go/pkg/mod/",   "lib/python2",
		"lib/python3",	  "hostedtoolcache/",
	};
	static const char *const at_start[] = {
		"/usr/lib", "/usr/include/", "/usr/share/", "/usr/local/go/", "/rustc/", "node:",
	};

	for (size_t i = 0; i < ARRAY_LEN(anywhere); i++)
		if (text_contains(path, anywhere[i]))
			return true;
	for (size_t i = 0; i < ARRAY_LEN(at_start); i++)
		if (text_starts_with(path, at_start[i]))
			return true;
	return false;
}

static void index_file(struct source_tree *checkout, const struct buf *path)
{
	const char *name = path_base(path->data);
	size_t entry =
		table_add(&checkout->by_stem, name, (size_t)(strrchr(name, '.') - name), NULL);
	struct stem *stem = table_value(&checkout->by_stem, entry);
	struct source_tree_file *file =
		arena_alloc(&checkout->files, sizeof(*file) + path->len + 1);

	memcpy(file->path, path->data, path->len);
	file->next = stem->files;
	stem->files = file;
}

static void visit(struct source_tree *checkout, struct walk *walk, const struct dirent *entry)
{
	mode_t mode = entry->d_type == DT_UNKNOWN ? find_mode(checkout, walk->path.data)
						  : (mode_t)DTTOIF(entry->d_type);

	if (S_ISREG(mode) && stack_trace_is_source(entry->d_name))
		index_file(checkout, &walk->path);
	if (!S_ISDIR(mode))
		return;
	buf_putc(&walk->path, '/');
	if (!source_tree_is_dependency(walk->path.data))
		*VECTOR_PUSH(walk->folders) = xstrdup(walk->path.data);
}

static void walk_folder(struct source_tree *checkout, struct walk *walk, const char *folder)
{
	DIR *listing = opendir(full_path(checkout, folder));
	const struct dirent *entry;

	if (!listing)
		return;
	while ((entry = readdir(listing))) {
		if (entry->d_name[0] == '.')
			continue;
		if (++walk->entries > SOURCE_TREE_MAX_ENTRIES)
			break;
		buf_set(&walk->path, folder);
		buf_puts(&walk->path, entry->d_name);
		visit(checkout, walk, entry);
	}
	closedir(listing);
}

static void walk_tree(struct source_tree *checkout)
{
	struct walk walk = { 0 };

	*VECTOR_PUSH(walk.folders) = xstrdup("");
	while (walk.folders.count) {
		char *folder = walk.folders.items[--walk.folders.count];

		if (walk.entries <= SOURCE_TREE_MAX_ENTRIES)
			walk_folder(checkout, &walk, folder);
		free(folder);
	}
	/* In a part of the tree, a name could seem to be the only one of its kind. */
	if (walk.entries > SOURCE_TREE_MAX_ENTRIES) {
		table_release(&checkout->by_stem);
		arena_release(&checkout->files);
	}
	free(walk.folders.items);
	buf_release(&walk.path);
	checkout->walked = true;
}

const struct source_tree_file *source_tree_find(struct source_tree *checkout, const char *stem,
						size_t len)
{
	size_t entry;

	if (!checkout->walked)
		walk_tree(checkout);
	entry = table_find(&checkout->by_stem, stem, len);
	if (entry == TABLE_ABSENT)
		return NULL;
	return ((const struct stem *)table_value(&checkout->by_stem, entry))->files;
}

struct declarations *source_tree_declarations(struct source_tree *checkout, const char *path)
{
	struct declarations **slot = table_get(&checkout->declarations, path);
	struct buf text = BUF_INIT;
	struct error ignored;

	if (slot)
		return *slot;
	if (checkout->bytes_indexed > MAX_BYTES_INDEXED ||
	    checkout->declarations.count == MAX_MODES_KEPT)
		forget_declarations(checkout);
	if (source_tree_has(checkout, path) &&
	    fs_read_file(full_path(checkout, path), SOURCE_TREE_MAX_SOURCE_BYTES, &text, &ignored) <
		    0)
		buf_clear(&text);
	checkout->bytes_indexed += text.len;
	slot = table_put(&checkout->declarations, path);
	*slot = declarations_new(buf_text(&text));
	buf_release(&text);
	return *slot;
}

bool source_tree_has_line(struct source_tree *checkout, const char *path, int64_t line)
{
	return line > 0 &&
	       line <= declarations_line_count(source_tree_declarations(checkout, path));
}
