/* A run's artifacts in S3. */
#ifndef REMOTE_S3_LIST_H
#define REMOTE_S3_LIST_H

#include "remote/artifact_list.h"
#include "remote/s3/s3.h"

#define S3_MAX_OBJECTS 50000

/*
 * Adds the wanted objects under prefix, which may hold placeholders. If the list's run has no
 * attempt, {attempt} stands for any. After a failure the prefix that failed has added nothing, and
 * err names it.
 */
int s3_list_artifacts(struct s3 *s3, const char *prefix, struct artifact_list *list,
		      struct error *err);

#endif
