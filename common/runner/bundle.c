#include "runner/bundle.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fs.h"
#include "base/hash.h"
#include "base/outfile.h"
#include "base/path.h"
#include "parse/json_load.h"

#define COPY_BYTES (64 * 1024)

/* An axis of another name may have the shard's number by chance, and in some jobs only. */
static bool tells_shard(const char *axis, const json_t *value, const char *shard)
{
	static const char *const names[] = {
		"group", "split", "chunk", "part", "partition", "index"
	};

	if (!shard)
		return false;
	return text_contains_nocase(axis, "shard") ||
	       texts_contain((struct texts){ names, ARRAY_LEN(names) }, axis) ||
	       text_ends_with(json_string_value(value), shard);
}

static void add_values(struct buf *config, json_t *value)
{
	const char *separator = config->len ? "-" : "", *key;
	json_t *each;
	size_t i;

	if (json_string_length(value))
		buf_printf(config, "%s%s", separator, json_string_value(value));
	else if (json_is_number(value))
		buf_printf(config, "%s%.15g", separator, json_number_value(value));
	else if (json_is_boolean(value))
		buf_printf(config, "%s%s", separator, json_is_true(value) ? "true" : "false");
	json_array_foreach(value, i, each)
		add_values(config, each);
	json_object_foreach(value, key, each)
		add_values(config, each);
}

int bundle_add_matrix(struct buf *config, const char *matrix, const char *shard, struct error *err)
{
	json_error_t trouble;
	json_t *axes = json_from_text(matrix, strlen(matrix), &trouble), *value;
	bool is_matrix = json_is_object(axes) || json_is_null(axes);
	const char *axis;

	json_object_foreach(axes, axis, value)
		if (!tells_shard(axis, value, shard))
			add_values(config, value);
	json_decref(axes);
	return is_matrix ? 0 : error_set(err, "it is not a JSON object, as toJSON(matrix) gives");
}

void bundle_add_name(struct buf *out, const struct job_report_marks *marks, int64_t attempt)
{
	const char *config = text_or(marks->config, "test");
	size_t len = strlen(config);
	bool is_changed = len > BUNDLE_MAX_NAME_BYTES;

	buf_puts(out, text_starts_with(config, "test") ? "" : "test-");
	for (size_t i = 0; i < MIN(len, BUNDLE_MAX_NAME_BYTES); i++) {
		bool is_safe = ascii_is_alpha(config[i]) || ascii_is_digit(config[i]) ||
			       strchr("._-", config[i]);

		buf_putc(out, (char)(is_safe ? config[i] : '-'));
		is_changed |= !is_safe;
	}
	if (is_changed)
		buf_printf(out, "-x%06" PRIx64, hash_stable(0, config, len) >> 40);
	if (marks->shards)
		buf_printf(out, "-%" PRId64 "of%" PRId64, marks->shard, marks->shards);
	buf_printf(out, "-attempt-%" PRId64, MAX(attempt, 1));
}

static int copy_file(const char *from, const char *to, struct error *err)
{
	int fd = open(from, O_RDONLY | O_CLOEXEC), rc = -1;
	struct outfile *copy = fd < 0 ? NULL : outfile_new(to, err);
	char data[COPY_BYTES];
	ssize_t got = 0;

	while (copy && (got = fs_read(fd, data, sizeof(data))) > 0)
		outfile_write(copy, data, (size_t)got);
	if (fd < 0 || got < 0)
		error_format_errno(err, "cannot read %s", from);
	else if (copy)
		rc = outfile_commit(copy, err);
	outfile_free(copy);
	if (fd >= 0)
		close(fd);
	return rc;
}

/* An upload refuses all its files if one has such a character in its path. */
static char *place_in(const char *bundle, const char *path)
{
	char *here = getcwd(NULL, 0), *place;
	struct buf inside = BUF_INIT;
	const char *rest;

	path_from_checkout(&inside, path, here);
	for (char *at = inside.data; at && (at = strpbrk(at, "\":<>|*?\r\n"));)
		*at = '_';
	for (rest = buf_text(&inside); *rest == '/' || text_starts_with(rest, "../");)
		rest = strchr(rest, '/') + 1;
	place = xasprintf("%s/%s", bundle, rest);
	buf_release(&inside);
	free(here);
	return place;
}

static int attach_folder(const char *bundle, const char *path, struct error *err)
{
	DIR *folder = opendir(path);
	int rc = folder ? 0 : error_errno(err, "cannot read %s", path);

	for (const struct dirent *entry; folder && (entry = readdir(folder));) {
		char *inner = xasprintf("%s/%s", path, entry->d_name);
		struct stat info;

		if (!text_equals(entry->d_name, ".") && !text_equals(entry->d_name, "..") &&
		    lstat(inner, &info) == 0 && !S_ISLNK(info.st_mode) &&
		    bundle_attach(bundle, inner, err) < 0)
			rc = -1;
		free(inner);
	}
	if (folder)
		closedir(folder);
	return rc;
}

int bundle_attach(const char *bundle, const char *path, struct error *err)
{
	char *place;
	int rc;

	if (fs_is_dir(path))
		return fs_is_same(path, bundle) ? 0 : attach_folder(bundle, path, err);
	if (!fs_is_file(path))
		return 0;
	place = place_in(bundle, path);
	rc = fs_make_parents(place, err);
	/* After a cancellation there are only seconds, and a link takes none. */
	if (rc == 0 && !fs_is_file(place) &&
	    linkat(AT_FDCWD, path, AT_FDCWD, place, AT_SYMLINK_FOLLOW) < 0)
		rc = copy_file(path, place, err);
	free(place);
	return rc;
}
