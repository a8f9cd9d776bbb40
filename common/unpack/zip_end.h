/* What the end record of a zip declares, which libarchive does not tell. */
#ifndef UNPACK_ZIP_END_H
#define UNPACK_ZIP_END_H

#include <stdint.h>

/* The number of members, or 0 if there is no such record. */
uint64_t zip_end_members(int fd, int64_t file_bytes);

#endif
