#include "parse/gunzip.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>
#include <zlib.h>

#include "base/fs.h"
#include "base/text.h"

#define ZLIB_OR_GZIP (MAX_WBITS + 32)
#define PACKED_BYTES ((size_t)64 * 1024)

struct gunzip {
	struct byte_reader reader; /* If it has no read(), fd or memory is read. */
	int fd;			   /* -1 for memory. */
	const char *memory;
	size_t memory_len, memory_used;

	bool started, gzipped, in_member;
	bool had_member;
	z_stream zlib;
	struct buf packed;
	int64_t inflated;
};

struct gunzip *gunzip_from_memory(const void *data, size_t len)
{
	struct gunzip *bytes = xcalloc(1, sizeof(*bytes));

	bytes->fd = -1;
	bytes->memory = data ? data : "";
	bytes->memory_len = len;
	return bytes;
}

static struct gunzip *start_inflating(struct gunzip *bytes)
{
	if (inflateInit2(&bytes->zlib, ZLIB_OR_GZIP) != Z_OK)
		out_of_memory();
	bytes->gzipped = bytes->in_member = true;
	return bytes;
}

struct gunzip *gunzip_from_deflated(const void *data, size_t len)
{
	return start_inflating(gunzip_from_memory(data, len));
}

struct gunzip *gunzip_from_reader(struct byte_reader reader)
{
	struct gunzip *bytes = gunzip_from_memory(NULL, 0);

	bytes->reader = reader;
	return bytes;
}

struct gunzip *gunzip_open(const char *path, struct error *err)
{
	int fd = text_equals(path, "-") ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
					: open(path, O_RDONLY | O_CLOEXEC);
	struct gunzip *bytes;

	if (fd < 0) {
		error_format(err, "%s", strerror(errno));
		return NULL;
	}
	bytes = gunzip_from_memory(NULL, 0);
	bytes->fd = fd;
	return bytes;
}

int64_t gunzip_inflated(const struct gunzip *bytes)
{
	return bytes->inflated;
}

void gunzip_free(struct gunzip *bytes)
{
	if (!bytes)
		return;
	if (bytes->gzipped)
		inflateEnd(&bytes->zlib);
	buf_release(&bytes->packed);
	if (bytes->fd >= 0)
		close(bytes->fd);
	if (bytes->reader.close)
		bytes->reader.close(bytes->reader.context);
	free(bytes);
}

static ssize_t read_stored(struct gunzip *bytes, char *data, size_t size, struct error *err)
{
	size_t len = 0;

	if (bytes->fd < 0 && !bytes->reader.read) {
		len = MIN(size, bytes->memory_len - bytes->memory_used);
		memcpy(data, bytes->memory + bytes->memory_used, len);
		bytes->memory_used += len;
		return (ssize_t)len;
	}
	while (len < size) {
		const struct byte_reader *reader = &bytes->reader;
		ssize_t got = reader->read
				      ? reader->read(reader->context, data + len, size - len, err)
				      : fs_read(bytes->fd, data + len, size - len);

		/* What came before a reader's failure is given first; the next call meets it again.
		 */
		if (got < 0 && reader->read)
			return len ? (ssize_t)len : -1;
		if (got < 0)
			return error_set(err, "%s", strerror(errno));
		if (!got)
			break;
		len += (size_t)got;
	}
	return (ssize_t)len;
}

/* Gives 1 while there may be more, 0 at the end, or -1. */
static int inflate_some(struct gunzip *bytes, struct error *err)
{
	z_stream *zlib = &bytes->zlib;
	int result;

	if (!zlib->avail_in) {
		ssize_t got;

		buf_clear(&bytes->packed);
		got = read_stored(bytes, buf_reserve(&bytes->packed, PACKED_BYTES), PACKED_BYTES,
				  err);
		if (got <= 0)
			return !got && bytes->in_member ? error_set(err, "the gzip data is cut off")
							: (int)got;
		zlib->next_in = (Bytef *)bytes->packed.data;
		zlib->avail_in = (uInt)got;
	}
	/* Some archivers pad their output to a whole block. */
	if (bytes->had_member && !bytes->in_member && !*zlib->next_in) {
		for (; zlib->avail_in && !*zlib->next_in; zlib->avail_in--)
			zlib->next_in++;
		return 1;
	}
	bytes->had_member = true;
	result = inflate(zlib, Z_NO_FLUSH);
	bytes->in_member = result != Z_STREAM_END;
	if (result == Z_STREAM_END)
		inflateReset(zlib);
	else if (result != Z_OK)
		return error_set(err, "the gzip data is damaged: %s",
				 text_or(zlib->msg, "no progress"));
	return 1;
}

static ssize_t read_inflated(struct gunzip *bytes, char *data, size_t size, struct error *err)
{
	uInt room = (uInt)MIN(size, UINT32_MAX);
	int rc = 1;

	bytes->zlib.next_out = (Bytef *)data;
	bytes->zlib.avail_out = room;
	while (rc > 0 && bytes->zlib.avail_out)
		rc = inflate_some(bytes, err);
	room -= bytes->zlib.avail_out;
	bytes->inflated += room;
	/* What came before the damage is given first; the next call meets it again. */
	return room ? (ssize_t)room : rc;
}

ssize_t gunzip_read(struct gunzip *bytes, char *data, size_t size, struct error *err)
{
	ssize_t got;

	if (bytes->gzipped)
		return read_inflated(bytes, data, size, err);
	got = read_stored(bytes, data, size, err);
	if (bytes->started)
		return got;
	bytes->started = true;
	if (got < (ssize_t)strlen(GZIP_MAGIC) || memcmp(data, GZIP_MAGIC, strlen(GZIP_MAGIC)) != 0)
		return got;
	start_inflating(bytes);
	buf_add(&bytes->packed, data, (size_t)got);
	bytes->zlib.next_in = (Bytef *)bytes->packed.data;
	bytes->zlib.avail_in = (uInt)got;
	return read_inflated(bytes, data, size, err);
}

int gunzip_save(struct gunzip *bytes, struct outfile *file, struct error *err)
{
	char *piece = xmalloc(PACKED_BYTES);
	ssize_t got;

	while ((got = gunzip_read(bytes, piece, PACKED_BYTES, err)) > 0)
		outfile_write(file, piece, (size_t)got);
	free(piece);
	return got < 0 ? -1 : outfile_commit(file, err);
}
