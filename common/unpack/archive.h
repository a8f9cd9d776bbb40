/* Unpacks one archive, and those inside it, into a folder or a store. */
#ifndef UNPACK_ARCHIVE_H
#define UNPACK_ARCHIVE_H

#include "base/arena.h"
#include "base/outfile.h"
#include "stream/records_stream.h"
#include "unpack/false_archive.h"
#include "unpack/limits.h"
#include "unpack/member_store.h"

/* Enough of a file's start to tell its packing. */
#define PACKING_HEAD_BYTES 512

/* Of each level. Beyond the first few, problems add nothing to what the user must do. */
#define UNPACK_MAX_PROBLEMS 10

/* Those from gzip on are compressions, of a tar or of one file. */
enum packing {
	PACKING_NONE,
	PACKING_ZIP,
	PACKING_TAR,
	PACKING_GZIP,
	PACKING_XZ,
	PACKING_ZSTD,
	PACKING_BZIP2,
};

enum packing packing_of(const char *head, size_t len);

struct unpack_request {
	int fd;		     /* The archive. It stays open. */
	const char *name;    /* What messages call it. */
	const char *dir;     /* As env_make_work_dir() takes it. */
	const char *into;    /* A folder in that one. */
	bool to_store;	     /* Write only what a store cannot keep. */
	bool warns_of_empty; /* An archive with no file is a problem. */
	struct texts include, exclude;
	struct unpack_limits limits;
};

struct unpacked_file {
	const char *member; /* Those of an inner archive are "inner.zip/name". */
	const char *path;
	int64_t bytes;
	struct stored_member stored;	  /* If it is, nothing is at its path. */
	enum false_archive false_archive; /* The caller knows whether that is a problem. */
};

/* All zeros is empty. */
struct unpacked {
	VECTOR(struct unpacked_file) files;
	/* Each has its level, kind and message. */
	VECTOR(struct problem_record) problems;
	bool only_compressed; /* It was one compressed file, and no archive. */
	struct member_store *store;
	struct arena memory;
};

/* Adds a problem whose message is "NAME/MEMBER: CAUSE". member may be NULL. */
void unpacked_add_problem(struct unpacked *unpacked, enum problem_level level, const char *kind,
			  const char *name, const char *member, const char *cause);

/*
 * Whole members are kept whatever happens to the others. Only plain files are made, each under a
 * path of its own and none outside the folder. Any thread may call it.
 */
void unpack_archive(const struct unpack_request *request, struct unpacked *result);

void unpacked_release(struct unpacked *result);

/* Starts the file at a member's path, and makes the folders above it. NULL on failure. */
struct outfile *unpack_create(const struct unpack_request *request, const char *path,
			      struct error *err);

#endif
