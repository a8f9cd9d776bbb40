/* Any list of ids is refused or read, and each id that is read can be found again. */
#include "fuzz.h"
#include "testid/id_list.h"
#include "timing/node_ids.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct source *source = source_from_memory(data, size);
	struct id_list list = { 0 };
	struct buf found = BUF_INIT;
	struct error err = ERROR_INIT;
	struct node_ids *ids;

	if (id_list_parse(&list, source, &err) < 0)
		FUZZ_REQUIRE(*err.message);
	ids = node_ids_new(&list.ids, "/dev/null");
	for (size_t i = 0; i < list.ids.count; i++) {
		const char *id = table_key(&list.ids, i);

		FUZZ_REQUIRE(*id && !strpbrk(id, "\r\n") && id_ungrouped_len(id) <= strlen(id));
		if (!strchr(id, '@'))
			FUZZ_REQUIRE(
				node_ids_find(ids, &(struct case_record){ .name = id }, &found));
	}
	node_ids_free(ids);
	buf_release(&found);
	id_list_release(&list);
	source_free(source);
	return 0;
}
