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

struct input_file {
	struct file_record *file;
	const char *name; /* For messages. */
	bool plain;	  /* The file itself is handed over. */
	struct unpacked contents;
};

struct input_file *input_file_new(const struct file_record *file)
{
	struct input_file *input = xcalloc(1, sizeof(*input));

	file = input->file = record_copy(&file_type, file, &input->contents.memory);
	input->name = text_or(file->origin.artifact, text_or(file->member, file->path));
	return input;
}

static void complain(struct input_file *input, const char *kind, const char *cause)
{
	char *message = xasprintf("%s: %s", input->name, cause);

	*VECTOR_PUSH(input->contents.problems) = (struct problem_record){
		.level = LEVEL_ERROR,
		.kind = kind,
		.message = arena_strdup(&input->contents.memory, message),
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

static void unpack(struct input_file *input, int fd, const struct inputs_options *options)
{
	struct unpack_request request = {
		fd, input->name, NULL, options->include, options->exclude, options->limits
	};
	const char *base = path_base(input->name);
	struct buf into = BUF_INIT;
	struct error err;
	char *dir = env_make_work_dir(options->dir, &err);

	if (!dir) {
		complain(input, "write-failed", err.message);
		return;
	}
	buf_printf(&into, "%s/", dir);
	path_add_safe_name(&into, base, strlen(base));
	buf_printf(&into, ".%012" PRIx64, fingerprint(input->file, fd) >> 16);
	request.into = into.data;
	unpack_archive(&request, &input->contents);
	input->file->named &= input->contents.only_gzipped && !options->unpack_all;
	buf_release(&into);
	free(dir);
}

/* A record cannot hold a path that is not UTF-8, so the next tool is given a copy. */
static void copy_under_good_name(struct input_file *input, int fd,
				 const struct inputs_options *options)
{
	struct spool_request request = {
		{ .fd = fd }, options->limits.max_bytes, options->dir, true
	};
	struct file_record *file = input->file;
	struct buf path = BUF_INIT;
	struct error err;

	if (spool_copy(&request, &path, &err) < 0) {
		complain(input, "write-failed", err.message);
		input->plain = false;
	} else {
		file->member = text_or(file->member, file->label);
		file->path = arena_strdup(&input->contents.memory, path.data);
	}
	buf_release(&path);
}

static void keep_plain(struct input_file *input, int fd, const char *head,
		       const struct inputs_options *options)
{
	struct file_record *file = input->file;
	bool claims_archive =
		artifact_name_is_archive(file->path) || artifact_name_is_archive(input->name);
	char first = *text_skip_space(text_or(text_after(head, UTF8_BOM), head));

	/* XML or JSON may be a report under an odd name, or a server's error page: its reader
	 * knows. */
	if (claims_archive && first != '<' && first != '{') {
		complain(input, "damaged-archive",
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
	input->plain = true;
	if (options->unpack_all && !utf8_is_valid(file->path))
		copy_under_good_name(input, fd, options);
}

void input_file_open(struct input_file *input, const struct inputs_options *options)
{
	struct file_record *file = input->file;
	char head[PACKING_HEAD_BYTES + 1] = "";
	struct stat status;
	ssize_t got = -1;
	int fd;

	if (!file->named && !options->unpack_all) {
		input->plain = true;
		return;
	}
	if (!file->path) {
		complain(input, "unreadable-input", "the artifact was listed but not downloaded");
		return;
	}
	fd = open(file->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	if (fd >= 0 && fstat(fd, &status) == 0) {
		file->bytes = known_int(status.st_size);
		got = pread(fd, head, PACKING_HEAD_BYTES, 0);
	}
	if (got < 0)
		complain(input, "unreadable-input", strerror(errno));
	else if (packing_of(head, (size_t)got))
		unpack(input, fd, options);
	else
		keep_plain(input, fd, head, options);
	if (fd >= 0)
		close(fd);
}

static void deliver_members(const struct input_file *input, const struct inputs_sink *sink)
{
	const struct unpacked *contents = &input->contents;
	struct ranked_name *order = xcalloc(contents->files.count, sizeof(*order));

	for (size_t i = 0; i < contents->files.count; i++)
		order[i] =
			(struct ranked_name){ .name = contents->files.items[i].member, .index = i };
	attempts_rank(order, contents->files.count);
	for (size_t i = 0; i < contents->files.count; i++) {
		const struct unpacked_file *member = &contents->files.items[order[i].index];
		struct file_record file = *input->file;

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

void input_file_deliver(struct input_file *input, struct stage *stage,
			const struct inputs_sink *sink)
{
	struct file_record *file = input->file;

	/* A loose archive stands for an artifact; a gzipped file and a pipe have no name to give.
	 */
	if (!input->plain && !input->contents.only_gzipped && !file->origin.artifact &&
	    !file->member)
		file->origin.artifact = path_base(file->path);
	if (text_equals(file->label, file->path) && input->plain)
		file->label = NULL;
	if (input->contents.problems.count && sink->settle)
		sink->settle(sink->context);
	for (size_t i = 0; i < input->contents.problems.count; i++) {
		struct problem_record *problem = &input->contents.problems.items[i];

		problem->path = file->path;
		problem->origin = file->origin;
		stage_problem(stage, problem);
	}
	if (input->plain)
		sink->take(file, sink->context);
	else
		deliver_members(input, sink);
	if (!sink->settle && file->origin.artifact)
		stage_flush(stage);
	unpacked_release(&input->contents);
	free(input);
}
