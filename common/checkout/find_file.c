#include "checkout/find_file.h"

#include "base/path.h"
#include "checkout/declaration.h"

#define CLASS_SEPARATORS "./\\$+"
/* No more files of one name than this are read to see which declares a test. */
#define MAX_FILES_READ 32

/* How alike the ends of a file's path and of a name for it are. */
struct likeness {
	size_t parts;
	bool whole_name, whole_path;
};

/* A search for the one file that is most like a name. */
struct search {
	struct source_tree *checkout;
	const struct case_record *test;
	const char *name;
	size_t len; /* Of name, which ends in the file's stem. */
	size_t stem_at;
	bool (*admits)(const char *path);
	/* Is a file that is not clearly meant the right one after all? It may read the file. */
	bool (*confirms)(const struct search *search, const char *path, struct likeness likeness);
};

static bool set_file(struct buf *file, const char *path)
{
	buf_set(file, path);
	return path != NULL;
}

static bool is_separator(char c)
{
	return c == '.' || c == '/' || c == '\\';
}

/* Dots and slashes count as the same, since folders such as "v1.2" and "App.Tests" hold dots. */
static struct likeness compare_ends(const char *name, size_t name_len, const char *path)
{
	size_t path_len = (size_t)(strrchr(path, '.') - path);
	struct likeness likeness = { 0 };

	for (; name_len && path_len; name_len--, path_len--) {
		if (is_separator(name[name_len - 1]) && is_separator(path[path_len - 1]))
			likeness.parts++;
		else if (name[name_len - 1] != path[path_len - 1])
			return likeness;
	}
	likeness.whole_name = !name_len && (!path_len || path[path_len - 1] == '/');
	likeness.whole_path = !path_len && (!name_len || is_separator(name[name_len - 1]));
	likeness.parts += likeness.whole_name || likeness.whole_path;
	return likeness;
}

/* The tail of another machine's path is the same as here. The longest is the surest. */
static const char *find_by_tail(struct source_tree *checkout, const char *path)
{
	while ((path = strchr(path, '/')))
		if (source_tree_has(checkout, ++path))
			return path;
	return NULL;
}

/* How many of the folders in the first len bytes of path name something that the report lies in. */
static size_t nearness(const struct source_tree *checkout, const char *path, size_t len)
{
	static const char common[] = "/packages/apps/libs/lib/crates/modules/services/src/main/"
				     "test/tests/build/target/java/";
	struct buf word = BUF_INIT;
	size_t shared = 0;

	for (const char *at = path, *end; (end = strchr(at, '/')) && end < path + len;
	     at = end + 1) {
		buf_clear(&word);
		buf_printf(&word, "/%.*s/", (int)(end - at), at);
		shared += text_contains(source_tree_near(checkout), word.data) &&
			  !text_contains(common, word.data);
	}
	buf_release(&word);
	return shared;
}

/* Looks for a path, or for a Python module, in each folder that the report lies in, deepest first.
 */
static bool find_beside_report(struct source_tree *checkout, const char *name, bool is_module,
			       struct buf *file)
{
	const char *near = source_tree_near(checkout) + 1;

	for (size_t len = strlen(near); len; len--) {
		if (near[len - 1] != '/')
			continue;
		buf_clear(file);
		buf_add(file, near, len);
		if (!is_module)
			buf_puts(file, name);
		else if (!source_tree_find_module(checkout, name, '.', file) ||
			 !strchr(buf_text(file) + len, '/'))
			continue;
		if (source_tree_has(checkout, buf_text(file)))
			return true;
	}
	return set_file(file, NULL);
}

/* The only file that ends in path, or the nearest: the tests ran in a folder of the checkout. */
static const char *find_in_any_folder(struct source_tree *checkout, const char *path)
{
	const char *name = path_base(path), *dot = strrchr(name, '.'), *found = NULL;
	const struct source_tree_file *file =
		dot ? source_tree_find(checkout, name, (size_t)(dot - name)) : NULL;
	size_t best = 0;

	for (; file; file = file->next) {
		size_t near;

		if (!text_ends_with(file->path, path) ||
		    !compare_ends(path, (size_t)(dot - path), file->path).whole_name)
			continue;
		near = 1 + nearness(checkout, file->path, strlen(file->path) - strlen(path));
		if (near >= best)
			found = near > best ? file->path : NULL;
		best = MAX(best, near);
	}
	return found;
}

