#include "remote/github_check.h"

#include <inttypes.h>
#include <time.h>
#include <unistd.h>

#include "remote/url.h"

#define PERMISSION "checks: write"
#define ANNOTATIONS_PER_REQUEST 50
#define MAX_SENDS 3
/* The API demands a path. This is the one that the runner gives an annotation without a file. */
#define NO_PATH ".github"

struct delivery {
	struct github *github;
	const struct github_target *target;
	const struct github_check *check;
	struct github_reply *reply;
	char *external_id; /* Finds the check run again if the reply to its creation is lost. */
	int64_t id;	   /* 0 until it exists. */
	size_t sent, end;  /* The annotations that GitHub has, and will have after this request. */
};

static json_t *built(json_t *json)
{
	if (!json)
		out_of_memory();
	return json;
}

static json_t *pack_annotation(const struct github_annotation *annotation)
{
	json_int_t first = MIN(MAX(annotation->first_line, 1), INT32_MAX);
	json_int_t last = MIN(MAX(annotation->last_line, first), INT32_MAX);

	return built(json_pack("{s:s, s:I, s:I, s:s, s:s, s:s}", "path",
			       text_or(annotation->path, NO_PATH), "start_line", first, "end_line",
			       last, "annotation_level", annotation->level, "title",
			       annotation->title, "message", annotation->message));
}

/* The check run is complete from the start, so that a cancelled step cannot leave it pending. */
static json_t *pack_request(const struct delivery *delivery)
{
	const struct github_check *check = delivery->check;
	json_t *annotations = built(json_array()), *output;

	for (size_t i = delivery->sent; i < delivery->end; i++)
		json_array_append_new(annotations, pack_annotation(&check->annotations.items[i]));
	output = built(json_pack("{s:s, s:s, s:s*, s:o}", "title", check->title, "summary",
				 check->summary, "text", check->text, "annotations", annotations));
	if (delivery->id)
		return built(json_pack("{s:o}", "output", output));
	return built(json_pack("{s:s, s:s, s:s, s:s*, s:s, s:s, s:o}", "name", check->name,
			       "head_sha", delivery->target->run.sha, "external_id",
			       delivery->external_id, "details_url", check->url, "status",
			       "completed", "conclusion", check->conclusion, "output", output));
}

/* On the check run, or on their collection until it exists. Gives the reply's JSON in answer. */
static int call_check_run(struct delivery *delivery, const char *method, const json_t *body,
			  json_t **answer, struct error *err)
{
	struct github_call call = { .method = method, .body = body, .permission = PERMISSION };
	struct buf path = BUF_INIT;
	int rc;

	buf_printf(&path, "/repos/%s/check-runs", delivery->target->run.repo);
	if (delivery->id)
		buf_printf(&path, "/%" PRId64, delivery->id);
	call.path = path.data;
	rc = github_request(delivery->github, &call, delivery->reply, err);
	*answer = delivery->reply->json;
	delivery->reply->json = NULL;
	buf_release(&path);
	return rc;
}

static int send_batch(struct delivery *delivery, struct error *err)
{
	json_t *body = pack_request(delivery), *answer;
	int rc = call_check_run(delivery, delivery->id ? "PATCH" : "POST", body, &answer, err);

	if (!delivery->id)
		delivery->id = json_get_int(answer, "id");
	if (rc == 0 && !delivery->id)
		rc = error_set(err, "GitHub's reply names no check run; check GITHUB_API_URL");
	json_decref(answer);
	json_decref(body);
	return rc;
}

static void consider(const json_t *check_run, void *context)
{
	struct delivery *delivery = context;

	if (text_equals(json_get_text(check_run, "external_id"), delivery->external_id))
		delivery->id = json_get_int(check_run, "id");
}

static bool is_found(void *context)
{
	return ((const struct delivery *)context)->id != 0;
}

/* This and the next tell whether a request whose reply was lost was acted on: 1, 0 or -1. */
static int was_created(struct delivery *delivery, struct error *err)
{
	const struct github_listing listing = { "check_runs", consider, is_found, delivery };
	struct github_call call = { .permission = PERMISSION };
	struct buf path = BUF_INIT;
	int rc;

	buf_printf(&path, "/repos/%s/commits/", delivery->target->run.repo);
	url_add_encoded(&path, delivery->target->run.sha);
	buf_puts(&path, "/check-runs?filter=all&per_page=" GITHUB_PAGE_SIZE);
	url_add_parameter(&path, "check_name", delivery->check->name);
	call.path = path.data;
	rc = github_list(delivery->github, &call, &listing, delivery->reply, err);
	buf_release(&path);
	return rc < 0 ? -1 : delivery->id != 0;
}

static int was_appended(struct delivery *delivery, struct error *err)
{
	json_t *answer;
	int rc = call_check_run(delivery, NULL, NULL, &answer, err);
	int64_t count = json_get_int(json_object_get(answer, "output"), "annotations_count");

	json_decref(answer);
	return rc < 0 ? -1 : count > (int64_t)delivery->sent;
}

static int deliver_batch(struct delivery *delivery, struct error *err)
{
	struct error doubt;

	for (int sends = 1; send_batch(delivery, err) < 0; sends++) {
		int arrived;

		if (!delivery->reply->uncertain)
			return -1;
		arrived = delivery->id ? was_appended(delivery, &doubt)
				       : was_created(delivery, &doubt);
		if (arrived > 0)
			break;
		/* What the user needs to hear of is the first failure, not the look after it. */
		if (arrived < 0 || sends == MAX_SENDS) {
			delivery->reply->kind = "request-failed";
			return -1;
		}
	}
	delivery->sent = delivery->end;
	return 0;
}

static char *make_external_id(const struct origin *run)
{
	struct timespec now;

	clock_gettime(CLOCK_REALTIME, &now);
	return xasprintf("testpipe-%" PRId64 "-%jx-%lx-%jx", run->run_id, (uintmax_t)now.tv_sec,
			 (unsigned long)now.tv_nsec, (uintmax_t)getpid());
}

int github_check_create(struct github *github, const struct github_target *target,
			const struct github_check *check, struct github_reply *reply,
			struct error *err)
{
	struct delivery delivery = { .github = github,
				     .target = target,
				     .check = check,
				     .reply = reply,
				     .external_id = make_external_id(&target->run) };
	size_t count = check->annotations.count;
	int rc;

	do {
		delivery.end = MIN(delivery.sent + ANNOTATIONS_PER_REQUEST, count);
		rc = deliver_batch(&delivery, err);
	} while (rc == 0 && delivery.sent < count);
	if (rc < 0 && delivery.id)
		error_format(err, "it has only %zu of its %zu annotations: %s", delivery.sent,
			     count, err->message);
	free(delivery.external_id);
	return rc;
}
