/* The JSON object from names to seconds that .test_durations and a baseline both are. */
#ifndef TIMING_DURATION_FILE_H
#define TIMING_DURATION_FILE_H

#include "base/outfile.h"
#include "parse/source.h"

/* A longer time is no test's. The bound also keeps the sum of a plan's times from overflowing. */
#define DURATION_MAX_SECONDS 1000000

struct duration_sink {
	/* Receives each entry in the file's order. name is valid until the call returns. */
	void (*take)(const char *name, double seconds, void *context);
	void *context;
	size_t skipped; /* Counts the values that are no number from 0 to DURATION_MAX_SECONDS. */
};

/*
 * Reads such an object, or the list of [name, seconds] pairs that pytest-split once wrote. On
 * failure err has the cause alone, and earlier entries stay delivered.
 */
int duration_file_parse(struct source *source, struct duration_sink *sink, struct error *err);

enum duration_outcome { DURATIONS_READ, DURATIONS_ABSENT, DURATIONS_DAMAGED };

/* The same for a file. Unless it was read, err names it and gives the cause. */
enum duration_outcome duration_file_read(const char *path, struct duration_sink *sink,
					 struct error *err);

/* Writes the bytes that Python's json.dump() would. */
struct duration_writer {
	struct outfile *file;
	size_t indent, count;
	struct buf quoted, line;
};

int duration_writer_open(struct duration_writer *writer, const char *path, size_t indent,
			 struct error *err);
void duration_writer_add(struct duration_writer *writer, const char *name, double seconds);

/* Gives the file its name and releases the writer. */
int duration_writer_close(struct duration_writer *writer, struct error *err);

#endif
