/* Makes a real file of what cannot be handed on as it is: a pipe, or a name that is not UTF-8. */
#ifndef UNPACK_SPOOL_H
#define UNPACK_SPOOL_H

#include "stream/stage.h"

struct spool_request {
	struct stage_bare input;
	int64_t max_bytes;
	const char *dir; /* As env_make_work_dir() takes it. */
	bool lasting; /* The copy must outlive the process. Else it is nameless where it can be. */
};

/* Sets path to the copy's and gives its size, or -1. */
int64_t spool_copy(const struct spool_request *request, struct buf *path, struct error *err);

#endif
