#include "coverage/paths.h"

#include "base/env.h"
#include "base/glob.h"
#include "base/path.h"
#include "base/utf8.h"

struct map {
	struct buf from, to;
};

struct cov_paths {
	struct cov_path_options options;
	VECTOR(struct map) maps;
	char *checkout;
	struct source_tree *tree;
};

static int add_map(struct cov_paths *paths, const char *text, struct error *err)
{
	const char *equals = strchr(text, '=');
	struct map *map;
	char *from;

	if (!equals)
		return error_set(err, "--map takes FROM=TO, not '%s'", text);
	map = VECTOR_PUSH(paths->maps);
	from = xstrndup(text, (size_t)(equals - text));
	path_normalize(&map->from, from);
	path_normalize(&map->to, equals + 1);
	free(from);
	return 0;
}

struct cov_paths *cov_paths_new(const struct cov_path_options *options, struct error *err)
{
	struct cov_paths *paths = xcalloc(1, sizeof(*paths));

	paths->options = *options;
	paths->checkout = env_checkout();
	paths->tree = source_tree_new(paths->checkout);
	for (size_t i = 0; i < options->maps.count; i++) {
		if (add_map(paths, options->maps.items[i], err) < 0) {
			cov_paths_free(paths);
			return NULL;
		}
	}
	return paths;
}

void cov_paths_free(struct cov_paths *paths)
{
	if (!paths)
		return;
	for (size_t i = 0; i < paths->maps.count; i++) {
		buf_release(&paths->maps.items[i].from);
		buf_release(&paths->maps.items[i].to);
	}
	free(paths->maps.items);
	source_tree_free(paths->tree);
	free(paths->checkout);
	free(paths);
}

const char *cov_paths_checkout(const struct cov_paths *paths)
{
	return paths->checkout;
}

struct source_tree *cov_paths_tree(const struct cov_paths *paths)
{
	return paths->tree;
}

bool cov_paths_exists(const struct cov_paths *paths, const char *path)
{
	return source_tree_exists(paths->tree, path);
}

static char *folder_of(const char *path)
{
	const char *slash = path ? strrchr(path, '/') : NULL;

	return slash ? xstrndup(path, (size_t)(slash - path)) : NULL;
}

char *cov_paths_home(const struct cov_paths *paths, const struct file_record *report)
{
	char *real, *home;

	if (report->origin.artifact)
		return report->member && !path_is_absolute(report->member)
			       ? folder_of(report->member)
			       : NULL;
	real = realpath(report->path, NULL);
	home = folder_of(real ? path_under(real, paths->checkout) : NULL);
	free(real);
	return home;
}

void cov_add_clean_name(struct buf *out, const char *name)
{
	const char *end = name + strlen(name), *plain = name;

	while (name < end) {
		uint32_t code = (unsigned char)*name;
		size_t len = code < 0x80 ? code >= ' ' : utf8_decode(name, end, &code);

		if (len) {
			name += len;
			continue;
		}
		buf_add(out, plain, (size_t)(name - plain));
		code = (unsigned char)*name;
		utf8_add(out, code < ' ' ? utf8_control_picture(code) : code);
		plain = ++name;
	}
	buf_add(out, plain, (size_t)(end - plain));
}

static bool is_same_drive(const char *a, const char *b)
{
	return ascii_is_alpha(*a) && (*a | 0x20) == (*b | 0x20) && a[1] == ':' && b[1] == ':';
}

/* What follows the whole components of from, in which "*" stands for one; or NULL. */
static const char *after_prefix(const char *path, const char *from)
{
	if (!*from)
		return path_is_absolute(path) ? NULL : path;
	if (is_same_drive(path, from))
		path++, from++;
	for (; *from; from++) {
		if (*from == '*')
			path += strcspn(path, "/");
		else if (*path++ != *from)
			return NULL;
	}
	if (from[-1] == '/')
		return path;
	return *path == '/' || !*path ? path + (*path == '/') : NULL;
}

/* Replaces path by what the first map that fits makes of it, and tells whether one did. */
static bool apply_maps(const struct cov_paths *paths, struct buf *path)
{
	for (size_t i = 0; i < paths->maps.count; i++) {
		const struct map *map = &paths->maps.items[i];
		const char *rest = after_prefix(buf_text(path), buf_text(&map->from));
		char *joined;

		if (!rest)
			continue;
		joined = xasprintf("%s/%s", text_or(map->to.data, "."), rest);
		path_from_checkout(path, joined, paths->checkout);
		free(joined);
		return true;
	}
	return false;
}

static const char *after_site_packages(const char *path)
{
	const char *rest = NULL;

	for (const char *at = path; at; at = text_after(strchr(at, '/'), "/"))
		rest = text_or(
			text_or(text_after(at, "site-packages/"), text_after(at, "dist-packages/")),
			rest);
	return rest;
}

static void keep_tail(struct buf *path, const char *tail)
{
	if (tail)
		buf_remove(path, 0, (size_t)(tail - path->data));
}

