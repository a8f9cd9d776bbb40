/* Downloads artifacts side by side, and hands each on once it and those before it are whole. */
#ifndef REMOTE_DOWNLOAD_QUEUE_H
#define REMOTE_DOWNLOAD_QUEUE_H

#include "remote/download.h"
#include "stream/records_files.h"
#include "stream/stage.h"

struct download_queue_options {
	const char *dir; /* As env_make_work_dir() takes it. */
	bool list_only;
	int64_t jobs;
	/* Is shown each record after the stage; never two at once. */
	void (*watch)(const struct artifact_record *artifact, void *context);
	void *context;
};

/* Writes a record or raises a problem for each item of the settled lists, in order. */
void download_queue_run(struct github *github, struct s3 *s3, const struct artifact_list *lists,
			size_t count, const struct download_queue_options *options,
			struct stage *stage);

#endif
