#include "base/outfile.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/buf.h"
#include "base/fs.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/text.h"

#define BUFFER_BYTES ((size_t)64 * 1024)

struct outfile {
	char *path;
	char *draft; /* The temporary name, while the file has one. */
	int fd;
	int failure; /* An errno. */
	bool in_place;
	struct buf pending;
};

static char *draft_name(const char *path)
{
	static atomic_uint serial;
	/* Process ids repeat between containers that share a folder; the secret hash does not. */
	unsigned unique[2] = { (unsigned)getpid(), atomic_fetch_add(&serial, 1) };

	return xasprintf("%.*s" OUTFILE_DRAFT_PREFIX "%016" PRIx64, (int)(path_base(path) - path),
			 path, hash_secret(unique, sizeof(unique)));
}

/* A nameless file gets its name through /proc, which a bare container may lack. */
static int open_nameless(const char *path)
{
	char *dir = xasprintf("%.*s.", (int)(path_base(path) - path), path);
	int fd = access(OS_OWN_DESCRIPTORS, F_OK) == 0 ? os_open_nameless(dir) : -1;

	free(dir);
	return fd;
}

static struct outfile *finish_opening(const char *path, struct outfile opened, struct error *err)
{
	struct outfile *file;

	if (opened.fd < 0) {
		error_format_errno(err, "cannot write %s", path);
		free(opened.draft);
		return NULL;
	}
	file = xmalloc(sizeof(*file));
	*file = opened;
	file->path = xstrdup(path);
	return file;
}

struct outfile *outfile_new_replacing(const char *path, struct error *err)
{
	struct outfile opened = { .fd = open_nameless(path) };

	if (opened.fd < 0) {
		opened.draft = draft_name(path);
		opened.fd = open(opened.draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
	}
	return finish_opening(path, opened, err);
}

struct outfile *outfile_new(const char *path, struct error *err)
{
	struct outfile opened = { .in_place = true };
	struct outfile *file;
	struct stat info;
	char *target;

	if (text_equals(path, "-") || text_equals(path, "/dev/stdout")) {
		opened.fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
		return finish_opening("standard output", opened, err);
	}
	if (stat(path, &info) < 0)
		return fs_make_parents(path, err) < 0 ? NULL : outfile_new_replacing(path, err);
	if (!S_ISREG(info.st_mode)) {
		opened.fd = open(path, O_WRONLY | O_CLOEXEC);
		return finish_opening(path, opened, err);
	}
	target = lstat(path, &info) == 0 && S_ISLNK(info.st_mode) ? realpath(path, NULL) : NULL;
	file = outfile_new_replacing(target ? target : path, err);
	free(target);
	return file;
}

static void write_through(struct outfile *file, const void *data, size_t len)
{
	if (!file->failure && fs_write_all(file->fd, data, len) < 0)
		file->failure = errno;
}

static void flush(struct outfile *file)
{
	write_through(file, file->pending.data, file->pending.len);
	buf_clear(&file->pending);
}

void outfile_write(struct outfile *file, const void *data, size_t len)
{
	if (file->pending.len + len > BUFFER_BYTES)
		flush(file);
	if (len >= BUFFER_BYTES / 2 && !file->pending.len)
		write_through(file, data, len);
	else
		buf_add(&file->pending, data, len);
}

bool outfile_is_in_place(const struct outfile *file)
{
	return file->in_place;
}

void outfile_overwrite_start(struct outfile *file, const void *data, size_t len)
{
	flush(file);
	if (!file->failure && lseek(file->fd, 0, SEEK_SET) < 0)
		file->failure = errno;
	write_through(file, data, len);
}

int outfile_check(const struct outfile *file, struct error *err)
{
	if (!file->failure)
		return 0;
	errno = file->failure;
	return error_errno(err, "cannot write %s", file->path);
}

int outfile_flush(struct outfile *file, struct error *err)
{
	flush(file);
	return outfile_check(file, err);
}

/* A link cannot replace a file, so where one is in the way the draft name is a stepping stone. */
static int link_nameless(struct outfile *file)
{
	char self[sizeof(OS_OWN_DESCRIPTORS "2147483647")];

	snprintf(self, sizeof(self), OS_OWN_DESCRIPTORS "%d", file->fd);
	if (linkat(AT_FDCWD, self, AT_FDCWD, file->path, AT_SYMLINK_FOLLOW) == 0)
		return 0;
	if (errno != EEXIST)
		return -1;
	file->draft = draft_name(file->path);
	return linkat(AT_FDCWD, self, AT_FDCWD, file->draft, AT_SYMLINK_FOLLOW);
}

int outfile_commit(struct outfile *file, struct error *err)
{
	flush(file);
	if (!file->failure && !file->in_place && !file->draft && link_nameless(file) < 0)
		file->failure = errno;
	if (close(file->fd) < 0 && !file->failure)
		file->failure = errno;
	file->fd = -1;
	if (!file->failure && file->draft && rename(file->draft, file->path) < 0)
		file->failure = errno;
	if (!file->failure) {
		free(file->draft);
		file->draft = NULL;
	}
	return outfile_check(file, err);
}

void outfile_free(struct outfile *file)
{
	if (!file)
		return;
	if (file->fd >= 0)
		close(file->fd);
	if (file->draft)
		unlink(file->draft);
	free(file->draft);
	free(file->path);
	buf_release(&file->pending);
	free(file);
}

int outfile_save(const char *path, const void *data, size_t len, struct error *err)
{
	struct outfile *file = outfile_new(path, err);
	int rc;

	if (!file)
		return -1;
	outfile_write(file, data, len);
	rc = outfile_commit(file, err);
	outfile_free(file);
	return rc;
}
