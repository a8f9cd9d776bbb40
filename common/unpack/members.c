#include "unpack/members.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <inttypes.h>
#include <locale.h>
#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>

#include "parse/encoding.h"
#include "parse/gunzip.h"
#include "unpack/zip_end.h"

#define BLOCK_BYTES ((size_t)64 * 1024)
#define TAR_MAGIC_AT 257
/* The padding after a tar's end is read for gzip's checksum, but not without end. */
#define MAX_PADDING_BLOCKS 256
#define JOINED "it is several files joined into one; give each by its name"

struct members {
	int fd;
	int64_t offset, file_bytes;
	char *packed;

	struct archive *archive;  /* NULL for a compressed file. */
	uint64_t declared, found; /* The members of a zip. */
	bool started;
	const char *damage; /* Known from the start, and told at the end. */
	struct buf name;

	/* All but a zip is read through these, as libarchive does not check gzip's checksum. */
	struct gunzip *bytes;
	struct archive *filter; /* Undoes any other compression. */
	struct error filter_failure;
	struct buf block;
	size_t block_given;
	int64_t block_at; /* Its place among the bytes. */
};

static bool has_magic(const char *head, size_t len, size_t at, const char *magic)
{
	return len >= at + strlen(magic) && !memcmp(head + at, magic, strlen(magic));
}

enum packing packing_of(const char *head, size_t len)
{
	if (has_magic(head, len, 0, "PK\3\4") || has_magic(head, len, 0, "PK\5\6") ||
	    has_magic(head, len, 0, "PK\7\10"))
		return PACKING_ZIP;
	if (has_magic(head, len, 0, GZIP_MAGIC))
		return PACKING_GZIP;
	if (has_magic(head, len, 0,
		      "\xFD"
		      "7zXZ"))
		return PACKING_XZ;
	/* pzstd starts with a frame that is to be skipped. */
	if (has_magic(head, len, 0, "\x28\xB5\x2F\xFD") || has_magic(head, len, 0, "P*M\x18"))
		return PACKING_ZSTD;
	if (has_magic(head, len, 0, "BZh") &&
	    (has_magic(head, len, 4, "1AY&SY") || has_magic(head, len, 4, "\x17rE8P")))
		return PACKING_BZIP2;
	/* Text that happens to have the word there has no NUL to end a name. */
	if (has_magic(head, len, TAR_MAGIC_AT, "ustar") && memchr(head, '\0', TAR_MAGIC_AT))
		return PACKING_TAR;
	return PACKING_NONE;
}

/* libarchive converts names to the thread's locale, and loses those that do not fit. */
static locale_t utf8_locale;

static void load_utf8_locale(void)
{
	utf8_locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
}

static struct archive *new_archive(int (*support)(struct archive *))
{
	struct archive *archive = archive_read_new();

	if (!archive)
		out_of_memory();
	support(archive);
	return archive;
}

static ssize_t read_file(void *context, char *data, size_t size, struct error *err)
{
	struct members *members = context;
	ssize_t got = pread(members->fd, data, size, members->offset);

	members->offset += MAX(got, 0);
	return got < 0 ? error_set(err, "%s", strerror(errno)) : got;
}

static la_ssize_t feed_file(struct archive *archive, void *context, const void **data)
{
	struct members *members = context;
	struct error err;
	ssize_t got = read_file(members, members->packed, BLOCK_BYTES, &err);

	if (got < 0)
		archive_set_error(archive, EIO, "%s", err.message);
	*data = members->packed;
	return got;
}

static la_int64_t seek_file(struct archive *archive, void *context, la_int64_t offset, int whence)
{
	struct members *members = context;
	int64_t from = whence == SEEK_END ? members->file_bytes : members->offset;

	(void)archive;
	if (whence == SEEK_SET)
		from = 0;
	if (offset < -from || offset > INT64_MAX - from)
		return ARCHIVE_FATAL;
	return members->offset = from + offset;
}

static bool open_file(struct members *members, struct archive *archive)
{
	members->offset = 0;
	return archive_read_open(archive, members, NULL, feed_file, NULL) == ARCHIVE_OK;
}

