#include "keep/copy.h"

#include <archive.h>
#include <archive_entry.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fs.h"
#include "history/join.h"
#include "unpack/archive.h"

#define BLOCK_BYTES (64 * 1024)
/* Of the index's holds, and of its commits. The oldest go first. */
#define MAX_ENTRIES 1000
#define MAX_MEMBERS 100

static const char *const names[COPY_PART_COUNT] = {
	[COPY_PART_INDEX] = "index.json",
	[COPY_PART_RESULTS] = "history.sqlite",
	[COPY_PART_DURATIONS] = "durations.json",
	[COPY_PART_BASELINE] = "baseline.json",
	[COPY_PART_COVERAGE] = COPY_COVERAGE_FOLDER "/" COV_JSON_NAME,
	[COPY_PART_COVERAGE_NOTE] = COPY_COVERAGE_FOLDER "/" COV_META_NAME,
};

void copy_init(struct copy *copy, const char *folder)
{
	json_prepare();
	*copy = (struct copy){ .folder = xstrdup(folder),
			       .holds = json_object(),
			       .commits = json_object() };
	for (size_t i = 0; i < COPY_PART_COUNT; i++)
		copy->paths[i] = xasprintf("%s/%s", folder, names[i]);
}

void copy_release(struct copy *copy)
{
	for (size_t i = 0; i < COPY_PART_COUNT; i++)
		free(copy->paths[i]);
	free(copy->folder);
	json_decref(copy->holds);
	json_decref(copy->commits);
	json_decref(copy->commit);
}

int copy_read_index(struct copy *copy, struct error *err)
{
	json_t *index = json_from_file(copy->paths[COPY_PART_INDEX], err);

	if (!index)
		return -1;
	copy->times_run = json_get_int(index, "times_run");
	copy->coverage_run = json_get_int(index, "coverage_run");
	copy->lasting = json_get_int(index, "lasting");
	copy->refused = json_get_flag(index, "refused");
	copy->skipped_cache = json_get_flag(index, "skipped_cache");
	copy->commit = json_incref(json_object_get(index, "commit"));
	json_object_update(copy->holds, json_object_get(index, "holds"));
	json_object_update(copy->commits, json_object_get(index, "commits"));
	json_decref(index);
	return 0;
}

static void drop_oldest(json_t *object)
{
	while (json_object_size(object) > MAX_ENTRIES)
		json_object_del(object, json_object_iter_key(json_object_iter(object)));
}

int copy_write_index(struct copy *copy, struct error *err)
{
	json_t *index;
	char *text;
	int rc;

	drop_oldest(copy->holds);
	drop_oldest(copy->commits);
	index = json_pack("{sI sI sI sb sb sO* sO sO}", "times_run", (json_int_t)copy->times_run,
			  "coverage_run", (json_int_t)copy->coverage_run, "lasting",
			  (json_int_t)copy->lasting, "refused", copy->refused, "skipped_cache",
			  copy->skipped_cache, "commit", copy->commit, "holds", copy->holds,
			  "commits", copy->commits);
	text = json_dumps(index, JSON_COMPACT);
	if (!text)
		out_of_memory();
	rc = outfile_save(copy->paths[COPY_PART_INDEX], text, strlen(text), err);
	free(text);
	json_decref(index);
	return rc;
}

static bool starts_with(int fd, const char *opening)
{
	char head[sizeof(COPY_OPENING)];
	size_t len = strlen(opening);

	return fs_read(fd, head, len) == (ssize_t)len && !memcmp(head, opening, len);
}

bool copy_is_packed(const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	bool packed = fd >= 0 && starts_with(fd, COPY_KIND);

	if (fd >= 0)
		close(fd);
	return packed;
}

static la_ssize_t write_out(struct archive *archive, void *file, const void *data, size_t len)
{
	(void)archive;
	outfile_write(file, data, len);
	return (la_ssize_t)len;
}

static int add_member(struct archive *archive, const char *name, const char *path,
		      struct error *err)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC), rc = 0;
	struct archive_entry *entry = archive_entry_new();
	char block[BLOCK_BYTES];
	struct stat info;
	ssize_t got = -1;

	if (fd >= 0 && fstat(fd, &info) == 0) {
		archive_entry_set_pathname(entry, name);
		archive_entry_set_mode(entry, AE_IFREG | S_IRUSR | S_IWUSR);
		archive_entry_set_size(entry, info.st_size);
		rc = archive_write_header(archive, entry) == ARCHIVE_OK ? 0 : -1;
		while (rc == 0 && (got = fs_read(fd, block, sizeof(block))) > 0)
			rc = archive_write_data(archive, block, (size_t)got) == got ? 0 : -1;
	}
	if (rc < 0)
		error_format(err, "cannot pack %s: %s", path, archive_error_string(archive));
	else if (got < 0)
		rc = error_errno(err, "cannot read %s", path);
	if (fd >= 0)
		close(fd);
	archive_entry_free(entry);
	return rc;
}