/* In a monorepo each package's report may well name a "src/index.js" of its own. */
static bool anchor_at_home(const struct cov_paths *paths, struct buf *path, const char *home)
{
	struct buf nearby = BUF_INIT;
	bool found = false;

	for (size_t len = strlen(home); len && !found; len--) {
		char *joined;

		if (home[len] && home[len] != '/')
			continue;
		joined = xasprintf("%.*s/%s", (int)len, home, buf_text(path));
		path_normalize(&nearby, joined);
		free(joined);
		found = cov_paths_exists(paths, buf_text(&nearby));
	}
	if (found)
		buf_set(path, buf_text(&nearby));
	buf_release(&nearby);
	return found;
}

/*
 * Only patterns that plainly speak of the part that resolving takes off are tried on it: "test*"
 * must not match every file of a repository that is called testpipe.
 */
static bool outer_pattern_matches(struct texts patterns, const char *path)
{
	for (size_t i = 0; i < patterns.count; i++) {
		const char *pattern = patterns.items[i];

		if ((*pattern == '/' || strstr(pattern, "-packages") || strstr(pattern, "venv")) &&
		    glob_match_path(pattern, path))
			return true;
	}
	return false;
}

static enum cov_choice choose(const struct cov_path_options *options, const char *path)
{
	if (outer_pattern_matches(options->exclude, path))
		return COV_LEFT_OUT;
	return outer_pattern_matches(options->include, path) ? COV_INCLUDED : COV_UNDECIDED;
}

/* .NET's deterministic builds call the repository /_/, and other roots /_1/ and so on. */
static const char *after_source_root(const char *path)
{
	const char *at = text_after(path, "/_");

	return at ? text_after(at + strspn(at, "0123456789"), "/") : NULL;
}

void cov_paths_resolve(const struct cov_paths *paths, const char *given, const char *home,
		       struct cov_name *name)
{
	struct buf clean = BUF_INIT, *path = &name->path;
	const char *installed;
	bool mapped;

	cov_add_clean_name(&clean, given);
	path_normalize(path, buf_text(&clean));
	name->choice = choose(&paths->options, buf_text(path));
	mapped = apply_maps(paths, path);
	name->ambiguous = name->relative = false;
	if (!mapped && after_source_root(buf_text(path))) {
		name->relative = !text_starts_with(path->data, "/_/");
		keep_tail(path, after_source_root(path->data));
	} else if (!mapped && path_is_absolute(buf_text(path))) {
		path_from_checkout(path, buf_text(&clean), paths->checkout);
	} else if (!mapped) {
		name->relative = !home || !anchor_at_home(paths, path, home);
	}
	installed = after_site_packages(buf_text(path));
	keep_tail(path, installed);
	/* A map may also speak of the path as it is shown. */
	name->installed = !(!mapped && apply_maps(paths, path)) && installed;
	name->relative &= !installed;
	buf_release(&clean);
}

void cov_paths_rename(const struct cov_paths *paths, const char *given, const char *found,
		      struct buf *out)
{
	struct buf clean = BUF_INIT;

	cov_add_clean_name(&clean, found);
	path_normalize(out, buf_text(&clean));
	if (!text_equals(given, found))
		apply_maps(paths, out);
	buf_release(&clean);
}

struct cov_origins cov_find_origins(const char *path,
				    bool (*test)(const char *source, const void *context),
				    const void *context)
{
	static const char *const folders[] = { "", "src/", "lib/", "python/" };
	struct cov_origins origins = { 0 };

	for (size_t i = 0; i < ARRAY_LEN(folders); i++) {
		char *source = xasprintf("%s%s", folders[i], path);

		if (test(source, context) && !origins.count++)
			origins.first = source;
		else
			free(source);
	}
	return origins;
}

static bool is_in_checkout(const char *path, const void *paths)
{
	return cov_paths_exists(paths, path);
}

struct cov_origins cov_paths_find_origins(const struct cov_paths *paths, const char *path)
{
	return cov_find_origins(path, is_in_checkout, paths);
}

char *cov_paths_find_on_disk(const struct cov_paths *paths, const char *given)
{
	struct cov_name name = { 0 };
	struct cov_origins origins = { 0 };
	char *place = NULL;

	cov_paths_resolve(paths, given, NULL, &name);
	if (name.installed)
		origins = cov_paths_find_origins(paths, buf_text(&name.path));
	else if (cov_paths_exists(paths, buf_text(&name.path)))
		place = source_tree_on_disk(paths->tree, buf_text(&name.path));
	if (origins.count == 1)
		place = source_tree_on_disk(paths->tree, origins.first);
	free(origins.first);
	buf_release(&name.path);
	return place;
}

bool cov_paths_selects(const struct cov_paths *paths, const char *path, enum cov_choice choice)
{
	struct texts include =
		choice == COV_INCLUDED ? (struct texts){ 0 } : paths->options.include;

	return glob_selects_path(include, paths->options.exclude, path);
}

bool cov_is_named_in(const char *text, const char *part, size_t len, bool as_word)
{
	for (const char *at = text; at && *at; at++)
		if (!strncmp(at, part, len) &&
		    (at == text || (as_word ? !ascii_is_alnum(at[-1]) : at[-1] == '/')) &&
		    (as_word ? !ascii_is_alnum(at[len]) : at[len] == '/'))
			return true;
	return false;
}
