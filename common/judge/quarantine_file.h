/* Reads a quarantine file: a list of ids and globs, or PyTorch's disabled-tests JSON. */
#ifndef JUDGE_QUARANTINE_FILE_H
#define JUDGE_QUARANTINE_FILE_H

#include "base/arena.h"
#include "base/text.h"
#include "parse/source.h"

#define QUARANTINE_MAX_BYTES ((size_t)16 * 1024 * 1024)
#define QUARANTINE_MAX_LINE_BYTES 8192
#define QUARANTINE_MAX_GLOBS 10000

struct quarantine_entry {
	const char *text; /* The id, the glob or PyTorch's key. */
	int64_t line;	  /* 0 in JSON. */
	const char *link;
	const char *until; /* Its last day, as YYYY-MM-DD, or NULL. */

	struct texts configs;	/* Globs; with none, and no platforms, it holds everywhere. */
	struct texts platforms; /* Words of a configuration's name. */

	struct texts signatures; /* The failures that it excuses; with none, all. */
	bool exact;		 /* The text is no glob, whatever it holds. */

	/* Of PyTorch's keys only. */
	const char *method, *class_prefix;
};

/* All zeros is ready for use. */
struct quarantine_file {
	VECTOR(struct quarantine_entry) entries;
	VECTOR(const char *) flaws; /* Why each line or key that gave no entry did not. */
	struct arena memory;
};

/* Adds its entries. Returns -1, with the cause alone in err, if the whole is unreadable. */
int quarantine_file_read(struct quarantine_file *file, struct source *source, struct error *err);

void quarantine_file_release(struct quarantine_file *file);

/* Is its last day, in UTC, over? */
bool quarantine_entry_has_expired(const struct quarantine_entry *entry);

static inline bool quarantine_is_glob(const char *text)
{
	return strpbrk(text, "*?");
}

#endif
