#include "unpack/zip_end.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/alloc.h"

#define END_BYTES 22
#define END_MEMBERS_AT 10
#define MAX_COMMENT_BYTES 65535
/* In zip64, a locator before the end record points to a wider one. */
#define LOCATOR_BYTES 20
#define LOCATOR_OFFSET_AT 8
#define WIDE_MEMBERS_AT 32

static uint64_t little_endian(const unsigned char *data, size_t len)
{
	uint64_t value = 0;

	while (len)
		value = value << 8 | data[--len];
	return value;
}

static uint64_t members_declared(int fd, const unsigned char *tail, size_t end_at)
{
	unsigned char wide[WIDE_MEMBERS_AT + 8];

	if (end_at >= LOCATOR_BYTES && !memcmp(tail + end_at - LOCATOR_BYTES, "PK\6\7", 4)) {
		uint64_t offset =
			little_endian(tail + end_at - LOCATOR_BYTES + LOCATOR_OFFSET_AT, 8);

		if (offset < INT64_MAX &&
		    pread(fd, wide, sizeof(wide), (off_t)offset) == sizeof(wide) &&
		    !memcmp(wide, "PK\6\6", 4))
			return little_endian(wide + WIDE_MEMBERS_AT, 8);
	}
	return little_endian(tail + end_at + END_MEMBERS_AT, 2);
}

uint64_t zip_end_members(int fd, int64_t file_bytes)
{
	size_t size = (size_t)MIN(file_bytes, LOCATOR_BYTES + END_BYTES + MAX_COMMENT_BYTES);
	unsigned char *tail = xmalloc(size + 1);
	ssize_t at = pread(fd, tail, size, file_bytes - (off_t)size) - END_BYTES;
	uint64_t members;

	while (at >= 0 && memcmp(tail + at, "PK\5\6", 4) != 0)
		at--;
	members = at >= 0 ? members_declared(fd, tail, (size_t)at) : 0;
	free(tail);
	return members;
}
