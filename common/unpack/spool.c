#include "unpack/spool.h"

#include <inttypes.h>
#include <unistd.h>

#include "base/env.h"
#include "base/fs.h"
#include "base/hash.h"
#include "base/outfile.h"

#define PIECE_BYTES ((size_t)64 * 1024)

static int64_t drain(const struct spool_request *request, int scratch, char *piece,
		     struct error *err)
{
	const char *data = request->input.head;
	ssize_t got = (ssize_t)request->input.head_len;
	int64_t bytes = 0;

	do {
		bytes += got;
		if (bytes > request->max_bytes)
			return error_set(err, "it is longer than %" PRId64 " bytes",
					 request->max_bytes);
		if (fs_write_all(scratch, data, (size_t)got) < 0)
			return error_errno(err, "a temporary file");
		data = piece;
	} while ((got = fs_read(request->input.fd, piece, PIECE_BYTES)) > 0);
	return got < 0 ? error_errno(err, "reading") : bytes;
}

/* The copy is named by its content, so that equal input gives equal records. */
static int keep(const char *chosen_dir, int scratch, char *piece, struct buf *path,
		struct error *err)
{
	char *dir = env_make_work_dir(chosen_dir, err);
	struct outfile *file = NULL;
	uint64_t hash = 0;
	ssize_t got;
	int rc = -1;

	if (!dir)
		goto out;
	for (off_t at = 0; (got = pread(scratch, piece, PIECE_BYTES, at)) > 0; at += got)
		hash = hash_stable(hash, piece, (size_t)got);
	buf_clear(path);
	buf_printf(path, "%s/input-%016" PRIx64, dir, hash);
	file = outfile_new_replacing(path->data, err);
	if (!file)
		goto out;
	for (off_t at = 0; (got = pread(scratch, piece, PIECE_BYTES, at)) > 0; at += got)
		outfile_write(file, piece, (size_t)got);
	rc = got < 0 ? error_errno(err, "a temporary file") : outfile_commit(file, err);
out:
	outfile_free(file);
	free(dir);
	return rc;
}

int64_t spool_copy(const struct spool_request *request, struct buf *path, struct error *err)
{
	int scratch = fs_open_scratch(err);
	char *piece;
	int64_t bytes;

	if (scratch < 0)
		return -1;
	piece = xmalloc(PIECE_BYTES);
	bytes = drain(request, scratch, piece, err);
	buf_clear(path);
	buf_printf(path, OS_OWN_DESCRIPTORS "%d", scratch);
	/* A nameless copy lives for as long as its descriptor is open. */
	if (bytes < 0 || request->lasting || access(path->data, R_OK) < 0) {
		if (bytes >= 0 && keep(request->dir, scratch, piece, path, err) < 0)
			bytes = -1;
		close(scratch);
	}
	free(piece);
	return bytes;
}
