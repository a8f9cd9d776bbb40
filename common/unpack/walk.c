#include "unpack/walk.h"

#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/env.h"
#include "base/glob.h"
#include "base/outfile.h"
#include "base/path.h"
#include "shards/artifact_names.h"

struct walk {
	struct walked_files *walked;
	struct buf path;
	size_t root_len;
	struct stat skipped[2];
};

void walk_release(struct walked_files *walked)
{
	free(walked->files.items);
	free(walked->links.items);
	table_release(&walked->seen);
	table_release(&walked->roots);
	buf_release(&walked->home);
	free(walked->working_folder);
	arena_release(&walked->memory);
}

/* Replaces out with path from the working folder if it lies there, else from the root. */
static void locate(struct walked_files *walked, const char *path, struct buf *out)
{
	const char *inside;
	char *absolute;

	if (!walked->working_folder)
		walked->working_folder = getcwd(NULL, 0);
	absolute = xasprintf("%s/%s", *path == '/' ? "" : text_or(walked->working_folder, ""),
			     path + (*path == '/'));
	path_normalize(out, absolute);
	inside = walked->working_folder ? path_under(buf_text(out), walked->working_folder) : NULL;
	if (text_equals(buf_text(out), walked->working_folder))
		buf_clear(out);
	else if (inside)
		buf_remove(out, 0, (size_t)(inside - out->data));
	free(absolute);
}

/* Narrows home, which ends in a slash, to hold the folder of path. A marker stays out of it. */
static void note_operand(struct walked_files *walked, const char *path, bool is_folder)
{
	struct buf place = BUF_INIT;
	size_t shared = 1;

	locate(walked, path, &place);
	if (*buf_text(&place) == '/') {
		if (is_folder && place.len > 1)
			buf_putc(&place, '/');
		for (const char *slash; (slash = strchr(place.data + shared, '/'));) {
			size_t next = (size_t)(slash + 1 - place.data);

			if (artifact_name_has_marker(place.data + shared, next - 1 - shared) ||
			    (walked->home.len && strncmp(walked->home.data, place.data, next) != 0))
				break;
			shared = next;
		}
		buf_clear(&walked->home);
		buf_add(&walked->home, place.data, shared);
	}
	buf_release(&place);
}

static void add_file(struct walked_files *walked, const char *path, int64_t bytes, bool named)
{
	struct buf place = BUF_INIT;
	size_t entry;
	bool added;

	locate(walked, path, &place);
	entry = table_add(&walked->seen, buf_text(&place), place.len, &added);
	if (added)
		*VECTOR_PUSH(walked->files) = (struct file_record){
			.path = arena_strdup(&walked->memory, path),
			.label = table_key(&walked->seen, entry),
			.bytes = known_int(bytes),
		};
	walked->files.items[entry].named |= named;
	buf_release(&place);
}

void walk_add_operand(struct walked_files *walked, const char *path, int64_t bytes, bool named)
{
	note_operand(walked, path, false);
	add_file(walked, path, bytes, named);
}

void walk_add_copy(struct walked_files *walked, const char *path, const char *name, int64_t bytes)
{
	size_t count = walked->files.count;

	add_file(walked, path, bytes, true);
	if (walked->files.count > count)
		walked->files.items[count].label = walked->files.items[count].member =
			arena_strdup(&walked->memory, name);
}

static bool is_skipped(const struct walk *walk, const struct stat *status)
{
	for (size_t i = 0; i < ARRAY_LEN(walk->skipped); i++)
		if (walk->skipped[i].st_ino == status->st_ino &&
		    walk->skipped[i].st_dev == status->st_dev)
			return true;
	return false;
}

static void complain(const struct walk *walk)
{
	walk->walked->complain(walk->path.data, strerror(errno), walk->walked->context);
}

static void walk_folder(struct walk *walk);

/* --include chooses among what an archive holds, not among archives. */
static bool is_included(const struct inputs_options *options, const char *inside)
{
	return glob_selects_path(options->include, options->exclude, inside) ||
	       artifact_name_is_archive(inside) || artifact_name_compression_len(inside);
}

