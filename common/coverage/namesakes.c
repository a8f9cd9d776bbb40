#include "coverage/namesakes.h"

#include "base/fs.h"
#include "base/path.h"
#include "base/table.h"
#include "coverage/language.h"
#include "parse/source.h"

struct cov_namesakes {
	struct source_tree *tree;
	/* These three are of struct cov_fits. */
	struct table by_stem; /* The files of each stem that was asked for, sorted by their ends. */
	struct table by_import; /* The Go files among those, by their import paths. */
	struct table found;	/* By the path that was asked for. */
	struct table modules;	/* From a folder to the module that its go.mod names, or NULL. */
	struct arena memory;
};

struct cov_namesakes *cov_namesakes_new(struct source_tree *tree)
{
	struct cov_namesakes *namesakes = xmalloc(sizeof(*namesakes));

	*namesakes = (struct cov_namesakes){ .tree = tree,
					     .by_stem = TABLE_INIT(struct cov_fits),
					     .by_import = TABLE_INIT(struct cov_fits),
					     .found = TABLE_INIT(struct cov_fits),
					     .modules = TABLE_INIT(const char *) };
	return namesakes;
}

static void release_fits(struct table *table)
{
	for (size_t i = 0; i < table->count; i++)
		free(((struct cov_fits *)table_value(table, i))->items);
	table_release(table);
}

void cov_namesakes_free(struct cov_namesakes *namesakes)
{
	if (!namesakes)
		return;
	release_fits(&namesakes->by_stem);
	release_fits(&namesakes->by_import);
	release_fits(&namesakes->found);
	table_release(&namesakes->modules);
	arena_release(&namesakes->memory);
	free(namesakes);
}

/* Does fit's path end in the components of tail? If so, sets its root. */
static bool fit_by_tail(struct cov_fit *fit, const char *tail)
{
	size_t len = strlen(fit->path) - strlen(tail);

	if (!path_ends_with(fit->path, tail))
		return false;
	fit->root_len = len;
	/* One module of the JVM has several source folders: src/main/java, src/main/kotlin. */
	for (size_t at = 0; at < len && text_equals(cov_language(tail), "java"); at++)
		if ((!at || fit->path[at - 1] == '/') && text_starts_with(fit->path + at, "src/"))
			fit->root_len = at;
	return true;
}

static int compare_ends(const void *left, const void *right)
{
	const char *a = ((const struct cov_fit *)left)->path,
		   *b = ((const struct cov_fit *)right)->path;
	size_t a_len = strlen(a), b_len = strlen(b);

	while (a_len && b_len)
		if (a[--a_len] != b[--b_len])
			return COMPARE(a[a_len], b[b_len]);
	return COMPARE(a_len, b_len);
}

void cov_fits_sort_by_end(struct cov_fits *files)
{
	VECTOR_SORT(*files, compare_ends);
}

void cov_fits_find_by_tail(const struct cov_fits *files, const char *tail, struct cov_fits *fits)
{
	size_t at;

	VECTOR_BISECT(at, *files,
		      compare_ends(&files->items[at], &(struct cov_fit){ .path = tail }) < 0);
	for (; at < files->count && text_ends_with(files->items[at].path, tail); at++) {
		struct cov_fit fit = files->items[at];

		if (fit_by_tail(&fit, tail))
			*VECTOR_PUSH(*fits) = fit;
	}
}

static const char *find_module(struct cov_namesakes *namesakes, const char *go_mod)
{
	for (const char *line = go_mod; line; line = text_after(strchr(line, '\n'), "\n")) {
		const char *at = text_after(line + strspn(line, " \t"), "module");
		char *module;

		if (!at || !*at || !strchr(" \t\"(", *at))
			continue;
		at += strspn(at, " \t\r\n\"(");
		module = arena_strdup(&namesakes->memory, at);
		module[strcspn(module, "\" \t\r\n")] = '\0';
		return module;
	}
	return NULL;
}

