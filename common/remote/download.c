#include "remote/download.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fs.h"
#include "base/hash.h"
#include "base/outfile.h"
#include "base/path.h"
#include "remote/github_run.h"

#define WRITE_FAILED "write-failed"
#define DIGEST_MISMATCH "digest-mismatch"

/* The file that is being written, which each try starts afresh. */
struct transfer {
	const struct downloader *downloader;
	const struct item *item;
	struct download *download;
	char *folder;
	struct outfile *file;
	struct digest *digest;
	const char *kind; /* Set if the trouble was ours to find. */
};

/* Named after what the bytes are, so that pipelines which share --dir can only agree. */
static char *folder_for(const struct downloader *downloader, const struct item *item)
{
	struct buf identity = BUF_INIT;
	char *folder;

	if (item->store == STORE_GITHUB)
		buf_printf(&identity, "%s %" PRId64 " %" PRId64 " %s", item->origin.repo,
			   item->origin.run_id, item->id, text_or(item->sha256, ""));
	else
		buf_printf(&identity, S3_SCHEME "%s/%s %s", s3_bucket(downloader->s3), item->key,
			   text_or(item->etag, ""));
	folder = xasprintf("%s/artifacts/%016" PRIx64, downloader->dir,
			   hash_stable(0, identity.data, identity.len));
	buf_release(&identity);
	return folder;
}

/* An ETag is an MD5 only for some objects; the others are never recognised, and come again. */
static bool verify_open_file(const struct item *item, int fd, struct download *download)
{
	struct stat info;

	if (fstat(fd, &info) < 0 || !S_ISREG(info.st_mode))
		return false;
	if (item->etag && !text_equals_nocase(digest_file(DIGEST_MD5, fd).text, item->etag))
		return false;
	download->bytes = info.st_size;
	download->sha256 = digest_file(DIGEST_SHA256, fd);
	return item->etag || text_equals_nocase(download->sha256.text, item->sha256);
}

static bool find_on_disk(const struct transfer *transfer)
{
	const struct item *item = transfer->item;
	DIR *folder =
		text_or(item->sha256, text_or(item->etag, NULL)) ? opendir(transfer->folder) : NULL;
	struct download *download = transfer->download;

	if (!folder)
		return false;
	for (const struct dirent *entry; !download->path && (entry = readdir(folder));) {
		int fd = openat(dirfd(folder), entry->d_name,
				O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);

		if (fd < 0)
			continue;
		if (!text_starts_with(entry->d_name, OUTFILE_DRAFT_PREFIX) &&
		    verify_open_file(item, fd, download))
			download->path = xasprintf("%s/%s", transfer->folder, entry->d_name);
		close(fd);
	}
	closedir(folder);
	return download->path != NULL;
}

/* No field of the listing says so; this is the test that GitHub's own client makes. */
static bool is_served_as_zip(const struct http_response *response, const char *url)
{
	const char *type = headers_get(&response->headers, "content-type");
	char *path = xstrndup(url, strcspn(url, "?#"));
	bool zip = text_starts_with(type, "application/zip") ||
		   text_starts_with(type, "application/x-zip-compressed") ||
		   text_ends_with_nocase(path, ".zip");

	free(path);
	return zip;
}

static char *choose_path(const struct transfer *transfer, const struct http_response *response,
			 const char *url)
{
	const struct item *item = transfer->item;
	struct buf name = BUF_INIT, path = BUF_INIT;
	bool on_github = item->store == STORE_GITHUB;

	if (on_github && is_served_as_zip(response, url))
		buf_printf(&name, "%s%s", item->name,
			   text_ends_with_nocase(item->name, ".zip") ? "" : ".zip");
	else if (!on_github || !headers_add_file_name(&response->headers, &name))
		buf_puts(&name, item->name);
	buf_printf(&path, "%s/", transfer->folder);
	path_add_safe_name(&path, buf_text(&name), name.len);
	buf_release(&name);
	return buf_detach(&path);
}

static int blame(struct transfer *transfer, const char *kind)
{
	transfer->kind = kind;
	return -1;
}

static void discard_file(struct transfer *transfer)
{
	outfile_free(transfer->file);
	digest_free(transfer->digest);
	transfer->file = NULL;
	transfer->digest = NULL;
}

static int open_file(const struct http_response *response, const char *url, void *context,
		     struct error *err)
{
	struct transfer *transfer = context;
	struct download *download = transfer->download;

