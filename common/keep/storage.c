#include "keep/storage.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/env.h"
#include "history/run.h"
#include "remote/github_run.h"

#define MAX_PAGES 10
#define ENOUGH_IN_ORDER 50
/* Keys count down from here, so that a bucket lists the newest first. */
#define END_OF_TIME INT64_C(9999999999)

void storage_init(struct storage *storage, const struct storage_options *options, const char *repo)
{
	char *identity =
		xasprintf("%s\n%s\n%s", text_or(repo, ""), options->base_branch, options->key);
	char *name =
		xasprintf(OWN_HISTORY_PREFIX "%.16s", digest_text(DIGEST_SHA256, identity).text);

	*storage = (struct storage){ .options = options,
				     .repo = repo,
				     .github = github_new(&options->retry) };
	storage->name = arena_strdup(&storage->memory, name);
	if (options->s3_url)
		storage->s3 = s3_new(options->s3_url, &options->retry);
	free(name);
	free(identity);
}

void storage_release(struct storage *storage)
{
	github_free(storage->github);
	s3_free(storage->s3);
	free(storage->copies.items);
	arena_release(&storage->memory);
}

static int fail(struct storage *storage, const char *kind)
{
	storage->refused = !storage->s3 && github_is_refusal(kind);
	return -1;
}

struct search {
	struct storage *storage;
	const char *default_branch;
	int64_t pages, last_created;
	bool unordered;
};

/* A run under workflow_run is on the default branch, whichever it reports on. */
static void take_artifact(const json_t *json, void *context)
{
	struct search *search = context;
	struct storage *storage = search->storage;
	const json_t *run = json_object_get(json, "workflow_run");
	const char *branch = json_get_text(run, "head_branch");
	struct stored_copy copy = { 0 };
	char *id;

	github_item_from_json(&copy.item, json, &storage->memory);
	search->unordered |= search->last_created && copy.item.created > search->last_created;
	search->last_created = copy.item.created;
	if (copy.item.expired || !text_equals(copy.item.name, storage->name) ||
	    json_get_int(run, "repository_id") != json_get_int(run, "head_repository_id") ||
	    !(text_equals(branch, storage->options->base_branch) ||
	      text_equals(branch, search->default_branch)))
		return;
	id = xasprintf("%" PRId64, copy.item.id);
	copy.id = arena_strdup(&storage->memory, id);
	copy.item.origin =
		(struct origin){ .repo = storage->repo, .run_id = json_get_int(run, "id") };
	*VECTOR_PUSH(storage->copies) = copy;
	free(id);
}

/* No order is promised. Ids do not follow time, but seldom stray from it by a whole page. */
static bool has_enough(void *context)
{
	struct search *search = context;
	size_t enough = search->unordered ? STORAGE_MAX_COPIES : ENOUGH_IN_ORDER;

	return ++search->pages >= MAX_PAGES || search->storage->copies.count >= enough;
}

static int compare_newest_first(const void *a, const void *b)
{
	const struct item *one = &((const struct stored_copy *)a)->item;
	const struct item *other = &((const struct stored_copy *)b)->item;
	int order = COMPARE(other->created, one->created);

	return order ? order : COMPARE(other->id, one->id);
}

static int list_artifacts(struct storage *storage, struct error *err)
{
	struct search search = { .storage = storage };
	const struct github_listing listing = { "artifacts", take_artifact, has_enough, &search };
	struct github_call call = { .permission = GITHUB_READ_ACTIONS };
	struct github_reply reply;
	json_t *event;
	char *path;
	int rc;

	if (github_need_token(storage->github, err) < 0)
		return fail(storage, "no-token");
	if (!github_is_repo(storage->repo))
		return error_set(err, "the repository is unknown; set GITHUB_REPOSITORY");
	event = origin_read_event();
	search.default_branch =
		json_get_text(json_object_get(event, "repository"), "default_branch");
	call.path = path = xasprintf("/repos/%s/actions/artifacts?name=%s&per_page=%s",
				     storage->repo, storage->name, GITHUB_PAGE_SIZE);
	rc = github_list(storage->github, &call, &listing, &reply, err);
	VECTOR_SORT(storage->copies, compare_newest_first);
	storage->copies.count = MIN(storage->copies.count, STORAGE_MAX_COPIES);
	if (rc == 0 && !storage->copies.count && search.pages >= MAX_PAGES)
		rc = error_set(err, "none of the newest %d pages of artifacts named %s is %s's",
			       MAX_PAGES, storage->name, storage->options->base_branch);
	else if (rc < 0)
		fail(storage, reply.kind);
	json_decref(event);
	free(path);
	return rc;
}

