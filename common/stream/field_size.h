#ifndef STREAM_FIELD_SIZE_H
#define STREAM_FIELD_SIZE_H

#include "stream/record.h"

/* The size of a member of any kind but FIELD_GROUP. */
static inline size_t field_size(enum field_kind kind)
{
	static const size_t sizes[] = {
		[FIELD_TEXT] = sizeof(char *),
		[FIELD_INT] = sizeof(int64_t),
		[FIELD_COUNT] = sizeof(int64_t),
		[FIELD_MAYBE_INT] = sizeof(struct maybe_int),
		[FIELD_REAL] = sizeof(struct maybe_real),
		[FIELD_FLAG] = sizeof(bool),
		[FIELD_BOOL] = sizeof(bool),
		[FIELD_MAYBE_BOOL] = sizeof(struct maybe_int),
		[FIELD_TEXTS] = sizeof(struct texts),
		[FIELD_ENUM] = sizeof(unsigned),
		[FIELD_NEEDED] = sizeof(unsigned),
		[FIELD_ROWS] = sizeof(struct rows),
	};

	return sizes[kind];
}

#endif
