#include "unpack/member_paths.h"

#include <errno.h>
#include <sys/stat.h>

#include "base/path.h"

#define MAX_RELATIVE_BYTES 2048
#define MAX_FOLDERS_DEEP 32
#define DISPLACED_FOLDER "same-name"

void member_paths_release(struct member_paths *layout)
{
	table_release(&layout->files);
	table_release(&layout->folders);
}

/* Adds member to path, and tells whether that place is free. */
static bool try_own_place(const struct member_paths *layout, const char *member, struct buf *path)
{
	size_t start = path->len;

	for (size_t depth = 0; *(member += strspn(member, "/")); depth++) {
		size_t len = strcspn(member, "/");

		buf_putc(path, '/');
		path_add_safe_name(path, member, len);
		member += len;
		if (depth > MAX_FOLDERS_DEEP || path->len - start > MAX_RELATIVE_BYTES ||
		    table_has(&layout->files, path->data + start))
			return false;
	}
	return path->len > start && !table_has(&layout->folders, path->data + start);
}

static int make_folder(const char *path, struct error *err)
{
	struct stat status;

	if (lstat(path, &status) < 0 &&
	    ((mkdir(path, 0777) < 0 && errno != EEXIST) || lstat(path, &status) < 0))
		return error_errno(err, "%s", path);
	/* A link that someone left here would lead out of the folder. */
	return S_ISDIR(status.st_mode) ? 0 : error_set(err, "%s: not a folder", path);
}

int member_paths_make_folders(const char *root, const char *path, struct error *err)
{
	char *copy = xstrdup(path);
	int rc = 0;

	for (char *slash = copy + strlen(root); slash && !rc; slash = strchr(slash + 1, '/')) {
		*slash = '\0';
		rc = make_folder(copy, err);
		*slash = '/';
	}
	free(copy);
	return rc;
}

void member_paths_place(struct member_paths *layout, const char *member, struct buf *path)
{
	const char *base = text_or(path_base(member), "unnamed"), *relative;
	char *displaced = NULL;

	buf_set(path, layout->root);
	while (!try_own_place(layout, displaced ? displaced : member, path)) {
		free(displaced);
		displaced = xasprintf(DISPLACED_FOLDER "-%zu/%s", ++layout->displaced, base);
		buf_set(path, layout->root);
	}
	free(displaced);
	relative = path->data + strlen(layout->root);
	table_insert(&layout->files, relative);
	for (const char *slash = relative; slash; slash = strchr(slash + 1, '/'))
		table_add(&layout->folders, relative, (size_t)(slash - relative), NULL);
}
