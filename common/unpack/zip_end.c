#include "unpack/zip_end.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/alloc.h"

#define END_BYTES 22
#define END_MEMBERS_AT 10
#define END_DIRECTORY_BYTES_AT 12
#define END_DIRECTORY_OFFSET_AT 16
#define END_COMMENT_BYTES_AT 20
#define MAX_COMMENT_BYTES 65535
#define MIN_FILE_BYTES 16
/* In zip64, a locator before the end record points to a wider one. */
#define LOCATOR_BYTES 20
#define LOCATOR_OFFSET_AT 8
#define WIDE_BYTES 56
#define WIDE_MEMBERS_AT 32

static uint64_t little_endian(const unsigned char *data, size_t len)
{
	uint64_t value = 0;

	while (len)
		value = value << 8 | data[--len];
	return value;
}

/* A zip's offsets count from its own start, so they fall short if something lies before it. */
static struct zip_end read_narrow(const unsigned char *end, uint64_t position)
{
	uint64_t own_position = little_endian(end + END_DIRECTORY_OFFSET_AT, 4) +
				little_endian(end + END_DIRECTORY_BYTES_AT, 4);
	uint64_t members = little_endian(end + END_MEMBERS_AT, 2);

	return (struct zip_end){ .members = members,
				 .is_empty = !members && !position && !own_position,
				 .is_joined = own_position < position };
}

static void read_wide(struct zip_end *zip, int fd, const unsigned char *locator, uint64_t position)
{
	uint64_t offset = little_endian(locator + LOCATOR_OFFSET_AT, 8);
	unsigned char wide[WIDE_BYTES];

	zip->is_joined = position >= WIDE_BYTES && offset < position - WIDE_BYTES &&
			 pread(fd, wide, 4, (off_t)(position - WIDE_BYTES)) == 4 &&
			 !memcmp(wide, "PK\6\6", 4);
	if (offset < INT64_MAX && pread(fd, wide, sizeof(wide), (off_t)offset) == sizeof(wide) &&
	    !memcmp(wide, "PK\6\6", 4))
		zip->members = little_endian(wide + WIDE_MEMBERS_AT, 8);
}

/* Padding is no file, and nor are a few stray bytes, such as a status that curl printed. */
static bool is_followed(const unsigned char *end, size_t len)
{
	size_t found = 0;

	for (size_t at = END_BYTES + little_endian(end + END_COMMENT_BYTES_AT, 2); at < len; at++)
		found += end[at] != 0;
	return found >= MIN_FILE_BYTES;
}

struct zip_end zip_end_read(int fd, int64_t file_bytes)
{
	size_t size = (size_t)MIN(file_bytes, LOCATOR_BYTES + END_BYTES + MAX_COMMENT_BYTES);
	unsigned char *tail = xmalloc(size + 1);
	int64_t start = file_bytes - (int64_t)size;
	ssize_t got = pread(fd, tail, size, start), at = got - END_BYTES;
	struct zip_end zip = { 0 };

	while (at >= 0 && memcmp(tail + at, "PK\5\6", 4) != 0)
		at--;
	if (at >= 0) {
		ssize_t locator = at - LOCATOR_BYTES;

		zip = read_narrow(tail + at, (uint64_t)(start + at));
		if (locator >= 0 && !memcmp(tail + locator, "PK\6\7", 4))
			read_wide(&zip, fd, tail + locator, (uint64_t)(start + locator));
		zip.is_joined |= is_followed(tail + at, (size_t)(got - at));
	}
	free(tail);
	return zip;
}
