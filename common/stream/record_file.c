#include "stream/record_file.h"

#include <inttypes.h>

int record_file_read(struct source *source, record_file_fn *take, void *context, struct error *err)
{
	struct arena memory = { 0 };
	struct source_line line;
	int rc;

	while ((rc = source_line(source, &line, err)) > 0) {
		struct record_line record = { .text = line.text, .len = line.len };

		if (!*text_skip_space(line.text))
			continue;
		if (record_identify(&record, &memory, err) < 0 ||
		    take(&record, &memory, context, err) < 0) {
			rc = error_set(err, "line %" PRId64 ": %s", line.number, err->message);
			break;
		}
		arena_reset(&memory);
	}
	arena_release(&memory);
	return rc;
}
