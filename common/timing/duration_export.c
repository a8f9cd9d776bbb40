#include "timing/duration_export.h"

#include "testid/id_list.h"
#include "testid/identity.h"

/* Reports round quick tests to nothing, and pytest-split fails on a run of zeros. */
#define SECONDS_FOR_ZERO 0.001
#define FILE_INDENT 4

void duration_export_init(struct duration_export *export, struct node_ids *ids)
{
	*export = (struct duration_export){ .ids = ids, .times = TABLE_INIT(double) };
}

void duration_export_release(struct duration_export *export)
{
	table_release(&export->times);
	table_release(&export->grouped);
	table_release(&export->unmatched);
	buf_release(&export->id);
}

/* Behind its file, where that is known, so that a list of files can be weighed. */
static void add_own_id(struct buf *out, const struct case_record *execution)
{
	const char *file = execution->inferred ? execution->reported_file : execution->file;
	const char *class = identity_class(execution);

	if (file && !text_equals(file, class))
		buf_printf(out, "%s::", file);
	identity_add(out, &(struct case_record){ .classname = class, .name = execution->name });
}

void duration_export_add_case(struct duration_export *export, const struct case_record *execution)
{
	double *seconds;
	size_t len;
	bool found = node_ids_find(export->ids, execution, &export->id);

	if (!found && !node_id_is_needed(execution)) {
		add_own_id(&export->id, execution);
	} else if (!found) {
		identity_add(&export->id, execution);
		table_insert(&export->unmatched, buf_text(&export->id));
		return;
	}
	seconds = table_put(&export->times, export->id.data);
	*seconds = MAX(*seconds, execution->seconds.value);
	export->matched = export->times.count;
	len = id_ungrouped_len(export->id.data);
	if (len < export->id.len)
		table_add(&export->grouped, export->id.data, len, NULL);
}

void duration_export_add_earlier(const char *id, double seconds, void *context)
{
	struct duration_export *export = context;
	size_t len = id_ungrouped_len(id);

	/* A test whose xdist group has changed must not keep the old group or time by its old key.
	 */
	if (table_find(&export->times, id, len) >= export->matched &&
	    table_find(&export->grouped, id, len) == TABLE_ABSENT && !table_has(&export->times, id))
		*(double *)table_put(&export->times, id) = seconds;
}

int duration_export_save(const struct duration_export *export, const char *path, struct error *err)
{
	struct duration_writer writer;
	size_t *order;

	if (duration_writer_open(&writer, path, FILE_INDENT, err) < 0)
		return -1;
	order = table_sorted(&export->times);
	for (size_t i = 0; i < export->times.count; i++) {
		double seconds = *(double *)table_value(&export->times, order[i]);

		duration_writer_add(&writer, table_key(&export->times, order[i]),
				    seconds > 0 ? seconds : SECONDS_FOR_ZERO);
	}
	free(order);
	return duration_writer_close(&writer, err);
}