static void open_zip(struct members *members)
{
	struct zip_end end = zip_end_read(members->fd, members->file_bytes);

	/* libarchive does not know a zip with no member. */
	members->started = end.is_empty && !end.is_joined;
	if (members->started)
		return;
	if (!end.is_joined) {
		members->declared = end.members;
		members->archive = new_archive(archive_read_support_format_zip_seekable);
		archive_read_set_seek_callback(members->archive, seek_file);
		if (open_file(members, members->archive))
			return;
	}
	/*
	 * With no directory of its own at its end, a zip can still be read from the front. In one
	 * that is cut off, the last directory may be that of a zip that it stores.
	 */
	members->damage = end.is_joined ? "it is cut off, or " JOINED
					: "it is cut off, or its directory is damaged";
	archive_read_free(members->archive);
	members->archive = new_archive(archive_read_support_format_zip_streamable);
	if (!open_file(members, members->archive)) {
		archive_read_free(members->archive);
		members->archive = NULL;
		members->started = true;
	}
}

/* Gives the bytes of block that are not yet given, reading more if there are none. */
static ssize_t fill_block(struct members *members, struct error *err)
{
	struct buf *block = &members->block;
	ssize_t got;

	if (members->block_given < block->len)
		return (ssize_t)(block->len - members->block_given);
	members->block_at += (int64_t)block->len;
	buf_clear(block);
	members->block_given = 0;
	got = gunzip_read(members->bytes, buf_reserve(block, BLOCK_BYTES), BLOCK_BYTES, err);
	buf_advance(block, (size_t)MAX(got, 0));
	return got;
}

static la_ssize_t feed_tar(struct archive *archive, void *context, const void **data)
{
	struct members *members = context;
	struct error err;
	ssize_t got = fill_block(members, &err);

	if (got < 0)
		archive_set_error(archive, EIO, "%s", err.message);
	*data = members->block.data;
	members->block_given = members->block.len;
	return got;
}

static int archive_failure(struct archive *archive, struct error *err)
{
	const char *cause = text_or(archive_error_string(archive), "it is cut off");

	return error_set(err, "%.*s", (int)strcspn(cause, "\n"), cause);
}

static ssize_t read_filtered(void *context, char *data, size_t size, struct error *err)
{
	struct members *members = context;
	struct error *failure = &members->filter_failure;
	ssize_t got = 0;

	if (!*failure->message && archive_format(members->filter) != ARCHIVE_FORMAT_EMPTY &&
	    (got = archive_read_data(members->filter, data, size)) < 0)
		archive_failure(members->filter, failure);
	return *failure->message ? error_set(err, "%s", failure->message) : got;
}

static void open_filter(struct members *members, enum packing packing)
{
	static int (*const supports[])(struct archive *) = {
		[PACKING_XZ] = archive_read_support_filter_xz,
		[PACKING_ZSTD] = archive_read_support_filter_zstd,
		[PACKING_BZIP2] = archive_read_support_filter_bzip2,
	};
	struct archive_entry *entry;

	members->filter = new_archive(archive_read_support_format_raw);
	archive_read_support_format_empty(members->filter);
	/* Short of ARCHIVE_OK, libarchive would run a program from the PATH. */
	if (supports[packing](members->filter) != ARCHIVE_OK)
		error_format(&members->filter_failure,
			     "libarchive was built without its compression");
	else if (!open_file(members, members->filter) ||
		 archive_read_next_header(members->filter, &entry) < ARCHIVE_OK)
		archive_failure(members->filter, &members->filter_failure);
	else if (archive_filter_code(members->filter, 0) == ARCHIVE_FILTER_NONE)
		error_format(&members->filter_failure, "its header is cut off or damaged");
}

static void open_tar_or_compressed(struct members *members, enum packing packing)
{
	struct error told_later;

	if (packing > PACKING_GZIP)
		open_filter(members, packing);
	members->bytes = gunzip_from_reader(
		(struct byte_reader){ members->filter ? read_filtered : read_file, NULL, members });
	fill_block(members, &told_later);
	if (packing_of(members->block.data, members->block.len) != PACKING_TAR)
		return;
	members->archive = new_archive(archive_read_support_format_tar);
	if (archive_read_open(members->archive, members, NULL, feed_tar, NULL) != ARCHIVE_OK) {
		archive_read_free(members->archive);
		members->archive = NULL;
		members->damage = "its first header is cut off or damaged";
		members->started = true;
	}
}

