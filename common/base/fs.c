#include "base/fs.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/env.h"
#include "base/text.h"

#define MAX_OPEN_FOLDERS 8
#define READ_BYTES ((size_t)64 * 1024)

/* Runners built on Node hand their children pipes that do not block. */
static bool worth_retrying(int fd, short event)
{
	struct pollfd ready = { .fd = fd, .events = event };

	if (errno == EAGAIN)
		return poll(&ready, 1, -1) >= 0 || errno == EINTR;
	return errno == EINTR;
}

ssize_t fs_read(int fd, void *data, size_t size)
{
	ssize_t got;

	do
		got = read(fd, data, size);
	while (got < 0 && worth_retrying(fd, POLLIN));
	return got;
}

int fs_write_all(int fd, const void *data, size_t len)
{
	const char *rest = data;

	while (len) {
		ssize_t written = write(fd, rest, len);

		if (written < 0 && !worth_retrying(fd, POLLOUT))
			return -1;
		if (written > 0) {
			rest += written;
			len -= (size_t)written;
		}
	}
	return 0;
}

bool fs_is_same(const char *path, const char *other)
{
	struct stat a, b;

	return stat(path, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev &&
	       a.st_ino == b.st_ino;
}

const char *fs_display_name(const char *path)
{
	return text_equals(path, "-") ? "standard input" : path;
}

int fs_read_file(const char *path, size_t max_bytes, struct buf *out, struct error *err)
{
	bool is_stdin = text_equals(path, "-");
	int fd = is_stdin ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
	size_t start = out->len;
	ssize_t got;
	int rc = 0;

	if (fd < 0)
		return error_errno(err, "%s", path);
	while (!rc && (got = fs_read(fd, buf_reserve(out, READ_BYTES), READ_BYTES)) != 0) {
		buf_advance(out, got < 0 ? 0 : (size_t)got);
		if (got < 0)
			rc = error_errno(err, "%s", fs_display_name(path));
		else if (out->len - start > max_bytes)
			rc = error_set(err, "%s: larger than the limit of %zu bytes",
				       fs_display_name(path), max_bytes);
	}
	if (!is_stdin)
		close(fd);
	return rc;
}

int fs_append(const char *path, const void *data, size_t len, struct error *err)
{
	int fd = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
	off_t size;
	int rc = 0;

	if (fd < 0)
		return error_errno(err, "cannot write %s", path);
	size = lseek(fd, 0, SEEK_END);
	if (fs_write_all(fd, data, len) < 0) {
		rc = error_errno(err, "cannot write %s", path);
		if (size >= 0 && fs_is_file(path) && ftruncate(fd, size) < 0)
			error_format(err, "%s; a part was written", err->message);
	}
	if (close(fd) < 0 && !rc)
		rc = error_errno(err, "cannot write %s", path);
	return rc;
}

int fs_make_dirs(const char *path, struct error *err)
{
	char *part;
	int rc = 0;

	if (fs_is_dir(path))
		return 0;
	part = xasprintf("%s/", path);
	for (char *slash = strchr(part + 1, '/'); slash && !rc; slash = strchr(slash + 1, '/')) {
		*slash = '\0';
		if (mkdir(part, 0777) < 0) {
			int cause = errno == EEXIST ? ENOTDIR : errno;

			if (!fs_is_dir(part))
				rc = error_set(err, "cannot make the folder %s: %s", part,
					       strerror(cause));
		}
		*slash = '/';
	}
	free(part);
	return rc;
}

int fs_make_parents(const char *path, struct error *err)
{
	const char *slash = strrchr(path, '/');
	char *parent;
	int rc;

	if (!slash || slash == path)
		return 0;
	parent = xstrndup(path, (size_t)(slash - path));
	rc = fs_make_dirs(parent, err);
	free(parent);
	return rc;
}

const char *fs_temporary_dir(void)
{
	return text_or(env_text("TMPDIR"), text_or(env_text("RUNNER_TEMP"), "/tmp"));
}

int fs_open_scratch(struct error *err)
{
	const char *dir = fs_temporary_dir();
	char *path = xasprintf("%s/testpipe-XXXXXX", dir);
	int fd = mkostemp(path, O_CLOEXEC);

	if (fd < 0)
		error_format_errno(err, "cannot make a temporary file in %s (TMPDIR)", dir);
	else
		unlink(path);
	free(path);
	return fd;
}

static int remove_entry(const char *path, const struct stat *info, int kind, struct FTW *place)
{
	(void)info, (void)kind, (void)place;
	(void)remove(path);
	return 0;
}

void fs_remove_tree(const char *path)
{
	nftw(path, remove_entry, MAX_OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

bool fs_is_dir(const char *path)
{
	struct stat info;

	return stat(path, &info) == 0 && S_ISDIR(info.st_mode);
}

bool fs_is_file(const char *path)
{
	struct stat info;

	return stat(path, &info) == 0 && S_ISREG(info.st_mode);
}
