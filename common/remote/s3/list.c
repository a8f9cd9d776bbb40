#include "remote/s3/list.h"

#include "base/path.h"
#include "base/table.h"
#include "remote/placeholders.h"
#include "shards/artifact_names.h"

struct survey {
	struct s3 *s3;
	struct artifact_list *list;
	const char *pattern;
	int64_t attempt; /* What {attempt} stands for; 0 if it is absent or each key is to say. */
	bool any_attempt;
	struct buf listed; /* The prefix that S3 is asked for. */
	struct buf prefix; /* The whole pattern, filled in for the key at hand. */
	struct table keys;
};

static int fill(struct buf *out, const char *pattern, const struct survey *survey, int64_t attempt,
		struct error *err)
{
	struct origin origin = survey->list->run;

	origin.attempt = attempt;
	buf_clear(out);
	return placeholders_fill(out, pattern, &origin, err);
}

/* To S3 a prefix is plain bytes, so that run/1 would also bring in run/10. */
static bool is_under(const char *key, const struct survey *survey)
{
	const struct buf *prefix = &survey->prefix;
	const char *rest = text_after(key, buf_text(prefix));

	if (!rest || !prefix->len)
		return rest != NULL;
	if (text_ends_with(survey->pattern, PLACEHOLDER_REPO))
		return *rest == '/';
	return !(ascii_is_digit(prefix->data[prefix->len - 1]) && ascii_is_digit(*rest));
}

static void add_item(struct survey *survey, const struct s3_object *object, int64_t attempt)
{
	struct artifact_list *list = survey->list;
	const char *prefix = buf_text(&survey->prefix);
	const char *key = arena_strdup(&list->memory, object->key);
	const char *rest = key + survey->prefix.len;
	struct item *item = VECTOR_PUSH(list->items);

	*item = (struct item){ .store = STORE_S3,
			       .name = path_base(key),
			       .origin = list->run,
			       .bytes = object->bytes,
			       .key = key,
			       .place =
				       *rest == '/' ? rest + 1 : key + (path_base(prefix) - prefix),
			       .etag = arena_strdup(&list->memory, object->etag) };
	item->origin.attempt = attempt ? attempt : artifact_name_attempt(key);
}

static int take_object(const struct s3_object *object, void *context, struct error *err)
{
	struct survey *survey = context;
	const char *rest = object->key + survey->listed.len;
	const char *name = path_base(object->key);
	int64_t attempt = survey->attempt;

	if (survey->any_attempt && (!number_take(&rest, &attempt) || !attempt))
		return 0;
	if (fill(&survey->prefix, survey->pattern, survey, attempt, err) < 0)
		return -1;
	/* A key that ends in a slash stands for a folder. */
	if (!*name || !is_under(object->key, survey) || !artifact_list_wants(survey->list, name) ||
	    !table_insert(&survey->keys, object->key))
		return 0;
	if (survey->keys.count > S3_MAX_OBJECTS)
		return error_set(err, "more than %d objects match; narrow the prefix or --name",
				 S3_MAX_OBJECTS);
	add_item(survey, object, attempt);
	return 0;
}

static int list_under(struct survey *survey, const char *pattern, struct error *err)
{
	size_t count_before = survey->list->items.count;

	if (fill(&survey->listed, pattern, survey, survey->attempt, err) == 0 &&
	    s3_list(survey->s3, buf_text(&survey->listed), take_object, survey, err) == 0)
		return 0;
	survey->list->items.count = count_before;
	return error_set(err, "cannot list " S3_SCHEME "%s/%s: %s", s3_bucket(survey->s3),
			 buf_text(&survey->listed), err->message);
}

int s3_list_artifacts(struct s3 *s3, const char *prefix, struct artifact_list *list,
		      struct error *err)
{
	struct survey survey = { .s3 = s3, .list = list, .pattern = prefix };
	const char *attempt_at = strstr(prefix, PLACEHOLDER_ATTEMPT);
	int64_t last = list->run.attempt;
	int rc = 0;

	if (!attempt_at) {
		rc = list_under(&survey, prefix, err);
	} else if (last) {
		int64_t first = list->selection->only_attempt ? last : 1;

		for (survey.attempt = last; rc == 0 && survey.attempt >= first; survey.attempt--)
			rc = list_under(&survey, prefix, err);
	} else {
		char *head = xstrndup(prefix, (size_t)(attempt_at - prefix));

		survey.any_attempt = true;
		rc = list_under(&survey, head, err);
		free(head);
	}
	buf_release(&survey.listed);
	buf_release(&survey.prefix);
	table_release(&survey.keys);
	return rc;
}
