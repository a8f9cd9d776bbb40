/* Which quarantine entries name a test, and where they hold. */
#ifndef JUDGE_QUARANTINE_MATCH_H
#define JUDGE_QUARANTINE_MATCH_H

#include "judge/glob_set.h"
#include "judge/quarantine_file.h"
#include "verdict/tally.h"
#include "verdict/verdict.h"

struct quarantine_index;

/* Both arguments must outlive the index. */
struct quarantine_index *quarantine_index_new(const struct quarantine_file *file,
					      const struct tally *tally);
void quarantine_index_free(struct quarantine_index *index);

/*
 * The numbers of the entries that name a test, sorted and valid until the next call. unwanted may
 * be NULL; else it has a flag for each entry, and those that are set need not be given.
 */
struct tags quarantine_index_find(struct quarantine_index *index, size_t test,
				  const bool *unwanted);

/*
 * Do entries excuse the way in which a test went wrong in the fault's configuration? Unless *link
 * is set already, it becomes that of the first of them to have one.
 */
bool quarantine_index_excuses(struct quarantine_index *index, size_t test,
			      const struct fault *fault, const char **link);

bool quarantine_entry_holds_in(const struct quarantine_entry *entry, const char *config);

#endif
