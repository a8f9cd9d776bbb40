#include "unpack/archive.h"

#include <inttypes.h>
#include <unistd.h>

#include "base/env.h"
#include "base/fs.h"
#include "base/glob.h"
#include "base/outfile.h"
#include "base/path.h"
#include "shards/artifact_names.h"
#include "unpack/file_kind.h"
#include "unpack/member_paths.h"
#include "unpack/members.h"

#define PIECE_BYTES ((size_t)128 * 1024)

struct unpacking {
	const struct unpack_request *request;
	struct unpacked *result;
	struct member_paths layout;
	int64_t bytes, members;
	int64_t left_out; /* Links and devices. */
	size_t told[2]; /* Warnings and errors, so that the former crowd out none of the latter. */
	bool stopped;
	char *piece;
};

/* One archive, the outermost or one inside it. */
struct level {
	int fd;
	struct members *members;
	int64_t number; /* Of the member that is being read. */
	struct stored_zip *zip;
	const char *member; /* Its own name as a member; NULL for the outermost. */
	int64_t depth;
	bool damaged, only_compressed;
};

void unpacked_add_problem(struct unpacked *unpacked, enum problem_level level, const char *kind,
			  const char *name, const char *member, const char *cause)
{
	char *message =
		xasprintf("%s%s%.500s: %s", name, member ? "/" : "", text_or(member, ""), cause);

	*VECTOR_PUSH(unpacked->problems) = (struct problem_record){
		.level = level,
		.kind = kind,
		.message = arena_strdup(&unpacked->memory, message),
	};
	free(message);
}

/* member may be NULL. */
PRINTF_LIKE(5, 6)
static void complain(struct unpacking *work, enum problem_level level, const char *kind,
		     const char *member, const char *format, ...)
{
	struct buf cause = BUF_INIT;
	va_list args;

	if (work->told[level == LEVEL_ERROR]++ >= UNPACK_MAX_PROBLEMS && !work->stopped)
		return;
	va_start(args, format);
	buf_vprintf(&cause, format, args);
	va_end(args);
	unpacked_add_problem(work->result, level, kind, work->request->name, member,
			     buf_text(&cause));
	buf_release(&cause);
}

static int stop_at_limit(struct unpacking *work, int64_t limit, const char *unit)
{
	work->stopped = true;
	complain(work, LEVEL_ERROR, "archive-limit", NULL,
		 "it unpacks to more than %" PRId64
		 " %s%s; if that is right, raise unzip-reports --max-%ss",
		 limit, unit, text_plural(limit), unit);
	return -1;
}

static int stop_writing(struct unpacking *work, const struct error *err)
{
	work->stopped = true;
	complain(work, LEVEL_ERROR, "write-failed", NULL, "it cannot be unpacked: %s",
		 err->message);
	return -1;
}

static int check_room(struct unpacking *work, int64_t bytes)
{
	int64_t limit = work->request->limits.max_bytes;

	return bytes > limit - work->bytes ? stop_at_limit(work, limit, "byte") : 0;
}

static ssize_t read_piece(struct unpacking *work, struct level *level, const char *member)
{
	struct error err;
	ssize_t got = members_read(level->members, work->piece, PIECE_BYTES, &err);

	if (got < 0) {
		level->damaged = true;
		complain(work, LEVEL_ERROR, "damaged-archive", member,
			 "the member is damaged (%s); whole members are kept", err.message);
		return -1;
	}
	if (check_room(work, got) < 0)
		return -1;
	work->bytes += got;
	return got;
}

struct outfile *unpack_create(const struct unpack_request *request, const char *path,
			      struct error *err)
{
	struct outfile *file = NULL;
	char *dir = NULL;

	if ((fs_is_dir(request->into) || (dir = env_make_work_dir(request->dir, err))) &&
	    member_paths_make_folders(request->into, path, err) == 0)
		file = outfile_new_replacing(path, err);
	free(dir);
	return file;
}