/* The module whose root is the first len bytes of path, or NULL. */
static const char *module_at(struct cov_namesakes *namesakes, const char *path, size_t len)
{
	bool added;
	const char **module =
		table_value(&namesakes->modules, table_add(&namesakes->modules, path, len, &added));

	if (added) {
		char *name = xasprintf("%.*sgo.mod", (int)len, path);
		char *go_mod = source_tree_on_disk(namesakes->tree, name);
		struct buf text = BUF_INIT;
		struct error ignored;

		if (fs_is_file(go_mod) &&
		    source_read_file(go_mod, SOURCE_TREE_MAX_SOURCE_BYTES, &text, &ignored) == 0)
			*module = find_module(namesakes, buf_text(&text));
		buf_release(&text);
		free(go_mod);
		free(name);
	}
	return *module;
}

static void index_import_path(struct cov_namesakes *namesakes, const char *path)
{
	for (size_t len = strlen(path); len--;) {
		const char *module =
			!len || path[len - 1] == '/' ? module_at(namesakes, path, len) : NULL;
		char *import = module ? xasprintf("%s/%s", module, path + len) : NULL;

		/* A file that ends in its import path is found by that. */
		if (import && !path_ends_with(path, import)) {
			struct cov_fits *fits = table_put(&namesakes->by_import, import);

			*VECTOR_PUSH(*fits) = (struct cov_fit){ path, len };
		}
		free(import);
		if (module)
			return;
	}
}

/* Thousands of files may be called index.ts or doc.go, so they are not gone through for each. */
static struct cov_fits files_named_like(struct cov_namesakes *namesakes, const char *path)
{
	const char *name = path_base(path), *dot = strrchr(name, '.');
	size_t len = dot ? (size_t)(dot - name) : 0;
	bool added;
	struct cov_fits *files =
		table_value(&namesakes->by_stem, table_add(&namesakes->by_stem, name, len, &added));

	if (added && dot) {
		for (const struct source_tree_file *file =
			     source_tree_find(namesakes->tree, name, len);
		     file; file = file->next) {
			VECTOR_PUSH(*files)->path = file->path;
			if (text_ends_with(file->path, ".go"))
				index_import_path(namesakes, file->path);
		}
		cov_fits_sort_by_end(files);
	}
	return *files;
}

/* Kotlin's and Scala's folders may leave out the packages that all of a module's files are in. */
static bool fit_by_short_package(struct cov_fit *fit, const char *path)
{
	const char *rest = text_or(text_after(strstr(fit->path, "/kotlin/"), "/kotlin/"),
				   text_after(strstr(fit->path, "/scala/"), "/scala/"));

	return rest && path_ends_with(path, rest) && fit_by_tail(fit, rest);
}

static void add_all(struct cov_fits *fits, const struct cov_fits *more)
{
	for (size_t i = 0; more && i < more->count; i++)
		*VECTOR_PUSH(*fits) = more->items[i];
}

static struct cov_fits search(struct cov_namesakes *namesakes, const char *path)
{
	struct cov_fits files = files_named_like(namesakes, path), fits = { 0 };

	cov_fits_find_by_tail(&files, path, &fits);
	/* The shortest comes first. The tree does not list links, hidden files and the like. */
	if (!(fits.count && text_equals(fits.items->path, path)) &&
	    source_tree_exists(namesakes->tree, path))
		VECTOR_PUSH(fits)->path = path;
	add_all(&fits, table_get(&namesakes->by_import, path));
	if (fits.count || !text_equals(cov_language(path), "java"))
		return fits;
	for (size_t i = 0; i < files.count; i++) {
		struct cov_fit fit = files.items[i];

		if (fit_by_short_package(&fit, path))
			*VECTOR_PUSH(fits) = fit;
	}
	return fits;
}

void cov_namesakes_find(struct cov_namesakes *namesakes, const char *path, struct cov_fits *fits)
{
	bool added;
	size_t entry = table_add(&namesakes->found, path, strlen(path), &added);
	struct cov_fits *found = table_value(&namesakes->found, entry);

	if (added)
		*found = search(namesakes, table_key(&namesakes->found, entry));
	add_all(fits, found);
}

const char *cov_namesakes_less_module(struct cov_namesakes *namesakes, const char *path)
{
	const char *module = text_ends_with(path, ".go") ? module_at(namesakes, "", 0) : NULL;

	return text_or(module ? path_under(path, module) : NULL, path);
}
