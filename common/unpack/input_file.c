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
/* Each step back in a zip reads its directory again. */
#define MAX_STEPS_BACK 64

struct input_file {
	struct file_record *file;
	const char *name; /* For messages. */
	bool plain;	  /* The file itself is handed over. */
	struct input_tally *tally;
	struct input_archive archive;
	struct unpacked contents;
	struct ranked_name *order; /* Of its files. */
};

struct input_file *input_file_new(const struct file_record *file, struct input_tally *tally)
{
	struct input_file *input = xcalloc(1, sizeof(*input));

	file = input->file = record_copy(&file_type, file, &input->contents.memory);
	input->name = text_or(file->origin.artifact, text_or(file->member, file->path));
	input->tally = tally;
	return input;
}

static void complain(struct input_file *input, const char *kind, const char *cause)
{
	unpacked_add_problem(&input->contents, LEVEL_ERROR, kind, input->name, NULL, cause);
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

static struct input member_input(const struct input_file *input, const struct unpacked_file *member,
				 const struct file_record *file)
{
	return (struct input){ .file = file,
			       .archive = member->stored.store ? &input->archive : NULL,
			       .stored = member->stored };
}

static void find_test_folders(const struct unpacked *contents, struct table *folders)
{
	for (size_t i = 0; i < contents->files.count; i++) {
		const char *path = contents->files.items[i].path;

		if (artifact_name_is_test_sign(path))
			table_add(folders, path, (size_t)(path_base(path) - path), NULL);
	}
}

/* They are left out, as they are in a folder. What a test saved may be anything. */
static void refuse_false_archives(struct input_file *input, const struct table *test_folders)
{
	struct unpacked *contents = &input->contents;
	size_t kept = 0, refused = 0;

	for (size_t i = 0; i < contents->files.count; i++) {
		struct unpacked_file file = contents->files.items[i];
		const char *damage;

		if (file.false_archive && path_is_under_any(file.path, test_folders))
			file.false_archive = FALSE_ARCHIVE_NO;
		damage = false_archive_damage(file.false_archive);
		if (!damage)
			contents->files.items[kept++] = file;
		else if (refused++ < UNPACK_MAX_PROBLEMS)
			unpacked_add_problem(contents, LEVEL_ERROR, "damaged-archive", input->name,
					     contents->only_compressed ? NULL : file.member,
					     damage);
	}
	contents->files.count = kept;
}

/* A test's folder is read by name, and its files are given to the user as attachments. */
static void save_what_is_needed(struct input_file *input, const struct table *test_folders)
{
	struct unpacked_file *files = input->contents.files.items;
	size_t count = input->contents.files.count, steps_back = 0;
	struct error err;

	for (size_t i = 0; i < count; i++)
		steps_back += i && input->order[i].index < input->order[i - 1].index &&
			      files[input->order[i].index].stored.zip;
	for (size_t i = 0; i < count; i++) {
		const struct file_record file = { .path = files[i].path };
		struct input member = member_input(input, &files[i], &file);

		if (!path_is_under_any(file.path, test_folders) &&
		    !(steps_back > MAX_STEPS_BACK && member.stored.zip))
			continue;
		if (input_save(&member, &err) < 0) {
			complain(input, "write-failed", err.message);
			break;
		}
		files[i].stored.store = NULL;
	}
}

static void rank_members(struct input_file *input)
{
	const struct unpacked *contents = &input->contents;

	input->order = xcalloc(contents->files.count, sizeof(*input->order));
	for (size_t i = 0; i < contents->files.count; i++)
		input->order[i] =
			(struct ranked_name){ .name = contents->files.items[i].member, .index = i };
	attempts_rank(input->order, contents->files.count);
}

static void unpack(struct input_file *input, int fd, const struct inputs_options *options)
{
	const char *base = path_base(input->name);
	char *dir = env_work_dir(options->dir);
	struct table test_folders = { 0 };
	struct buf into = BUF_INIT;

	buf_printf(&into, "%s/", dir);
	path_add_safe_name(&into, base, strlen(base));
	buf_printf(&into, ".%012" PRIx64, fingerprint(input->file, fd) >> 16);
	input->archive.path = input->file->path;
	input->archive.request = (struct unpack_request){
		.fd = fd,
		.name = input->name,
		.dir = options->dir,
		.into = arena_strdup(&input->contents.memory, into.data),
		.to_store = options->reader != NULL,
		.warns_of_empty = !options->include.count && !options->exclude.count &&
				  (!options->reader || options->reader->reads == FILE_REPORT),
		.include = options->include,
		.exclude = options->exclude,
		.limits = options->limits,
	};
	unpack_archive(&input->archive.request, &input->contents);
	input->file->named &= input->contents.only_compressed;
	find_test_folders(&input->contents, &test_folders);
	refuse_false_archives(input, &test_folders);
	rank_members(input);
	if (options->reader)
		save_what_is_needed(input, &test_folders);
	table_release(&test_folders);
	buf_release(&into);
	free(dir);
}

/* A source inflates one gzipped file by itself, so in a folder it can be read where it lies. */
static bool can_be_read_in_place(const struct file_record *file, enum packing packing)
{
	char head[PACKING_HEAD_BYTES];
	struct gunzip *bytes;
	struct error err;
	ssize_t got;

	if (packing != PACKING_GZIP || file->named || file->origin.artifact ||
	    artifact_name_is_archive(file->path) || !(bytes = gunzip_open(file->path, &err)))
		return false;
	got = gunzip_read(bytes, head, sizeof(head), &err);
	gunzip_free(bytes);
	return !packing_of(head, (size_t)MAX(got, 0));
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

static void keep_plain(struct input_file *input, int fd, const char *head, size_t len,
		       const struct inputs_options *options)
{
	struct file_record *file = input->file;
	enum false_archive kind = false_archive_of(
		artifact_name_is_archive(file->path) ? file->path : input->name, head, len);

	if (false_archive_damage(kind)) {
		complain(input, "damaged-archive", false_archive_damage(kind));
		return;
	}
	file->named |= kind == FALSE_ARCHIVE_FOR_READER;
	if (file->origin.artifact) {
		file->member = path_base(file->path);
		if (!glob_selects_path(options->include, options->exclude, file->member))
			return;
	}
	input->plain = true;
	if (!options->reader && !utf8_is_valid(file->path))
		copy_under_good_name(input, fd, options);
}

static bool may_be_empty_tar(const struct input_file *input, const char *head, ssize_t len)
{
	return len == PACKING_HEAD_BYTES && !*head && artifact_name_is_archive(input->name) &&
	       !file_kind_is_apple_metadata(input->name);
}

void input_file_open(struct input_file *input, const struct inputs_options *options)
{
	struct file_record *file = input->file;
	char head[PACKING_HEAD_BYTES] = "";
	struct stat status;
	ssize_t got = -1;
	enum packing packing;
	int fd;

	if (!file->path) {
		complain(input, "unreadable-input", "the artifact was listed but not downloaded");
		return;
	}
	fd = open(file->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	if (fd >= 0 && fstat(fd, &status) == 0) {
		file->bytes = known_int(status.st_size);
		got = pread(fd, head, PACKING_HEAD_BYTES, 0);
	}
	packing = packing_of(head, (size_t)MAX(got, 0));
	if (got < 0)
		complain(input, "unreadable-input", strerror(errno));
	else if (packing && options->reader && can_be_read_in_place(file, packing))
		input->plain = glob_selects_path(options->include, options->exclude, file->path);
	else if (packing || may_be_empty_tar(input, head, got))
		unpack(input, fd, options);
	else
		keep_plain(input, fd, head, (size_t)got, options);
	if (fd >= 0)
		close(fd);
}

enum stage_use input_hand_over(struct input *input, bool mixed, const struct input_courier *courier)
{
	enum stage_use use;

	if (courier->options->reader) {
		struct file_reader reader = *courier->options->reader;

		reader.mixed = mixed;
		input->kind = file_kind_of_source(input_open(input, &input->sniffed.cause),
						  input->file, &reader, &input->sniffed);
		if (table_has(&courier->told, input->file->path))
			input->sniffed.trouble = NULL;
	}
	use = courier->sink->take(input, courier->sink->context);
	source_free(input->sniffed.source);
	return use;
}

static void deliver(struct input *input, struct input_tally *tally,
		    const struct input_courier *courier)
{
	bool mixed = courier->options->mixed || courier->options->after_merge ||
		     input->file->origin.artifact;
	enum stage_use use = input_hand_over(input, mixed, courier);

	if (tally) {
		tally->coverage |= input->kind == FILE_COVERAGE || input->sniffed.has_coverage;
		tally->accounted |= input->kind || use == STAGE_CONSUME;
	}
}

static void deliver_members(const struct input_file *input, const struct input_courier *courier)
{
	const struct unpacked *contents = &input->contents;
	const struct ranked_name *order = input->order;

	for (size_t i = 0; i < contents->files.count; i++) {
		const struct unpacked_file *member = &contents->files.items[order[i].index];
		struct file_record file = *input->file;
		struct input each = member_input(input, member, &file);

		file.path = member->path;
		file.member = member->member;
		file.bytes = known_int(member->bytes);
		file.named |= member->false_archive == FALSE_ARCHIVE_FOR_READER;
		if (!file.origin.attempt) {
			file.origin.attempt = order[i].attempt;
			file.origin.superseded |= order[i].superseded;
		}
		if (contents->only_compressed && !file.origin.artifact)
			file.member = file.label;
		deliver(&each, input->tally, courier);
	}
}

void input_file_deliver(struct input_file *input, const struct input_courier *courier)
{
	const struct inputs_sink *sink = courier->sink;
	struct stage *stage = courier->stage;
	struct file_record *file = input->file;

	if (input->tally)
		input->tally->accounted |= input->contents.problems.count > 0;
	if (file->path && table_has(&courier->told, file->path))
		input->contents.problems.count = 0;
	/* A loose archive stands for an artifact; a compressed file and a pipe have no name.
	 */
	if (!input->plain && !input->contents.only_compressed && !file->origin.artifact &&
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
		deliver(&(struct input){ .file = file }, input->tally, courier);
	else
		deliver_members(input, courier);
	if (!sink->settle && file->origin.artifact)
		stage_flush(stage);
	unpacked_release(&input->contents);
	free(input->order);
	free(input);
}
