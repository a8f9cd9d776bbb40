#include "keep/shelf.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/env.h"
#include "history/run.h"
#include "remote/github_run.h"

#define MAX_PAGES 10
/* Keys count down from here, so that a bucket lists the newest first. */
#define END_OF_TIME INT64_C(9999999999)

void shelf_init(struct shelf *shelf, const struct shelf_options *options, const char *repo)
{
	char *identity =
		xasprintf("%s\n%s\n%s", text_or(repo, ""), options->base_branch, options->key);
	char *name =
		xasprintf(OWN_HISTORY_PREFIX "%.16s", digest_text(DIGEST_SHA256, identity).text);

	*shelf = (struct shelf){ .options = options,
				 .repo = repo,
				 .github = github_new(&options->retry) };
	shelf->name = arena_strdup(&shelf->memory, name);
	if (options->s3_url)
		shelf->s3 = s3_new(options->s3_url, &options->retry);
	free(name);
	free(identity);
}

void shelf_release(struct shelf *shelf)
{
	github_free(shelf->github);
	s3_free(shelf->s3);
	free(shelf->copies.items);
	arena_release(&shelf->memory);
}

static int fail(struct shelf *shelf, const char *kind)
{
	shelf->refused = !shelf->s3 && github_is_refusal(kind);
	return -1;
}

struct search {
	struct shelf *shelf;
	const char *default_branch;
	int64_t pages, last_created;
	bool unordered;
};

/* A run under workflow_run is on the default branch, whichever it reports on. */
static void take_artifact(const json_t *json, void *context)
{
	struct search *search = context;
	struct shelf *shelf = search->shelf;
	const json_t *run = json_object_get(json, "workflow_run");
	const char *branch = json_get_text(run, "head_branch");
	struct shelved copy = { 0 };
	char *id;

	github_item_from_json(&copy.item, json, &shelf->memory);
	search->unordered |= search->last_created && copy.item.created > search->last_created;
	search->last_created = copy.item.created;
	if (copy.item.expired || !text_equals(copy.item.name, shelf->name) ||
	    json_get_int(run, "repository_id") != json_get_int(run, "head_repository_id") ||
	    !(text_equals(branch, shelf->options->base_branch) ||
	      text_equals(branch, search->default_branch)))
		return;
	id = xasprintf("%" PRId64, copy.item.id);
	copy.id = arena_strdup(&shelf->memory, id);
	copy.item.origin =
		(struct origin){ .repo = shelf->repo, .run_id = json_get_int(run, "id") };
	*VECTOR_PUSH(shelf->copies) = copy;
	free(id);
}

/* No order is promised. Ids do not follow time, but seldom stray from it by a whole page. */
static bool has_enough(void *context)
{
	struct search *search = context;
	size_t enough = search->unordered ? SHELF_MAX_COPIES : SHELF_MAX_COPIES / 6;

	return ++search->pages >= MAX_PAGES || search->shelf->copies.count >= enough;
}

static int compare_newest_first(const void *a, const void *b)
{
	const struct item *one = &((const struct shelved *)a)->item;
	const struct item *other = &((const struct shelved *)b)->item;
	int order = COMPARE(other->created, one->created);

	return order ? order : COMPARE(other->id, one->id);
}

static int list_artifacts(struct shelf *shelf, struct error *err)
{
	struct search search = { .shelf = shelf };
	const struct github_listing listing = { "artifacts", take_artifact, has_enough, &search };
	struct github_call call = { .permission = GITHUB_READ_ACTIONS };
	struct github_reply reply;
	json_t *event;
	char *path;
	int rc;

	if (github_need_token(shelf->github, err) < 0)
		return fail(shelf, "no-token");
	if (!github_is_repo(shelf->repo))
		return error_set(err, "the repository is unknown; set GITHUB_REPOSITORY");
	event = origin_read_event();
	search.default_branch =
		json_get_text(json_object_get(event, "repository"), "default_branch");
	call.path = path = xasprintf("/repos/%s/actions/artifacts?name=%s&per_page=%s", shelf->repo,
				     shelf->name, GITHUB_PAGE_SIZE);
	rc = github_list(shelf->github, &call, &listing, &reply, err);
	VECTOR_SORT(shelf->copies, compare_newest_first);
	shelf->copies.count = MIN(shelf->copies.count, SHELF_MAX_COPIES);
	if (rc == 0 && !shelf->copies.count && search.pages >= MAX_PAGES)
		rc = error_set(err, "none of the newest %d pages of artifacts named %s is %s's",
			       MAX_PAGES, shelf->name, shelf->options->base_branch);
	else if (rc < 0)
		fail(shelf, reply.kind);
	json_decref(event);
	free(path);
	return rc;
}

