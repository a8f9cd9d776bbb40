/* What the end record of a zip declares, which libarchive does not tell. */
#ifndef UNPACK_ZIP_END_H
#define UNPACK_ZIP_END_H

#include <stdbool.h>
#include <stdint.h>

/* All zeros if there is no such record. */
struct zip_end {
	uint64_t members;
	bool is_empty;	/* The record is all that the file has. */
	bool is_joined; /* The file has more than the zip that this record ends. */
};

struct zip_end zip_end_read(int fd, int64_t file_bytes);

#endif