static void visit(struct walk *walk)
{
	const struct inputs_options *options = walk->walked->options;
	const char *path = buf_text(&walk->path), *inside = path + walk->root_len;
	struct stat status;

	if (!glob_selects_path((struct texts){ 0 }, options->exclude, inside))
		return;
	if (lstat(path, &status) < 0) {
		if (errno != ENOENT)
			complain(walk);
	} else if (S_ISDIR(status.st_mode)) {
		if (!is_skipped(walk, &status))
			walk_folder(walk);
	} else if (S_ISLNK(status.st_mode) && stat(path, &status) < 0) {
		/* Checkouts are full of dead links; one that names a report is lost evidence. */
		if (text_ends_with_nocase(path, ".xml"))
			complain(walk);
	} else if (S_ISDIR(status.st_mode)) {
		if (!is_skipped(walk, &status))
			*VECTOR_PUSH(walk->walked->links) =
				arena_strdup(&walk->walked->memory, path);
	} else if (S_ISREG(status.st_mode) && !is_skipped(walk, &status) &&
		   is_included(options, inside)) {
		add_file(walk->walked, path, status.st_size, false);
	}
}

static int is_worth_a_look(const struct dirent *entry)
{
	static const char *const never[] = { ".", "..", ".git", ENV_LOCAL_WORK_DIR };

	return !texts_contain((struct texts){ never, ARRAY_LEN(never) }, entry->d_name) &&
	       !text_starts_with(entry->d_name, OUTFILE_DRAFT_PREFIX);
}

static int by_name(const struct dirent **a, const struct dirent **b)
{
	return strcmp((*a)->d_name, (*b)->d_name);
}

/* The system's limit on the length of a path bounds the depth. */
static void walk_folder(struct walk *walk)
{
	struct dirent **entries;
	int count = scandir(buf_text(&walk->path), &entries, is_worth_a_look, by_name);
	size_t len;

	if (count < 0) {
		complain(walk);
		return;
	}
	if (!text_ends_with(walk->path.data, "/"))
		buf_putc(&walk->path, '/');
	len = walk->path.len;
	for (int i = 0; i < count; i++) {
		buf_truncate(&walk->path, len);
		buf_puts(&walk->path, entries[i]->d_name);
		visit(walk);
		free(entries[i]);
	}
	free(entries);
}

/* The real path of a folder, which ends in a slash; or NULL. The caller frees it. */
static char *real_folder(const char *path)
{
	char *real = realpath(path, NULL);
	char *folder = real ? xasprintf("%s%s", real, text_ends_with(real, "/") ? "" : "/") : NULL;

	free(real);
	return folder;
}

void walk_add_folder(struct walked_files *walked, const char *path)
{
	const char *skipped[] = { walked->options->skip, walked->options->dir };
	struct walk walk = { .walked = walked,
			     .root_len = strlen(path) + !text_ends_with(path, "/") };
	char *real = real_folder(path);

	if (real)
		table_insert(&walked->roots, real);
	free(real);
	for (size_t i = 0; i < ARRAY_LEN(skipped); i++)
		if (skipped[i] && stat(skipped[i], &walk.skipped[i]) < 0)
			walk.skipped[i] = (struct stat){ 0 };
	note_operand(walked, path, true);
	buf_puts(&walk.path, path);
	walk_folder(&walk);
	buf_release(&walk.path);
}

static bool was_walked(const struct walked_files *walked, const char *link)
{
	char *real = real_folder(link);
	bool found = !real || path_is_under_any(real, &walked->roots);

	free(real);
	return found;
}

size_t walk_count_lost_links(const struct walked_files *walked, const char **first)
{
	size_t count = 0;

	for (size_t i = 0; i < walked->links.count; i++)
		if (!was_walked(walked, walked->links.items[i]) && !count++)
			*first = walked->links.items[i];
	return count;
}

void walk_label(struct walked_files *walked)
{
	for (size_t i = 0; i < walked->files.count; i++) {
		struct file_record *file = &walked->files.items[i];
		const char *label = text_after(file->label, buf_text(&walked->home));

		if (*file->label != '/' || !label)
			continue;
		/* Where that leaves no name, the common folder gives its own. */
		if (label - file->label > 1 &&
		    artifact_name_is_all_markers(label, (size_t)(path_base(label) - label)))
			for (label--; label[-1] != '/';)
				label--;
		file->label = label;
	}
}
