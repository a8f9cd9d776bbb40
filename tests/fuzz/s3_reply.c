/* Any reply from S3 is refused or read, and any keys in it can be settled into a list. */
#include "remote/s3/reply.h"

#include "base/path.h"
#include "fuzz.h"
#include "remote/artifact_list.h"
#include "shards/artifact_names.h"

/* A key that starts with "g" stands for an artifact on GitHub, so that there are twins. */
static void add_item(struct artifact_list *list, const char *key)
{
	struct item item = { .name = path_base(key), .origin.attempt = artifact_name_attempt(key) };

	if (*key == 'g') {
		item.origin.attempt = MAX(item.origin.attempt, 1);
	} else {
		item.store = STORE_S3;
		item.key = item.place = key;
	}
	*VECTOR_PUSH(list->items) = item;
}

static void check_settled(const struct artifact_list *list, size_t listed)
{
	const struct item *items = list->items.items;
	int64_t last = list->run.attempt;
	size_t twins = 0;

	for (size_t i = 0; i < list->items.count; i++) {
		int64_t attempt = items[i].origin.attempt;

		FUZZ_REQUIRE(!last || attempt <= last);
		FUZZ_REQUIRE(!i || attempt <= items[i - 1].origin.attempt);
		FUZZ_REQUIRE(!items[i].origin.superseded || attempt < items[0].origin.attempt);
		twins += items[i].twin != NULL;
	}
	FUZZ_REQUIRE(list->items.count + twins + (size_t)list->other_attempts == listed);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct artifact_list list = { .run.attempt = (int64_t)(size % 4),
				      .selection = &(struct selection){ 0 } };
	struct s3_reply reply = { 0 };
	struct error err = ERROR_INIT;

	if (s3_reply_parse(&reply, (const char *)data, size, &err) < 0)
		FUZZ_REQUIRE(*err.message);
	for (size_t i = 0; i < reply.objects.count; i++) {
		const struct s3_object *object = &reply.objects.items[i];

		FUZZ_REQUIRE(*object->key && (!object->bytes.known || object->bytes.value >= 0));
		add_item(&list, object->key);
	}
	artifact_list_settle(&list);
	check_settled(&list, reply.objects.count);
	artifact_list_release(&list);
	s3_reply_release(&reply);
	return 0;
}