/* In these three, the next got bytes of the member are in the piece. Those before are at start. */
static bool write_member(struct unpacking *work, struct level *level, struct unpacked_file *member,
			 const char *start, ssize_t got)
{
	struct error err;
	struct outfile *file = unpack_create(work->request, member->path, &err);
	bool whole;

	if (file && member->bytes)
		outfile_write(file, start, (size_t)member->bytes);
	for (; file && got > 0 && outfile_check(file, &err) == 0;
	     got = read_piece(work, level, member->member)) {
		outfile_write(file, work->piece, (size_t)got);
		member->bytes += got;
	}
	whole = got >= 0 && file && outfile_commit(file, &err) == 0;
	if (got >= 0 && !whole)
		stop_writing(work, &err);
	outfile_free(file);
	return whole;
}

/* A member that stays in its zip is still read to its end, for its size and its checksum. */
static bool leave_member(struct unpacking *work, struct level *level, struct unpacked_file *member,
			 ssize_t got)
{
	for (; got > 0; got = read_piece(work, level, member->member))
		member->bytes += got;
	member->stored = (struct stored_member){ .store = work->result->store,
						 .zip = level->zip,
						 .number = level->number };
	return !got;
}

/* A built package may hold any fixture. */
static enum false_archive judge_name(const struct unpacking *work, const char *name, ssize_t got)
{
	enum false_archive kind = false_archive_of(name, work->piece, (size_t)got);

	return kind && !file_kind_is_in_package(work->request->name, name) ? kind
									   : FALSE_ARCHIVE_NO;
}

static void warn_of_empty(struct unpacking *work, const char *member)
{
	if (work->request->warns_of_empty && !file_kind_is_in_package(work->request->name, member))
		complain(work, LEVEL_WARNING, "empty-artifact", member,
			 "it holds no file; check the path that was uploaded");
}

static void keep_member(struct unpacking *work, struct level *level, const char *name, ssize_t got)
{
	struct unpacked *result = work->result;
	struct member_store *store = result->store;
	struct unpacked_file member = { .member = arena_strdup(&result->memory, name),
					.false_archive = judge_name(work, name, got) };
	struct buf path = BUF_INIT;
	size_t room = 0, len = 0;
	char *start = store ? member_store_room(store, &room) : NULL;
	bool whole = true;

	member_paths_place(&work->layout, name, &path);
	member.path = arena_strdup(&result->memory, path.data);
	for (; start && got > 0 && (size_t)got <= room - len; got = read_piece(work, level, name)) {
		memcpy(start + len, work->piece, (size_t)got);
		len += (size_t)got;
	}
	member.bytes = (int64_t)len;
	if (store && got > 0 && !level->zip && !members_skip_by_reading(level->members))
		level->zip = member_store_add_zip(store, level->fd);
	if (got < 0)
		whole = false;
	else if (store && !got)
		member.stored = member_store_hold(store, len);
	else if (level->zip)
		whole = leave_member(work, level, &member, got);
	else
		whole = write_member(work, level, &member, start, got);
	if (whole)
		*VECTOR_PUSH(result->files) = member;
	buf_release(&path);
}

static void unpack_level(struct unpacking *work, int fd, const char *own_name, int64_t depth);

static void unpack_inner(struct unpacking *work, struct level *level, const char *member,
			 ssize_t got)
{
	int64_t max_depth = work->request->limits.max_depth;
	struct error err;
	int fd;

	if (level->depth >= max_depth) {
		complain(work, LEVEL_ERROR, "archive-limit", member,
			 "archives nest more than %" PRId64
			 " deep; if that is right, raise unzip-reports --max-depth",
			 max_depth);
		return;
	}
	fd = fs_open_scratch(&err);
	if (fd < 0) {
		stop_writing(work, &err);
		return;
	}
	while (got > 0 && fs_write_all(fd, work->piece, (size_t)got) == 0)
		got = read_piece(work, level, member);
	if (got > 0) {
		error_format_errno(&err, "a temporary file");
		stop_writing(work, &err);
	} else if (!got) {
		unpack_level(work, fd, member, level->depth + 1);
	}
	close(fd);
}

