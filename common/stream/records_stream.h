/* The records that frame a stream and carry its trouble. */
#ifndef STREAM_RECORDS_STREAM_H
#define STREAM_RECORDS_STREAM_H

#include "stream/origin.h"

enum problem_level { LEVEL_ERROR = 1, LEVEL_WARNING };
extern const char *const problem_level_names[];

/* clang-format off */
#define BEGIN_FIELDS(F, T) \
	F(T, TEXT, tool, "The tool that wrote the stream.") \
	F(T, TEXT, version, "Its version.") \
	F(T, INT, schema, "The version of the record format.")
RECORD_DECLARE(begin, BEGIN_FIELDS);

#define END_FIELDS(F, T) \
	F(T, COUNT, errors, "Error-level problems so far.")
RECORD_DECLARE(end, END_FIELDS);

#define PROBLEM_FIELDS(F, T) \
	F(T, NEEDED(problem_level), level, "An error makes the run incomplete.") \
	F(T, TEXT, kind, "A kebab-case name for the kind of trouble.") \
	F(T, TEXT, message, "The thing, the cause and, where known, the remedy.") \
	F(T, TEXT, path, "The file concerned.") \
	F(T, TEXT, config, "The configuration concerned.") \
	F(T, INT, shard, "The shard concerned, from 1.") \
	F(T, TEXT, url, "A page that shows more.") \
	F(T, FLAG, lowered, "It would be an error but for --best-effort.") \
	F(T, GROUP(origin), origin, "")
RECORD_DECLARE(problem, PROBLEM_FIELDS);

#define GATE_FIELDS(F, T) \
	F(T, TEXT, name, "What was gated on, such as red or fail-under.") \
	F(T, TEXT, message, "Why it tripped.")
RECORD_DECLARE(gate, GATE_FIELDS);
/* clang-format on */

#endif