struct members *members_open(int fd, enum packing packing)
{
	static pthread_once_t loaded = PTHREAD_ONCE_INIT;
	struct members *members = xcalloc(1, sizeof(*members));
	struct stat status;

	pthread_once(&loaded, load_utf8_locale);
	members->fd = fd;
	members->file_bytes = fstat(fd, &status) == 0 ? status.st_size : 0;
	members->packed = xmalloc(BLOCK_BYTES);
	if (packing == PACKING_ZIP)
		open_zip(members);
	else
		open_tar_or_compressed(members, packing);
	return members;
}

void members_free(struct members *members)
{
	if (!members)
		return;
	archive_read_free(members->archive);
	archive_read_free(members->filter);
	free(members->packed);
	gunzip_free(members->bytes);
	buf_release(&members->block);
	buf_release(&members->name);
	free(members);
}

bool members_skip_by_reading(const struct members *members)
{
	return members->bytes != NULL;
}

/* A tar ends at its first empty header, so one that follows it would be lost. */
static int check_padding(struct members *members, struct error *err)
{
	const struct buf *block = &members->block;
	int64_t used = archive_filter_bytes(members->archive, 0) - members->block_at;

	members->block_given = MIN((size_t)MAX(used, 0), block->len);
	for (int i = 0; i < MAX_PADDING_BLOCKS; i++) {
		ssize_t got = fill_block(members, err);
		size_t at = members->block_given;

		if (got <= 0)
			return (int)got;
		while (at < block->len && !block->data[at])
			at++;
		if (packing_of(block->data + at, block->len - at))
			return error_set(err, JOINED);
		members->block_given = block->len;
	}
	return 0;
}

static int check_end(struct members *members, struct error *err)
{
	if (members->damage)
		return error_set(err, "%s", members->damage);
	if (members->found < members->declared)
		return error_set(err,
				 "it declares %" PRIu64 " members, and %" PRIu64 " can be found",
				 members->declared, members->found);
	if (!members->archive || !members->bytes)
		return 0;
	if (archive_filter_bytes(members->archive, 0) ==
	    archive_read_header_position(members->archive))
		return error_set(err, "it is cut off between two members");
	return check_padding(members, err);
}

static void describe(struct members *members, struct archive_entry *entry, struct member *member)
{
	const char *name = text_or(archive_entry_pathname(entry), "unnamed");
	mode_t type = archive_entry_filetype(entry);
	struct encoding decoder = { 0 };

	buf_clear(&members->name);
	encoding_add(&decoder, &members->name, name, strlen(name), true);
	member->name = buf_text(&members->name);
	member->declared_bytes = MAX(archive_entry_size(entry), 0);
	if (type == AE_IFDIR || text_ends_with(name, "\\"))
		member->kind = MEMBER_FOLDER;
	else if (type != AE_IFREG || archive_entry_hardlink(entry))
		member->kind = MEMBER_OTHER;
}

int members_next(struct members *members, struct member *member, struct error *err)
{
	bool first = !members->started;
	struct archive_entry *entry;
	locale_t outer_locale;
	int rc;

	members->started = true;
	*member = (struct member){ .kind = MEMBER_FILE };
	if (!members->archive)
		return first ? 1 : check_end(members, err);
	outer_locale = uselocale(utf8_locale);
	rc = archive_read_next_header(members->archive, &entry);
	if (rc == ARCHIVE_OK || rc == ARCHIVE_WARN)
		describe(members, entry, member);
	uselocale(outer_locale);
	if (rc == ARCHIVE_EOF)
		return check_end(members, err);
	if (rc != ARCHIVE_OK && rc != ARCHIVE_WARN)
		return archive_failure(members->archive, err);
	members->found++;
	return 1;
}

ssize_t members_read(struct members *members, char *data, size_t size, struct error *err)
{
	ssize_t got;

	if (members->archive) {
		got = archive_read_data(members->archive, data, size);
		return got < 0 ? archive_failure(members->archive, err) : got;
	}
	got = fill_block(members, err);
	if (got <= 0)
		return got;
	size = MIN(size, (size_t)got);
	memcpy(data, members->block.data + members->block_given, size);
	members->block_given += size;
	return (ssize_t)size;
}
