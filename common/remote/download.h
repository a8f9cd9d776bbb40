/* Brings one artifact to disk, verified, in a folder of its own. Any thread may do so. */
#ifndef REMOTE_DOWNLOAD_H
#define REMOTE_DOWNLOAD_H

#include "remote/artifact_list.h"
#include "remote/digest.h"
#include "remote/github.h"
#include "remote/s3/s3.h"

/* A body may be twice its listed size and this much more: old artifacts are listed unpacked. */
#define DOWNLOAD_SLACK_BYTES ((int64_t)64 * 1024 * 1024)

struct downloader {
	struct github *github;
	struct s3 *s3;
	const char *dir;
	/* Told of bytes as they arrive. */
	void (*progress)(size_t bytes, void *context);
	void *context;
};

/* All zeros is empty. */
struct download {
	enum store store; /* Where it came from in the end. */
	char *path;	  /* The caller frees it. */
	int64_t bytes;
	struct digest_hex sha256;
	const char *kind; /* Of the problem, after a failure. */
};

/*
 * Takes a file that is already there if its digest is right, and falls back on the item's twin.
 * After a failure err has the cause and the remedy.
 */
int download_item(const struct downloader *downloader, const struct item *item,
		  struct download *download, struct error *err);

/* Fills kind and err for an item that has expired, and returns -1. */
int download_refuse_expired(struct download *download, struct error *err);

#endif
