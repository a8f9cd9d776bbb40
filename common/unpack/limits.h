/* What one archive, with those inside it, may unpack to. */
#ifndef UNPACK_LIMITS_H
#define UNPACK_LIMITS_H

#include <stdint.h>

#define UNPACK_DEFAULT_MAX_BYTES ((int64_t)8 * 1024 * 1024 * 1024)
#define UNPACK_DEFAULT_MAX_MEMBERS 1000000
#define UNPACK_DEFAULT_MAX_DEPTH 5

/* A longer member name loses its middle. */
#define UNPACK_MAX_NAME_BYTES 4096

struct unpack_limits {
	int64_t max_bytes;
	int64_t max_members;
	int64_t max_depth;
};

#endif
