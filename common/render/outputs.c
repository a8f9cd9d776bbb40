#include "render/outputs.h"

#include <inttypes.h>
#include <math.h>

#include "base/fs.h"

/* Rounded down, so that 100 means all. The nudge keeps 0.29 from being taken for 0.2899. */
static double to_hundredths(double percent)
{
	return floor(percent * 100 + 1e-9) / 100;
}

int outputs_append(const struct findings *findings, const char *path, struct error *err)
{
	const struct summary_record *summary = &findings->summary;
	const struct {
		const char *name;
		int64_t value;
	} counts[] = {
		{ "tests", summary->tests },
		{ "passed", summary->passed },
		{ "failed", summary->failed },
		{ "errored", summary->errored },
		{ "crashed", summary->crashed },
		{ "flaky", summary->flaky },
		{ "skipped", summary->skipped },
		{ "cases", summary->cases },
		{ "red", summary->red },
		{ "new", (int64_t)findings->tests[STANDING_NEW].count },
		{ "quarantined", summary->quarantined },
	};
	struct buf text = BUF_INIT;
	int rc;

	buf_printf(&text, "result=%s\ncomplete=%s\n", run_result_names[summary->result],
		   summary->complete ? "true" : "false");
	for (size_t i = 0; i < ARRAY_LEN(counts); i++)
		buf_printf(&text, "%s=%" PRId64 "\n", counts[i].name, counts[i].value);
	if (findings->coverage && findings->coverage->percent.known) {
		buf_puts(&text, "coverage=");
		number_add_real(&text, to_hundredths(findings->coverage->percent.value));
		buf_putc(&text, '\n');
	}
	rc = fs_append(path, text.data, text.len, err);
	buf_release(&text);
	return rc;
}