/* A compressed file is named as its wrapper, less ".gz" or the like. */
static void name_member(struct buf *name, const struct unpacking *work, const struct level *level,
			const struct member *member)
{
	struct buf normal = BUF_INIT;

	if (!member->name) {
		buf_set(name, text_or(level->member, path_base(work->request->name)));
		buf_truncate(name, name->len - artifact_name_compression_len(name->data));
		return;
	}
	path_normalize(&normal, member->name);
	buf_clear(name);
	if (level->member)
		buf_printf(name, "%s/", level->member);
	buf_puts(name, text_or(buf_text(&normal) + strspn(buf_text(&normal), "/"), "unnamed"));
	text_shorten(name, UNPACK_MAX_NAME_BYTES);
	buf_release(&normal);
}

static void take_empty_tar(struct unpacking *work, const struct level *level, const char *name)
{
	/* One that was only compressed is the level itself, which is then found to be empty. */
	if (level->only_compressed)
		work->result->only_compressed &= level->depth > 1;
	else
		warn_of_empty(work, name);
}

/* Grows with whatever an archive turns out to hold. */
static size_t count_findings(const struct unpacking *work)
{
	return work->result->files.count + work->result->problems.count + (size_t)work->left_out;
}

static void take_member(struct unpacking *work, struct level *level, const char *name,
			int64_t declared_bytes)
{
	const struct unpack_request *request = work->request;
	bool wanted = glob_selects_path((struct texts){ 0 }, request->exclude, name);
	ssize_t got = 0;

	if (wanted &&
	    (check_room(work, declared_bytes) < 0 || (got = read_piece(work, level, name)) < 0))
		return;
	if (wanted && false_archive_is_empty_tar(name, work->piece, (size_t)got))
		take_empty_tar(work, level, name);
	else if (wanted && packing_of(work->piece, (size_t)got))
		unpack_inner(work, level, name, got);
	else if (wanted && (glob_selects_path(request->include, request->exclude, name) ||
			    judge_name(work, name, got)))
		keep_member(work, level, name, got);
	else if (members_skip_by_reading(level->members) && check_room(work, declared_bytes) == 0)
		work->bytes += MAX(declared_bytes - got, 0);
	else
		work->bytes -= got;
}

static void unpack_level(struct unpacking *work, int fd, const char *own_name, int64_t depth)
{
	int64_t max_members = work->request->limits.max_members;
	ssize_t got = pread(fd, work->piece, PACKING_HEAD_BYTES, 0);
	struct level level = { .fd = fd, .number = -1, .member = own_name, .depth = depth };
	struct buf name = BUF_INIT;
	size_t findings = count_findings(work);
	struct member member;
	struct error err;
	int rc = 0;

	level.members = members_open(fd, packing_of(work->piece, (size_t)MAX(got, 0)));
	while (!work->stopped && (rc = members_next(level.members, &member, &err)) > 0) {
		if (++work->members > max_members) {
			stop_at_limit(work, max_members, "member");
			break;
		}
		level.number++;
		work->left_out += member.kind == MEMBER_OTHER;
		if (member.kind != MEMBER_FILE)
			continue;
		level.only_compressed = !member.name;
		if (depth == 1)
			work->result->only_compressed = !member.name;
		name_member(&name, work, &level, &member);
		take_member(work, &level, name.data, member.declared_bytes);
	}
	if (rc < 0 && !level.damaged)
		complain(work, LEVEL_ERROR, "damaged-archive", own_name,
			 "the archive is damaged (%s); its whole members are kept", err.message);
	if (count_findings(work) == findings)
		warn_of_empty(work, own_name);
	members_free(level.members);
	buf_release(&name);
}

void unpack_archive(const struct unpack_request *request, struct unpacked *result)
{
	struct unpacking work = {
		.request = request,
		.result = result,
		.layout.root = request->into,
		.piece = xmalloc(PIECE_BYTES),
	};

	result->store = request->to_store ? member_store_new() : NULL;
	unpack_level(&work, request->fd, NULL, 1);
	if (work.left_out)
		complain(&work, LEVEL_WARNING, "skipped-member", NULL,
			 "%" PRId64 " member%s left out, as links and devices are never unpacked",
			 work.left_out, work.left_out == 1 ? " is" : "s are");
	member_paths_release(&work.layout);
	free(work.piece);
}

void unpacked_release(struct unpacked *result)
{
	member_store_free(result->store);
	free(result->files.items);
	free(result->problems.items);
	arena_release(&result->memory);
	*result = (struct unpacked){ 0 };
}