	discard_file(transfer);
	free(download->path);
	download->path = choose_path(transfer, response, url);
	download->bytes = 0;
	transfer->kind = NULL;
	transfer->digest = digest_new(DIGEST_SHA256);
	if (fs_make_dirs(transfer->folder, err) == 0)
		transfer->file = outfile_new_replacing(download->path, err);
	return transfer->file ? 0 : blame(transfer, WRITE_FAILED);
}

static int write_file(const char *data, size_t len, void *context, struct error *err)
{
	struct transfer *transfer = context;
	int64_t listed = transfer->item->bytes.value;

	transfer->download->bytes += (int64_t)len;
	if ((transfer->download->bytes - DOWNLOAD_SLACK_BYTES) / 2 > listed)
		return error_set(err, "it goes on far past its listed size of %" PRId64 " bytes",
				 listed);
	digest_add(transfer->digest, data, len);
	outfile_write(transfer->file, data, len);
	transfer->downloader->progress(len, transfer->downloader->context);
	return outfile_check(transfer->file, err) < 0 ? blame(transfer, WRITE_FAILED) : 0;
}

static int check_file(void *context, struct error *err)
{
	struct transfer *transfer = context;
	struct download *download = transfer->download;
	const struct item *item = transfer->item;

	download->sha256 = digest_finish(transfer->digest);
	if (item->sha256 && !text_equals_nocase(download->sha256.text, item->sha256)) {
		error_format(err, "its SHA-256 digest is %s, not the listed %.*s",
			     download->sha256.text, SHA256_HEX_LEN, item->sha256);
		return blame(transfer, DIGEST_MISMATCH);
	}
	if (item->store == STORE_S3 && item->bytes.known && download->bytes != item->bytes.value)
		return error_set(err, "it has %" PRId64 " bytes, not the listed %" PRId64,
				 download->bytes, item->bytes.value);
	return 0;
}

int download_refuse_expired(struct download *download, struct error *err)
{
	download->kind = "expired-artifact";
	return error_set(err, "it has expired; run its job again, or raise retention-days");
}

static int get_from_github(struct transfer *transfer, const struct http_sink *sink,
			   struct error *err)
{
	const struct item *item = transfer->item;
	struct github_call call = { .permission = GITHUB_READ_ACTIONS };
	struct github_reply reply;
	char *path;
	int rc;

	if (item->expired)
		return download_refuse_expired(transfer->download, err);
	path = xasprintf("/repos/%s/actions/artifacts/%" PRId64 "/zip", item->origin.repo,
			 item->id);
	call.path = path;
	rc = github_download(transfer->downloader->github, &call, sink, &reply, err);
	free(path);
	if (rc < 0 && reply.status == HTTP_GONE)
		return download_refuse_expired(transfer->download, err);
	if (rc < 0 && !text_equals(reply.kind, GITHUB_FAILED))
		transfer->download->kind = reply.kind;
	return rc;
}

static void explain_failure(const struct transfer *transfer, struct error *err)
{
	transfer->download->kind = text_or(transfer->kind, "download-failed");
	if (text_equals(transfer->kind, WRITE_FAILED))
		error_format(err, "%s; make room, or choose another --dir", err->message);
	else if (text_equals(transfer->kind, DIGEST_MISMATCH))
		error_format(err, "%s; if it stays damaged, run its job again", err->message);
}

static int get_file(struct transfer *transfer, struct error *err)
{
	struct http_sink sink = { open_file, write_file, check_file, transfer };
	const struct item *item = transfer->item;
	int rc = item->store == STORE_GITHUB
			 ? get_from_github(transfer, &sink, err)
			 : s3_get(transfer->downloader->s3, item->key, &sink, err);

	if (rc == 0 && outfile_commit(transfer->file, err) < 0)
		rc = blame(transfer, WRITE_FAILED);
	if (rc < 0 && !transfer->download->kind)
		explain_failure(transfer, err);
	discard_file(transfer);
	return rc;
}

static int download_copy(const struct downloader *downloader, const struct item *item,
			 struct download *download, struct error *err)
{
	struct transfer transfer = { .downloader = downloader,
				     .item = item,
				     .download = download,
				     .folder = folder_for(downloader, item) };
	int rc;

	free(download->path);
	*download = (struct download){ .store = item->store };
	rc = find_on_disk(&transfer) ? 0 : get_file(&transfer, err);
	free(transfer.folder);
	return rc;
}

int download_item(const struct downloader *downloader, const struct item *item,
		  struct download *download, struct error *err)
{
	struct error first;

	if (download_copy(downloader, item, download, err) == 0)
		return 0;
	if (!item->twin)
		return -1;
	first = *err;
	if (download_copy(downloader, item->twin, download, err) == 0)
		return 0;
	return error_set(err, "%s; and its copy in S3: %s", first.message, err->message);
}
