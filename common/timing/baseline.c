#include "timing/baseline.h"

#include "testid/identity.h"

#define SEPARATOR "::"
/* MaxText's early baselines also held a total for each module. */
#define MODULE_TOTAL "::MODULE::"
#define FILE_INDENT 2

void baseline_init(struct baseline *baseline)
{
	*baseline = (struct baseline){ .entries = TABLE_INIT(struct baseline_entry) };
}

void baseline_release(struct baseline *baseline)
{
	table_release(&baseline->entries);
	buf_release(&baseline->key);
}

void baseline_add_recorded(const char *key, double seconds, void *context)
{
	struct baseline *baseline = context;

	if (strstr(key, SEPARATOR) && !strstr(key, MODULE_TOTAL))
		*(struct baseline_entry *)table_put(&baseline->entries, key) =
			(struct baseline_entry){ .before = seconds, .recorded = true };
}

struct baseline_entry *baseline_add_case(struct baseline *baseline, const struct flavor *flavor,
					 const struct case_record *execution)
{
	const char *classname = identity_class(execution);
	struct table *entries = &baseline->entries;
	struct buf *key = &baseline->key;
	struct baseline_entry *entry;

	buf_set(key, flavor->name);
	buf_puts(key, SEPARATOR);
	if (classname) {
		buf_puts(key, classname);
		buf_putc(key, '.');
	}
	buf_puts(key, execution->name);
	entry = table_value(entries, table_add(entries, key->data, key->len, NULL));
	entry->ran = true;
	if (execution->status == CASE_PASSED) {
		entry->passed = true;
		entry->now = MAX(entry->now, execution->seconds.value);
	}
	return entry;
}

const struct flavor *baseline_key_flavor(const char *key, const struct flavors *flavors)
{
	return flavors_find(flavors, key, (size_t)(strstr(key, SEPARATOR) - key));
}

const char *baseline_key_test(const char *key)
{
	return strstr(key, SEPARATOR) + strlen(SEPARATOR);
}

static bool is_pruned(const char *key, const struct flavors *flavors)
{
	const struct flavor *flavor = baseline_key_flavor(key, flavors);

	return flavor && flavor->unskipped && flavor_is_complete(flavors, flavor);
}

int baseline_save(const struct baseline *baseline, const struct flavors *flavors, const char *path,
		  struct error *err)
{
	struct duration_writer writer;
	size_t *order;

	if (duration_writer_open(&writer, path, FILE_INDENT, err) < 0)
		return -1;
	order = table_sorted(&baseline->entries);
	for (size_t i = 0; i < baseline->entries.count; i++) {
		const struct baseline_entry *entry = table_value(&baseline->entries, order[i]);
		const char *key = table_key(&baseline->entries, order[i]);

		if (entry->passed)
			duration_writer_add(&writer, key, entry->now);
		else if (entry->recorded && (entry->ran || !is_pruned(key, flavors)))
			duration_writer_add(&writer, key, entry->before);
	}
	free(order);
	return duration_writer_close(&writer, err);
}
