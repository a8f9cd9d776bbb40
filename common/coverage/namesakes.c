#include "coverage/namesakes.h"

#include "base/fs.h"
#include "base/path.h"
#include "base/table.h"
#include "coverage/language.h"

struct cov_namesakes {
	struct source_tree *tree;
	struct table found;   /* From a path to its struct cov_fits. */
	struct table modules; /* From a folder to the module that its go.mod names, or NULL. */
	struct arena memory;
};

struct cov_namesakes *cov_namesakes_new(struct source_tree *tree)
{
	struct cov_namesakes *namesakes = xmalloc(sizeof(*namesakes));

	*namesakes = (struct cov_namesakes){ .tree = tree,
					     .found = TABLE_INIT(struct cov_fits),
					     .modules = TABLE_INIT(const char *) };
	return namesakes;
}

void cov_namesakes_free(struct cov_namesakes *namesakes)
{
	if (!namesakes)
		return;
	for (size_t i = 0; i < namesakes->found.count; i++)
		free(((struct cov_fits *)table_value(&namesakes->found, i))->items);
	table_release(&namesakes->found);
	table_release(&namesakes->modules);
	arena_release(&namesakes->memory);
	free(namesakes);
}

bool cov_fit_by_tail(struct cov_fit *fit, const char *tail)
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

static const char *find_module(struct cov_namesakes *namesakes, const char *go_mod)
{
	for (const char *line = go_mod; line; line = text_after(strchr(line, '\n'), "\n")) {
		const char *at = text_after(line + strspn(line, " \t\xef\xbb\xbf"), "module");
		char *module;

		if (!at || !*at || !strchr(" \t\"", *at))
			continue;
		at += strspn(at, " \t\"");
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
		    fs_read_file(go_mod, SOURCE_TREE_MAX_SOURCE_BYTES, &text, &ignored) == 0)
			*module = find_module(namesakes, buf_text(&text));
		buf_release(&text);
		free(go_mod);
		free(name);
	}
	return *module;
}

static bool fit_by_import_path(struct cov_namesakes *namesakes, struct cov_fit *fit,
			       const char *path)
{
	for (size_t len = strlen(fit->path); len--;) {
		const char *module = !len || fit->path[len - 1] == '/'
					     ? module_at(namesakes, fit->path, len)
					     : NULL;

		fit->root_len = len;
		if (module)
			return text_equals(path_under(path, module), fit->path + len);
	}
	return false;
}

/* Kotlin's and Scala's folders may leave out the packages that all of a module's files are in. */
static bool fit_by_short_package(struct cov_fit *fit, const char *path)
{
	const char *rest = text_or(text_after(strstr(fit->path, "/kotlin/"), "/kotlin/"),
				   text_after(strstr(fit->path, "/scala/"), "/scala/"));

	return rest && path_ends_with(path, rest) && cov_fit_by_tail(fit, rest);
}

static struct cov_fits search(struct cov_namesakes *namesakes, const char *path)
{
	const char *name = path_base(path), *dot = strrchr(name, '.');
	const struct source_tree_file *file =
		dot ? source_tree_find(namesakes->tree, name, (size_t)(dot - name)) : NULL;
	struct cov_fits fits = { 0 };

	if (source_tree_exists(namesakes->tree, path))
		VECTOR_PUSH(fits)->path = path;
	for (const struct source_tree_file *each = file; each; each = each->next) {
		struct cov_fit fit = { .path = each->path };

		if (!text_equals(each->path, path) &&
		    (cov_fit_by_tail(&fit, path) ||
		     (text_equals(dot, ".go") && fit_by_import_path(namesakes, &fit, path))))
			*VECTOR_PUSH(fits) = fit;
	}
	for (file = fits.count || !cov_is_named_by_package(path) ? NULL : file; file;
	     file = file->next) {
		struct cov_fit fit = { .path = file->path };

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
	for (size_t i = 0; i < found->count; i++)
		*VECTOR_PUSH(*fits) = found->items[i];
}

const char *cov_namesakes_less_module(struct cov_namesakes *namesakes, const char *path)
{
	const char *module = text_ends_with(path, ".go") ? module_at(namesakes, "", 0) : NULL;

	return text_or(module ? path_under(path, module) : NULL, path);
}
