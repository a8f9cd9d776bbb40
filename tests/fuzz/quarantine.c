/* Any quarantine file is refused or read, and an entry that is read matches its own text. */
#include "fuzz.h"
#include "judge/quarantine_match.h"

/* Each is tried against all globs. */
#define MAX_ENTRIES_TRIED 16

static bool finds(struct quarantine_index *index, size_t test, size_t entry)
{
	struct tags found = quarantine_index_find(index, test, NULL);

	for (size_t i = 0; i < found.count; i++)
		if (found.items[i] == entry)
			return true;
	return false;
}

static void check_entry(const struct quarantine_file *file, size_t number)
{
	const struct quarantine_entry *entry = &file->entries.items[number];
	struct quarantine_index *index;
	struct tally tally;

	tally_init(&tally);
	tally_add(&tally,
		  &(struct case_record){ .name = entry->method ? entry->method : entry->text,
					 .classname = entry->class_prefix,
					 .status = CASE_FAILED });
	index = quarantine_index_new(file, &tally);
	FUZZ_REQUIRE(finds(index, 0, number));
	for (size_t i = 0; i < entry->configs.count; i++)
		FUZZ_REQUIRE(quarantine_entry_holds_in(entry, entry->configs.items[i]));
	for (size_t i = 0; i < entry->platforms.count; i++)
		FUZZ_REQUIRE(quarantine_entry_holds_in(entry, entry->platforms.items[i]));
	quarantine_index_free(index);
	tally_release(&tally);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct source *source = source_from_memory(data, size);
	struct quarantine_file file = { 0 };
	struct error err = ERROR_INIT;

	if (quarantine_file_read(&file, source, &err) < 0)
		FUZZ_REQUIRE(*err.message && !file.entries.count);
	for (size_t i = 0; i < MIN(file.entries.count, MAX_ENTRIES_TRIED); i++)
		check_entry(&file, i);
	quarantine_file_release(&file);
	source_free(source);
	return 0;
}
