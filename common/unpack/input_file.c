#include "unpack/input_file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/env.h"
#include "base/glob.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/utf8.h"
#include "shards/artifact_names.h"
#include "shards/attempts.h"
#include "unpack/spool.h"

#define FINGERPRINT_BYTES 4096

struct parcel {
	struct file_record *file;
	const char *name; /* For messages. */
	bool plain;	  /* The file itself is handed over. */
	struct unpacked contents;
};

struct parcel *parcel_new(const struct file_record *file)
{
	struct parcel *parcel = xcalloc(1, sizeof(*parcel));

	file = parcel->file = record_copy(&file_type, file, &parcel->contents.memory);
	parcel->name = text_or(file->origin.artifact, text_or(file->member, file->path));
	return parcel;
}

static void complain(struct parcel *parcel, const char *kind, const char *cause)
{
	char *message = xasprintf("%s: %s", parcel->name, cause);

	*VECTOR_PUSH(parcel->contents.problems) = (struct problem_record){
		.level = LEVEL_ERROR,
		.kind = kind,
		.message = arena_strdup(&parcel->contents.memory, message),
	};
	free(message);
}

/* Tells archives apart by path, size and both ends: a zip's end has every member's checksum. */
static uint64_t fingerprint(const struct file_record *file, int fd)
{
	const off_t ends[] = { 0, MAX(file->bytes.value - FINGERPRINT_BYTES, 0) };
	uint64_t hash = hash_stable((uint64_t)file->bytes.value, file->path, strlen(file->path));
	char piece[FINGERPRINT_BYTES];

	for (size_t i = 0; i < ARRAY_LEN(ends); i++) {
		ssize_t got = pread(fd, piece, sizeof(piece), ends[i]);

		hash = hash_stable(hash, piece, (size_t)MAX(got, 0));
	}
	return hash;
}

static void unpack(struct parcel *parcel, int fd, const struct inputs_options *options)
{
	struct unpack_request request = {
		fd, parcel->name, NULL, options->include, options->exclude, options->limits
	};
	const char *base = path_base(parcel->name);
	struct buf into = BUF_INIT;
	struct error err;
	char *dir = env_make_work_dir(options->dir, &err);

	if (!dir) {
		complain(parcel, "write-failed", err.message);
		return;
	}
	buf_printf(&into, "%s/", dir);
	path_add_safe_name(&into, base, strlen(base));
	buf_printf(&into, ".%012" PRIx64, fingerprint(parcel->file, fd) >> 16);
	request.into = into.data;
	unpack_archive(&request, &parcel->contents);
	parcel->file->named &= parcel->contents.only_gzipped && !options->unpack_all;
	buf_release(&into);
	free(dir);
}

/* A record cannot hold a path that is not UTF-8, so the next tool is given a copy. */
static void copy_under_good_name(struct parcel *parcel, int fd,
				 const struct inputs_options *options)
{
	struct spool_request request = {
		{ .fd = fd }, options->limits.max_bytes, options->dir, true
	};
	struct file_record *file = parcel->file;
	struct buf path = BUF_INIT;
	struct error err;

	if (spool_copy(&request, &path, &err) < 0) {
		complain(parcel, "write-failed", err.message);
		parcel->plain = false;
	} else {
		file->member = text_or(file->member, file->label);
		file->path = arena_strdup(&parcel->contents.memory, path.data);
	}
	buf_release(&path);
}

static void keep_plain(struct parcel *parcel, int fd, const char *head,
		       const struct inputs_options *options)
{
	struct file_record *file = parcel->file;
	bool claims_archive = names_is_archive(file->path) || names_is_archive(parcel->name);
	char first = *text_skip_space(text_or(text_after(head, UTF8_BOM), head));

	/* XML or JSON may be a report under an odd name, or a server's error page: its reader
	 * knows. */
	if (claims_archive && first != '<' && first != '{') {
		complain(parcel, "damaged-archive",
			 file->bytes.value ? "it is named as an archive but is none"
					   : "the archive is empty");
		return;
	}
	if (options->unpack_all)
		file->named = claims_archive;
	if (file->origin.artifact) {
		file->member = path_base(file->path);
		if (!glob_selects_path(options->include, options->exclude, file->member))
			return;
	}
	parcel->plain = true;
	if (options->unpack_all && !utf8_is_valid(file->path))
		copy_under_good_name(parcel, fd, options);
}

void parcel_open(struct parcel *parcel, const struct inputs_options *options)
{
	struct file_record *file = parcel->file;
	char head[PACKING_HEAD_BYTES + 1] = "";
	struct stat status;
	ssize_t got = -1;
	int fd;

	if (!file->named && !options->unpack_all) {
		parcel->plain = true;
		return;
	}
	if (!file->path) {
		complain(parcel, "unreadable-input", "the artifact was listed but not downloaded");
		return;
	}
	fd = open(file->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	if (fd >= 0 && fstat(fd, &status) == 0) {
		file->bytes = known_int(status.st_size);
		got = pread(fd, head, PACKING_HEAD_BYTES, 0);
	}
	if (got < 0)
		complain(parcel, "unreadable-input", strerror(errno));
	else if (packing_of(head, (size_t)got))
		unpack(parcel, fd, options);
	else
		keep_plain(parcel, fd, head, options);
	if (fd >= 0)
		close(fd);
}

static void deliver_members(const struct parcel *parcel, const struct inputs_sink *sink)
{
	const struct unpacked *contents = &parcel->contents;
	struct ranked_name *order = xcalloc(contents->files.count, sizeof(*order));

	for (size_t i = 0; i < contents->files.count; i++)
		order[i] =
			(struct ranked_name){ .name = contents->files.items[i].member, .index = i };
	attempts_rank(order, contents->files.count);
	for (size_t i = 0; i < contents->files.count; i++) {
		const struct unpacked_file *member = &contents->files.items[order[i].index];
		struct file_record file = *parcel->file;

		file.path = member->path;
		file.member = member->member;
		file.bytes = known_int(member->bytes);
		if (!file.origin.attempt) {
			file.origin.attempt = order[i].attempt;
			file.origin.superseded |= order[i].superseded;
		}
		if (contents->only_gzipped && !file.origin.artifact)
			file.member = file.label;
		sink->take(&file, sink->context);
	}
	free(order);
}

void parcel_deliver(struct parcel *parcel, struct stage *stage, const struct inputs_sink *sink)
{
	struct file_record *file = parcel->file;

	/* A loose archive stands for an artifact; a gzipped file and a pipe have no name to give.
	 */
	if (!parcel->plain && !parcel->contents.only_gzipped && !file->origin.artifact &&
	    !file->member)
		file->origin.artifact = path_base(file->path);
	if (text_equals(file->label, file->path) && parcel->plain)
		file->label = NULL;
	if (parcel->contents.problems.count && sink->settle)
		sink->settle(sink->context);
	for (size_t i = 0; i < parcel->contents.problems.count; i++) {
		struct problem_record *problem = &parcel->contents.problems.items[i];

		problem->path = file->path;
		problem->origin = file->origin;
		stage_problem(stage, problem);
	}
	if (parcel->plain)
		sink->take(file, sink->context);
	else
		deliver_members(parcel, sink);
	if (!sink->settle && file->origin.artifact)
		stage_flush(stage);
	unpacked_release(&parcel->contents);
	free(parcel);
}
