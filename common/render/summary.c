/* The summary's head, the order of its sections, and its budget. */
#include "render/summary.h"

#include <inttypes.h>
#include <sys/stat.h>

#include "base/fs.h"
#include "base/outfile.h"
#include "render/markdown.h"
#include "render/summary_parts.h"
#include "render/wording.h"

#define MAX_SECTION_ROWS 1000

static void add_headline(struct summary *summary)
{
	static const char *const marks[] = {
		[MOOD_GOOD] = "✅", [MOOD_DOUBTFUL] = "⚠️", [MOOD_BAD] = "❌"
	};

	buf_printf(summary->out, "## %s ", marks[wording_mood(summary->findings)]);
	if (summary->findings->title) {
		markdown_add_prose(summary->out, summary->findings->title);
		buf_puts(summary->out, ": ");
	}
	wording_add_headline(summary->out, summary->findings);
	buf_puts(summary->out, "\n\n");
}

static void add_advice(struct summary *summary)
{
	struct buf steps = BUF_INIT;
	bool several;

	wording_add_advice(&steps, summary->findings);
	several = steps.len && strchr(steps.data, '\n')[1];
	for (const char *at = buf_text(&steps); *at;) {
		size_t len = strcspn(at, "\n") + 1;

		buf_puts(summary->out, several ? "- " : "");
		buf_add(summary->out, at, len);
		at += len;
	}
	buf_puts(summary->out, steps.len ? "\n" : "");
	buf_release(&steps);
}

static void add_counts(struct summary *summary)
{
	const struct origin *run = &summary->findings->origin;
	struct buf *out = summary->out;
	size_t start = out->len;

	wording_add_counts(out, summary->findings);
	if (run->sha) {
		buf_puts(out, out->len > start ? " · commit " : "Commit ");
		markdown_add_commit(out, run, run->sha);
	}
	link_to_run(&summary->url, run);
	if (summary->url.len) {
		buf_puts(out, out->len > start ? " · [run" : "[Run");
		if (run->attempt > 1)
			buf_printf(out, ", attempt %" PRId64, run->attempt);
		buf_printf(out, "](%s)", summary->url.data);
	}
	link_to_web(&summary->url, summary->findings->page_url);
	if (summary->url.len)
		buf_printf(out, "%s[**%s report**](%s)", out->len > start ? " · " : "",
			   out->len > start ? "full" : "Full", summary->url.data);
	if (out->len > start)
		buf_puts(out, "\n\n");
	summary_add_caveats(summary, FIGURE_COUNTS);
}

static void draft(struct summary *summary)
{
	static void (*const sections[])(struct summary *) = {
		add_headline,
		add_advice,
		add_counts,
		summary_add_missing_evidence,
		summary_add_gates,
		summary_add_failures,
		summary_add_other_tests,
		summary_add_reenabled,
		summary_add_slower,
		summary_add_coverage,
		summary_add_totals,
		summary_add_removed,
		summary_add_warnings,
	};

	buf_clear(summary->out);
	for (size_t i = 0; i < ARRAY_LEN(sections); i++)
		sections[i](summary);
}

/*
 * Drafts with ever fewer rows a section until one fits. Cutting a finished text could end inside
 * a fence or a fold, and would let one long section crowd out all that follow it.
 */
void summary_render(const struct findings *findings, size_t max_bytes, bool with_output,
		    struct buf *out)
{
	struct summary summary = { .findings = findings,
				   .out = out,
				   .rows = MAX_SECTION_ROWS,
				   .with_output = with_output };

	for (draft(&summary); out->len > max_bytes && summary.rows; draft(&summary))
		summary.rows = summary.rows * 3 / 4;
	if (out->len > max_bytes) {
		buf_clear(out);
		add_headline(&summary);
		buf_puts(out, "_The rest is left out for lack of space._\n");
	}
	if (out->len > max_bytes)
		buf_clear(out);
	buf_release(&summary.url);
	arena_release(&summary.test_memory);
}

int summary_append(const struct findings *findings, const char *path, struct error *err)
{
	bool standard = text_equals(path, "-");
	struct buf report = BUF_INIT, text = BUF_INIT;
	size_t taken = 1; /* "Under" the limit, however it is compared. */
	struct stat info;
	int rc = 0;

	if (!standard && stat(path, &info) == 0 && info.st_size > 0) {
		buf_puts(&text, "\n\n"); /* Ends whatever block the file stops in. */
		taken += text.len + (size_t)info.st_size;
	}
	summary_render(findings, SUMMARY_MAX_FILE_BYTES - MIN(taken, SUMMARY_MAX_FILE_BYTES), true,
		       &report);
	buf_add(&text, report.data, report.len);
	if (report.len && standard)
		rc = outfile_save(path, text.data, text.len, err) < 0 ? -1 : 1;
	else if (report.len)
		rc = fs_make_parents(path, err) < 0 || fs_append(path, text.data, text.len, err) < 0
			     ? -1
			     : 1;
	buf_release(&report);
	buf_release(&text);
	return rc;
}