static char *make_prefix(const struct storage *storage)
{
	const char *folder = s3_url_key(storage->options->s3_url);

	return xasprintf("%s%s%s/", folder, *folder && !text_ends_with(folder, "/") ? "/" : "",
			 storage->name);
}

/* Ends the listing, by failing, once it has enough. */
static int take_object(const struct s3_object *object, void *context, struct error *err)
{
	struct storage *storage = context;
	const char *key = arena_strdup(&storage->memory, object->key), *id = strrchr(key, '/') + 1;
	struct item item = { .store = STORE_S3, .name = id, .bytes = object->bytes, .key = key };
	const char *at = id;
	int64_t countdown;

	if (number_take(&at, &countdown) && *at++ == '-' && number_take(&at, &item.origin.run_id))
		*VECTOR_PUSH(storage->copies) = (struct stored_copy){ id, item };
	return storage->copies.count < STORAGE_MAX_COPIES ? 0 : error_set(err, "there are enough");
}

int storage_list(struct storage *storage, struct error *err)
{
	char *prefix;
	int rc;

	if (!storage->s3)
		return list_artifacts(storage, err);
	prefix = make_prefix(storage);
	rc = s3_list(storage->s3, prefix, take_object, storage, err);
	free(prefix);
	return storage->copies.count == STORAGE_MAX_COPIES ? 0 : rc;
}

/*
 * Any run may upload under any name, and several events give a stranger's code the base branch's
 * name. Under workflow_run only the default branch's own workflow can have run.
 */
static int is_trusted(struct storage *storage, const struct stored_copy *copy, struct error *err)
{
	char *path = xasprintf("/repos/%s/actions/runs/%" PRId64, storage->repo,
			       copy->item.origin.run_id);
	const struct github_call call = { .path = path, .permission = GITHUB_READ_ACTIONS };
	struct github_reply reply;
	struct github_run maker;
	int rc = github_request(storage->github, &call, &reply, err);

	free(path);
	if (rc < 0)
		return reply.status == HTTP_NOT_FOUND ? 0 : fail(storage, reply.kind);
	github_run_from_json(&maker, reply.json, storage->repo, &storage->memory);
	json_decref(reply.json);
	if (text_equals(maker.origin.event, "workflow_run"))
		return !maker.origin.fork;
	return maker.origin.event &&
	       origin_is_of_branch(&maker.origin, storage->options->base_branch);
}

static void ignore_progress(size_t bytes, void *context)
{
	(void)bytes, (void)context;
}

int storage_get(struct storage *storage, const struct stored_copy *copy, const char *dir,
		char **path, struct error *err)
{
	const struct downloader downloader = { storage->github, storage->s3, dir, ignore_progress,
					       NULL };
	struct download download = { 0 };
	int rc = storage->s3 ? 1 : is_trusted(storage, copy, err);

	if (rc <= 0)
		return rc;
	if (download_item(&downloader, &copy->item, &download, err) == 0) {
		*path = download.path;
		return 1;
	}
	free(download.path);
	return text_equals(download.kind, "expired-artifact") ? 0 : fail(storage, download.kind);
}

int storage_put(struct storage *storage, const char *path, struct error *err)
{
	static const char *const headers[] = { "Content-Type: application/octet-stream" };
	struct http_upload file = { .fd = open(path, O_RDONLY | O_CLOEXEC) };
	char *prefix = make_prefix(storage), *key = NULL;
	struct stat info;
	int rc;

	if (file.fd < 0 || fstat(file.fd, &info) < 0) {
		rc = error_errno(err, "cannot read %s", path);
	} else {
		file.bytes = info.st_size;
		key = xasprintf("%s%010" PRId64 "-%" PRId64 "-%.8s", prefix,
				END_OF_TIME - (int64_t)time(NULL), env_number("GITHUB_RUN_ID"),
				digest_file(DIGEST_SHA256, file.fd).text);
		rc = s3_put(storage->s3, key, &file, (struct texts){ headers, ARRAY_LEN(headers) },
			    err);
	}
	if (file.fd >= 0)
		close(file.fd);
	free(key);
	free(prefix);
	return rc;
}
