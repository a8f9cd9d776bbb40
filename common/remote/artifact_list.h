/* What one run has in the stores: which of it is wanted, which counts, and in what order. */
#ifndef REMOTE_ARTIFACT_LIST_H
#define REMOTE_ARTIFACT_LIST_H

#include "base/table.h"
#include "remote/job_list.h"
#include "stream/origin.h"

/* The order in which the stores are tried for an archive that is in both. */
enum store { STORE_GITHUB, STORE_S3 };

struct item {
	enum store store;
	const char *name;
	struct origin origin; /* An attempt of 0 is settled later. */
	struct maybe_int bytes;
	const struct item *twin; /* The same archive in the other store. */
	/* On GitHub: */
	int64_t id;
	int64_t created; /* In seconds since 1970; 0 if unknown. */
	const char *sha256;
	bool expired;
	const char *may_repeat; /* The name of what may be its earlier attempt, or NULL. */
	/* In S3: */
	const char *key;
	const char *place; /* The end of key: what follows the prefix's last slash. */
	const char *etag;
};

static inline bool item_is_lost(const struct item *item)
{
	return item->expired && !item->twin;
}

/* The names of the action's own artifacts start so, and go on with 16 hexadecimal digits. */
#define OWN_HISTORY_PREFIX "run-history-"
#define OWN_PAGE_PREFIX "run-report-"

struct selection {
	/* With neither of these, all are selected. */
	struct texts names; /* Globs. */
	bool reports;	    /* Also the names that suggest tests or coverage. */
	bool only_attempt;
};

/* All zeros but for run and selection is empty. */
struct artifact_list {
	struct origin run; /* Its attempt is the last that is wanted; 0 for all. */
	const struct selection *selection;
	const struct job_list *jobs; /* May be NULL. */
	VECTOR(struct item) items;
	/* For telling why nothing matched. */
	int64_t other_attempts;
	struct table other_names; /* The first few. */
	struct arena memory;	  /* For the items' strings. */
};

void artifact_list_release(struct artifact_list *list);

/* Is an artifact of this name wanted? Those that are not are noted. */
bool artifact_list_wants(struct artifact_list *list, const char *name);

/*
 * Drops what is of unwanted attempts, joins twins, marks what is superseded and sorts the rest,
 * newest attempt first. Nothing may be added afterwards.
 */
void artifact_list_settle(struct artifact_list *list);

/* Drops the items that can no longer be had from any store, and gives their number. */
size_t artifact_list_drop_expired(struct artifact_list *list);

/* Adds why a settled list is empty, and the remedy. */
void artifact_list_explain_emptiness(const struct artifact_list *list, struct buf *out);

#endif
