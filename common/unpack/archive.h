/* Unpacks one archive, and those inside it, into a folder. */
#ifndef UNPACK_ARCHIVE_H
#define UNPACK_ARCHIVE_H

#include "base/arena.h"
#include "stream/records_stream.h"
#include "unpack/limits.h"

/* Enough of a file's start to tell its packing. */
#define PACKING_HEAD_BYTES 512

enum packing { PACKING_NONE, PACKING_ZIP, PACKING_TAR, PACKING_GZIP };

enum packing packing_of(const char *head, size_t len);

struct unpack_request {
	int fd;		  /* The archive, at its start. It stays open. */
	const char *name; /* What messages call it. */
	const char *into;
	struct texts include, exclude;
	struct unpack_limits limits;
};

struct unpacked_file {
	const char *member; /* Those of an inner archive are "inner.zip/name". */
	const char *path;
	int64_t bytes;
};

/* All zeros is empty. */
struct unpacked {
	VECTOR(struct unpacked_file) files;
	/* Each has its level, kind and message. */
	VECTOR(struct problem_record) problems;
	bool only_gzipped; /* It was one gzipped file, and no archive. */
	struct arena memory;
};

/*
 * Whole members are kept whatever happens to the others. Only plain files are made, each under a
 * path of its own and none outside the folder. Any thread may call it.
 */
void unpack_archive(const struct unpack_request *request, struct unpacked *result);

void unpacked_release(struct unpacked *result);

#endif
