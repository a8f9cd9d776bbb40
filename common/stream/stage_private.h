/* What stage.c and stage_read.c share. */
#ifndef STREAM_STAGE_PRIVATE_H
#define STREAM_STAGE_PRIVATE_H

#include "stream/stage.h"

struct stage {
	struct stage_options options;
	bool wrong_usage; /* A script says that an earlier tool was called wrongly. */
	bool text;
	bool in_workflow;
	struct buf output;
	int64_t errors;
	int64_t gates;
	void (*watch)(const struct problem_record *problem, bool own, void *context);
	void *watch_context;
};

/* Raises a problem at the level that it has. */
void stage_raise(struct stage *stage, const struct problem_record *problem);

/* Counts a problem and shows it to the watcher. */
void stage_note(struct stage *stage, const struct problem_record *problem, bool own);

#endif