int copy_pack(const struct copy *copy, const char *path, struct error *err)
{
	struct outfile *file = outfile_new(path, err);
	struct archive *archive;
	int rc = 0;

	if (!file)
		return -1;
	outfile_write(file, COPY_OPENING, strlen(COPY_OPENING));
	archive = archive_write_new();
	if (archive_write_set_format_ustar(archive) != ARCHIVE_OK ||
	    archive_write_add_filter_gzip(archive) != ARCHIVE_OK ||
	    archive_write_set_bytes_in_last_block(archive, 1) != ARCHIVE_OK ||
	    archive_write_open(archive, file, NULL, write_out, NULL) != ARCHIVE_OK)
		rc = error_set(err, "cannot pack %s: %s", path, archive_error_string(archive));
	for (size_t i = 0; rc == 0 && i < COPY_PART_COUNT; i++)
		if (fs_is_file(copy->paths[i]))
			rc = add_member(archive, names[i], copy->paths[i], err);
	if (rc == 0 && archive_write_close(archive) != ARCHIVE_OK)
		rc = error_set(err, "cannot pack %s: %s", path, archive_error_string(archive));
	archive_write_free(archive);
	if (rc == 0)
		rc = outfile_commit(file, err);
	outfile_free(file);
	return rc;
}

/* Gives a nameless file with all that follows the opening, or -1. */
static int open_tar(const char *path, struct error *err)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC), tar = -1;
	char block[BLOCK_BYTES];
	ssize_t got = 0;

	if (fd < 0)
		return error_errno(err, "cannot read %s", path);
	if (starts_with(fd, COPY_OPENING))
		tar = fs_open_scratch(err);
	else
		error_format(err, "it is not a history that this release can read");
	while (tar >= 0 && (got = fs_read(fd, block, sizeof(block))) > 0 &&
	       fs_write_all(tar, block, (size_t)got) == 0)
		continue;
	if (tar >= 0 && (got || lseek(tar, 0, SEEK_SET) < 0)) {
		error_format_errno(err, "cannot unpack %s", path);
		close(tar);
		tar = -1;
	}
	close(fd);
	return tar;
}

int copy_unpack(struct copy *copy, const char *path, struct error *err)
{
	struct unpack_request request = { .fd = open_tar(path, err),
					  .name = "the copy",
					  .dir = copy->folder,
					  .into = copy->folder,
					  .limits = { COPY_MAX_BYTES, MAX_MEMBERS, 1 } };
	struct unpacked result = { 0 };
	int rc;

	if (request.fd < 0)
		return -1;
	unpack_archive(&request, &result);
	rc = result.problems.count ? error_set(err, "%s", result.problems.items[0].message)
				   : copy_read_index(copy, err);
	unpacked_release(&result);
	close(request.fd);
	return rc;
}

/* Does nothing if from lacks the part. */
static int move_part(struct copy *to, const struct copy *from, enum copy_part part,
		     struct error *err)
{
	if (!fs_is_file(from->paths[part]))
		return 0;
	if (fs_make_parents(to->paths[part], err) < 0)
		return -1;
	if (rename(from->paths[part], to->paths[part]) < 0)
		return error_errno(err, "cannot write %s", to->paths[part]);
	return 0;
}

int copy_move_coverage(struct copy *to, const struct copy *from, struct error *err)
{
	to->coverage_run = from->coverage_run;
	json_decref(to->commit);
	to->commit = json_incref(from->commit);
	if (move_part(to, from, COPY_PART_COVERAGE, err) < 0)
		return -1;
	return move_part(to, from, COPY_PART_COVERAGE_NOTE, err);
}

/* Joining nothing checks the whole file. */
static int join_results(struct copy *into, const struct copy *from, struct error *err)
{
	const char *other = from->paths[COPY_PART_RESULTS];
	bool is_first = !fs_is_file(into->paths[COPY_PART_RESULTS]);

	if (!fs_is_file(other))
		return 0;
	if (!is_first)
		return join_histories(into->paths[COPY_PART_RESULTS], (struct texts){ &other, 1 },
				      0, err);
	if (join_histories(other, (struct texts){ 0 }, 0, err) < 0)
		return -1;
	return move_part(into, from, COPY_PART_RESULTS, err);
}

int copy_join(struct copy *into, const struct copy *from, struct error *err)
{
	if (join_results(into, from, err) < 0)
		return -1;
	for (enum copy_part part = COPY_PART_DURATIONS; part <= COPY_PART_BASELINE; part++)
		if ((from->times_run > into->times_run || !fs_is_file(into->paths[part])) &&
		    move_part(into, from, part, err) < 0)
			return -1;
	if (from->coverage_run > into->coverage_run && copy_move_coverage(into, from, err) < 0)
		return -1;
	into->times_run = MAX(into->times_run, from->times_run);
	into->lasting = MAX(into->lasting, from->lasting);
	json_object_update(into->holds, from->holds);
	json_object_update_missing(into->commits, from->commits);
	return 0;
}