static char *make_prefix(const struct shelf *shelf)
{
	const char *folder = s3_url_key(shelf->options->s3_url);

	return xasprintf("%s%s%s/", folder, *folder && !text_ends_with(folder, "/") ? "/" : "",
			 shelf->name);
}

/* Ends the listing, by failing, once the shelf is full. */
static int take_object(const struct s3_object *object, void *context, struct error *err)
{
	struct shelf *shelf = context;
	const char *key = arena_strdup(&shelf->memory, object->key), *id = strrchr(key, '/') + 1;
	struct item item = { .store = STORE_S3, .name = id, .bytes = object->bytes, .key = key };
	const char *at = id;
	int64_t countdown;

	if (number_take(&at, &countdown) && *at++ == '-' && number_take(&at, &item.origin.run_id))
		*VECTOR_PUSH(shelf->copies) = (struct shelved){ id, item };
	return shelf->copies.count < SHELF_MAX_COPIES ? 0 : error_set(err, "the shelf is full");
}

int shelf_list(struct shelf *shelf, struct error *err)
{
	char *prefix;
	int rc;

	if (!shelf->s3)
		return list_artifacts(shelf, err);
	prefix = make_prefix(shelf);
	rc = s3_list(shelf->s3, prefix, take_object, shelf, err);
	free(prefix);
	return shelf->copies.count == SHELF_MAX_COPIES ? 0 : rc;
}

/*
 * Any run may upload under any name, and several events give a stranger's code the base branch's
 * name. Under workflow_run only the default branch's own workflow can have run.
 */
static int is_trusted(struct shelf *shelf, const struct shelved *copy, struct error *err)
{
	char *path =
		xasprintf("/repos/%s/actions/runs/%" PRId64, shelf->repo, copy->item.origin.run_id);
	const struct github_call call = { .path = path, .permission = GITHUB_READ_ACTIONS };
	struct github_reply reply;
	struct github_run maker;
	int rc = github_request(shelf->github, &call, &reply, err);

	free(path);
	if (rc < 0)
		return reply.status == HTTP_NOT_FOUND ? 0 : fail(shelf, reply.kind);
	github_run_from_json(&maker, reply.json, shelf->repo, &shelf->memory);
	json_decref(reply.json);
	if (text_equals(maker.origin.event, "workflow_run"))
		return !maker.origin.fork;
	return maker.origin.event &&
	       origin_is_of_branch(&maker.origin, shelf->options->base_branch);
}

static void ignore_progress(size_t bytes, void *context)
{
	(void)bytes, (void)context;
}

int shelf_get(struct shelf *shelf, const struct shelved *copy, const char *dir, char **path,
	      struct error *err)
{
	const struct downloader downloader = { shelf->github, shelf->s3, dir, ignore_progress,
					       NULL };
	struct download download = { 0 };
	int rc = shelf->s3 ? 1 : is_trusted(shelf, copy, err);

	if (rc <= 0)
		return rc;
	if (download_item(&downloader, &copy->item, &download, err) == 0) {
		*path = download.path;
		return 1;
	}
	free(download.path);
	return text_equals(download.kind, "expired-artifact") ? 0 : fail(shelf, download.kind);
}

int shelf_put(struct shelf *shelf, const char *path, struct error *err)
{
	static const char *const headers[] = { "Content-Type: application/octet-stream" };
	struct http_upload file = { .fd = open(path, O_RDONLY | O_CLOEXEC) };
	char *prefix = make_prefix(shelf), *key = NULL;
	struct stat info;
	int rc;

	if (file.fd < 0 || fstat(file.fd, &info) < 0) {
		rc = error_errno(err, "cannot read %s", path);
	} else {
		file.bytes = info.st_size;
		key = xasprintf("%s%010" PRId64 "-%" PRId64 "-%.8s", prefix,
				END_OF_TIME - (int64_t)time(NULL), env_number("GITHUB_RUN_ID"),
				digest_file(DIGEST_SHA256, file.fd).text);
		rc = s3_put(shelf->s3, key, &file, (struct texts){ headers, ARRAY_LEN(headers) },
			    err);
	}
	if (file.fd >= 0)
		close(file.fd);
	free(key);
	free(prefix);
	return rc;
}
