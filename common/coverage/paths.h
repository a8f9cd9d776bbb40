/* From the path that a shard knew a source file by to the one name that it has here. */
#ifndef COVERAGE_PATHS_H
#define COVERAGE_PATHS_H

#include "base/buf.h"
#include "base/error.h"
#include "base/text.h"
#include "checkout/source_tree.h"
#include "stream/records_files.h"

#define COV_MAX_PATH_BYTES 4096

struct cov_path_options {
	struct texts maps; /* Each is FROM=TO. */
	struct texts include, exclude;
};

/* Threads may share it, but for cov_paths_tree(). */
struct cov_paths;

/* Borrows the options' lists. NULL if a map is not FROM=TO. */
struct cov_paths *cov_paths_new(const struct cov_path_options *options, struct error *err);
void cov_paths_free(struct cov_paths *paths);

/* What the patterns that name a place outside the checkout say of a path as it was given. */
enum cov_choice { COV_UNDECIDED, COV_INCLUDED, COV_LEFT_OUT };

struct cov_name {
	/* Relative to the checkout where it lies in one. The caller releases it. */
	struct buf path;
	bool installed; /* It is relative to site-packages instead. */
	bool relative;	/* What it starts from is not known yet. */
	bool ambiguous; /* It fits several files of the checkout, and names them all. */
	enum cov_choice choice;
};

/*
 * Fills name, which is zeroed or used before. home may be NULL; it is the folder of the report, as
 * cov_paths_home() gives it, and a relative path is also looked for there and in the folders above.
 */
void cov_paths_resolve(const struct cov_paths *paths, const char *given, const char *home,
		       struct cov_name *name);

/*
 * The folder below the checkout in which a report may have been written, or NULL. Free it. That is
 * where the file lies, or for one out of an archive, where it lay in that.
 */
char *cov_paths_home(const struct cov_paths *paths, const struct file_record *report);

/* Replaces out with the name of a file that was given by a relative path and is found elsewhere. */
void cov_paths_rename(const struct cov_paths *paths, const char *given, const char *found,
		      struct buf *out);

const char *cov_paths_checkout(const struct cov_paths *paths);

/* The checkout's files, which are listed once for all sets. */
struct source_tree *cov_paths_tree(const struct cov_paths *paths);

/* Is there a file at a resolved path on this machine? */
bool cov_paths_exists(const struct cov_paths *paths, const char *path);

/* The files that an installed one may be a copy of. */
struct cov_origins {
	size_t count;
	char *first; /* NULL if there is none. The caller frees it. */
};

/* Those in the usual folders for packages that pass test. */
struct cov_origins cov_find_origins(const char *path,
				    bool (*test)(const char *source, const void *context),
				    const void *context);

/* The same for those that the checkout holds. */
struct cov_origins cov_paths_find_origins(const struct cov_paths *paths, const char *path);

/* Where this machine has the source file that a shard knew by given, or NULL. Free it. */
char *cov_paths_find_on_disk(const struct cov_paths *paths, const char *given);

/* Do --include and --exclude keep a file, given its final path? */
bool cov_paths_selects(const struct cov_paths *paths, const char *path, enum cov_choice choice);

/* Is part in text, with a slash or an end on each side? With as_word, any punctuation will do. */
bool cov_is_named_in(const char *text, const char *part, size_t len, bool as_word);

/* Adds a name from a report as valid UTF-8 on one line. Names that differ stay different. */
void cov_add_clean_name(struct buf *out, const char *name);

#endif
