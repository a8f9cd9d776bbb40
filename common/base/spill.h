/* A run of bytes that may outgrow memory: the earlier ones move to a nameless file. */
#ifndef BASE_SPILL_H
#define BASE_SPILL_H

#include "base/buf.h"
#include "base/outfile.h"

/* All zeros is empty. Add to held, and then call spill_settle(). */
struct spill {
	struct buf held; /* The bytes after those that are stored. */
	size_t stored;
	int fd;
	bool is_open, failed;
	struct error failure;
};

/* Leaves it empty. */
void spill_release(struct spill *spill);

/* Stores what is held once that is max_held or more. After a failure, all that follows is held. */
int spill_settle(struct spill *spill, size_t max_held);

/* Gives len bytes that were added at one time, valid until spill or room changes; or NULL. */
char *spill_read(const struct spill *spill, size_t offset, size_t len, struct buf *room,
		 struct error *err);

int spill_copy(const struct spill *spill, struct outfile *file, struct error *err);

#endif
