/* What the names of artifacts, folders and files say about configuration, shard and attempt. */
#ifndef SHARDS_ARTIFACT_NAMES_H
#define SHARDS_ARTIFACT_NAMES_H

#include "base/buf.h"
#include "base/table.h"
#include "stream/records_files.h"

/* A greater N in "GofN" is taken for something else. */
#define ARTIFACT_NAME_MAX_SHARDS 100000

/* The files that show a folder to be one test's. */
#define ARTIFACT_NAME_OF_TEST "NAME"
#define ARTIFACT_NAME_CRASH_MARKER "CRASH_MARKER"

/* Is the file at path one of the two signs of a test's folder? */
bool artifact_name_is_test_sign(const char *path);

/* The N of the last "runattemptN" or "attempt-N" in a name or a path, or 0. */
int64_t artifact_name_attempt(const char *name);

/* The job id that ends an artifact's name, or 0. */
int64_t artifact_name_job_id(const char *name);

/* Adds name less its attempt, job id and ".zip": what is equal in the attempts of one thing. */
void artifact_name_add_logical(struct buf *out, const char *name);

/* The same, less its last shard too. Gives the N of that, or 0. */
int64_t artifact_name_add_set(struct buf *out, const char *name);

/* The length of the .gz, .xz, .zst or .bz2 that it ends in, or 0. */
size_t artifact_name_compression_len(const char *name);

/* Is it named as a zip or as a tar, compressed or not? */
bool artifact_name_is_archive(const char *name);

/* Does one component of a path hold a shard or an attempt? */
bool artifact_name_has_marker(const char *name, size_t len);

/* The N of the shard marker in one component of a path, or 0. */
int64_t artifact_name_shards(const char *name);

/* Where the last component of path that holds a shard starts, or NULL. */
const char *artifact_name_find_shard(const char *path);

/* Adds a folder's path less its markers to out, which is empty. The numbers may be 0. */
void artifact_name_add_config(struct buf *out, const char *folder, int64_t run_id,
			      int64_t own_shard);

/* Is nothing left of a folder's path once its markers are gone? */
bool artifact_name_is_all_markers(const char *folder, size_t len);

/* Reads the whole of text as "G/N". False unless 1 <= G <= N <= ARTIFACT_NAME_MAX_SHARDS. */
bool artifact_name_parse_shard(const char *text, int64_t *shard, int64_t *shards);

struct placement {
	struct buf config; /* Empty for a file in the working directory. The caller releases it. */
	int64_t shard, shards;
};

/* Works out a file's configuration and shard. placement is zeroed, or used before. */
void artifact_name_place(struct placement *placement, const struct file_record *file);

/* The folder of the loose archive that a file came from, with its last slash, or NULL. */
const char *artifact_name_archive_folder(const struct file_record *file, struct arena *memory);

/* Adds "ARTIFACT/MEMBER", or a file's path. */
void artifact_name_add_path(struct buf *out, const struct file_record *file);

/* Adds what to call a file in a message: the same, after the folder of a loose archive. */
void artifact_name_add_display(struct buf *out, const struct file_record *file);

/* The table's value for what the attempts of name have in common. */
void *artifact_name_put_logical(struct table *table, const char *name);

#endif
