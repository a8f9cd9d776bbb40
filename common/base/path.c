#include "base/path.h"

#include <inttypes.h>

#include "base/hash.h"
#include "base/utf8.h"

/* File systems allow 255; the rest is for the suffixes that tell equal names apart. */
#define SAFE_NAME_BYTES 220
#define SAFE_NAME_TAIL_BYTES 60

const char *path_base(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

static bool is_slash(char c)
{
	return c == '/' || c == '\\';
}

static bool has_drive(const char *path)
{
	return ascii_is_alpha(path[0]) && path[1] == ':' && is_slash(path[2]);
}

bool path_is_absolute(const char *path)
{
	return is_slash(path[0]) || has_drive(path);
}

/* Takes the last part off out, but nothing of its first floor bytes. */
static void drop_last_part(struct buf *out, size_t floor)
{
	size_t len = out->len;

	while (len > floor && out->data[--len] != '/')
		;
	buf_truncate(out, len);
}

void path_normalize(struct buf *out, const char *path)
{
	size_t root, floor;

	path = text_or(text_after(path, "file://"), path);
	path += is_slash(path[0]) && has_drive(path + 1);
	buf_clear(out);
	if (has_drive(path)) {
		buf_add(out, path, 2);
		path += 2;
	}
	if (is_slash(*path))
		buf_putc(out, '/');
	root = floor = out->len;
	for (size_t len; *path; path += len + (path[len] != '\0')) {
		bool up;

		len = strcspn(path, "/\\");
		up = len == 2 && path[0] == '.' && path[1] == '.';
		if (!len || (len == 1 && *path == '.'))
			continue;
		if (up && (out->len > floor || root)) {
			drop_last_part(out, floor);
			continue;
		}
		if (out->len > root)
			buf_putc(out, '/');
		buf_add(out, path, len);
		if (up)
			floor = out->len;
	}
}

const char *path_under(const char *path, const char *dir)
{
	const char *rest = text_after(path, dir);

	return rest && *rest == '/' ? rest + 1 : NULL;
}

bool path_is_under_any(const char *path, const struct table *folders)
{
	for (const char *slash = path; folders->count && (slash = strchr(slash, '/')); slash++)
		if (table_find(folders, path, (size_t)(slash + 1 - path)) != TABLE_ABSENT)
			return true;
	return false;
}

bool path_ends_with(const char *path, const char *tail)
{
	size_t before = strlen(path) - strlen(tail);

	return text_ends_with(path, tail) && (!before || path[before - 1] == '/');
}

/* What follows "NAME/NAME/", the two folders that a runner names after the repository. */
static const char *after_twin_folders(const char *path)
{
	size_t len = path ? strcspn(path, "/") + 1 : 0;

	return len > 1 && path[len - 1] && !strncmp(path, path + len, len) ? path + 2 * len : NULL;
}

const char *path_under_runner_checkout(const char *path)
{
	static const char *const work_folders[] = { "/work/", "/_work/", "/__w/" };
	const char *rest = text_after(path, "/github/workspace/");

	if (!path_is_absolute(path))
		return NULL;
	if (!rest && has_drive(path))
		rest = after_twin_folders(text_after(path + 2, "/a/"));
	/* The same drive as Git Bash writes it. */
	if (!rest && ascii_is_alpha(path[1]))
		rest = after_twin_folders(text_after(path + 2, "/a/"));
	for (const char *at = strchr(path, '/'); at && !rest; at = strchr(at + 1, '/'))
		for (size_t i = 0; i < ARRAY_LEN(work_folders) && !rest; i++)
			rest = after_twin_folders(text_after(at, work_folders[i]));
	return rest;
}

void path_from_checkout(struct buf *out, const char *path, const char *root)
{
	const char *rest;

	path_normalize(out, path);
	if (!out->len || !path_is_absolute(out->data))
		return;
	rest = root ? path_under(out->data, root) : NULL;
	if (!rest)
		rest = path_under_runner_checkout(out->data);
	if (rest)
		buf_remove(out, 0, (size_t)(rest - out->data));
}

static void add_safe_characters(struct buf *out, const char *name, const char *end)
{
	while (name < end) {
		uint32_t code = 0;
		size_t len = utf8_decode(name, end, &code);

		if (code < ' ' || code == 0x7F || is_slash(*name))
			buf_putc(out, '_');
		else
			buf_add(out, name, len);
		name += len ? len : 1;
	}
}

void path_add_safe_name(struct buf *out, const char *name, size_t len)
{
	const size_t head = SAFE_NAME_BYTES - SAFE_NAME_TAIL_BYTES - sizeof("-0123456789abcdef-");

	if (len <= 2 && (!len || (name[0] == '.' && name[len - 1] == '.')))
		buf_putc(out, '_');
	if (len <= SAFE_NAME_BYTES) {
		add_safe_characters(out, name, name + len);
		return;
	}
	add_safe_characters(out, name, name + utf8_floor(name, head));
	buf_printf(out, "-%016" PRIx64 "-", hash_stable(0, name, len));
	add_safe_characters(out, name + utf8_floor(name, len - SAFE_NAME_TAIL_BYTES), name + len);
}
