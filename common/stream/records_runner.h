/* The record of probe-runner. */
#ifndef STREAM_RECORDS_RUNNER_H
#define STREAM_RECORDS_RUNNER_H

#include "stream/record.h"

/* clang-format off */
#define CAPABILITY_FIELDS(F, T) \
	F(T, TEXT, name, "The name that --needs and the needs marker take.") \
	F(T, BOOL, present, "The machine has it.") \
	F(T, MAYBE_INT, count, "How many it has.") \
	F(T, TEXT, value, "Its version, architecture or size.") \
	F(T, TEXT, reason, "Why it is absent.")
RECORD_DECLARE(capability, CAPABILITY_FIELDS);
/* clang-format on */

#endif