bool find_file_by_path(struct source_tree *checkout, const char *path, struct buf *file)
{
	if (source_tree_is_dependency(path))
		return set_file(file, NULL);
	if (path_is_absolute(path))
		return set_file(file, find_by_tail(checkout, path));
	/* Compilers and tests often run in a build folder. */
	while (text_starts_with(path, "../"))
		path += strlen("../");
	if (find_beside_report(checkout, path, false, file))
		return true;
	return set_file(file, source_tree_has(checkout, path) ? path
							      : find_in_any_folder(checkout, path));
}

/* The greater, the surer; 0 rules the file out. */
static size_t rate(const struct search *search, const char *path, bool may_read)
{
	struct likeness likeness = compare_ends(search->name, search->len, path);

	if (!search->admits(path))
		return 0;
	if (likeness.whole_name && likeness.whole_path && likeness.parts > 1)
		return SIZE_MAX;
	if (may_read && search->confirms(search, path, likeness))
		return 2 * likeness.parts + 1;
	return likeness.whole_name && likeness.parts > 1 ? 2 * likeness.parts : 0;
}

static const char *find_best(const struct search *search)
{
	const struct source_tree_file *files = source_tree_find(
		search->checkout, search->name + search->stem_at, search->len - search->stem_at);
	const char *best = NULL;
	size_t best_rating = 0, best_near = 0, count = 0;

	for (const struct source_tree_file *file = files; file; file = file->next)
		count++;
	for (const struct source_tree_file *file = files; file; file = file->next) {
		size_t rating = rate(search, file->path, count <= MAX_FILES_READ);
		size_t near = nearness(search->checkout, file->path, strlen(file->path));
		int order = rating != best_rating ? COMPARE(rating, best_rating)
						  : COMPARE(near, best_near);

		if (!rating || order < 0)
			continue;
		best = order ? file->path : NULL;
		best_rating = rating;
		best_near = near;
	}
	return best;
}

static bool is_named_after_its_class(const char *path)
{
	static const char *const extensions[] = { ".py", ".java", ".kt", ".scala", ".groovy", ".cs",
						  ".fs", ".vb",	  ".rb", ".php",   ".swift" };

	for (size_t i = 0; i < ARRAY_LEN(extensions); i++)
		if (text_ends_with(path, extensions[i]))
			return true;
	return false;
}

static bool holds_class(const struct search *search, const char *path, struct likeness likeness)
{
	struct declarations *text = source_tree_declarations(search->checkout, path);

	if (search->stem_at && declaration_of_namespace(text, search->name, search->stem_at - 1))
		return true;
	return (likeness.whole_name || likeness.whole_path) &&
	       declaration_exists(text, search->test);
}

bool find_file_by_class(struct source_tree *checkout, const char *classname,
			const struct case_record *test, struct buf *file)
{
	struct search search = { .checkout = checkout,
				 .test = test,
				 .name = classname,
				 .len = strcspn(classname, "[(<`, "),
				 .admits = is_named_after_its_class,
				 .confirms = holds_class };

	if (find_beside_report(checkout, classname, true, file))
		return true;
	/* pytest's usual class is the module's path from the root, which needs no walk of the tree.
	 */
	if (source_tree_find_module(checkout, classname, '.', file) && strchr(file->data, '/') &&
	    source_tree_has(checkout, file->data))
		return true;
	/* The last parts may be classes within the file. */
	for (; search.len; search.len = search.stem_at ? search.stem_at - 1 : 0) {
		search.stem_at = search.len;
		while (search.stem_at && !strchr(CLASS_SEPARATORS, classname[search.stem_at - 1]))
			search.stem_at--;
		if (set_file(file, find_best(&search)))
			return true;
	}
	return set_file(file, NULL);
}

static bool is_go(const char *path)
{
	return text_ends_with(path, ".go");
}

static bool is_in_package(const struct search *search, const char *path, struct likeness likeness)
{
	return (likeness.whole_path && likeness.parts > 1) ||
	       declaration_exists(source_tree_declarations(search->checkout, path), search->test);
}

bool find_file_in_go_package(struct source_tree *checkout, const char *name,
			     const struct case_record *test, struct buf *file)
{
	char *path = xasprintf("%s/%s", text_or(test->classname, ""), name);
	struct search search = { .checkout = checkout,
				 .test = test,
				 .name = path,
				 .len = strlen(path) - strlen(".go"),
				 .stem_at = strlen(path) - strlen(name),
				 .admits = is_go,
				 .confirms = is_in_package };
	bool found = set_file(file, find_best(&search));

	free(path);
	return found;
}
