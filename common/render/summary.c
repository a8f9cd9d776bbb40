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

static void add_headline(struct sheet *sheet)
{
	static const char *const marks[] = {
		[MOOD_GOOD] = "✅", [MOOD_DOUBTFUL] = "⚠️", [MOOD_BAD] = "❌"
	};

	buf_printf(sheet->out, "## %s ", marks[wording_mood(sheet->findings)]);
	if (sheet->findings->title) {
		markdown_add_prose(sheet->out, sheet->findings->title);
		buf_puts(sheet->out, ": ");
	}
	wording_add_headline(sheet->out, sheet->findings);
	buf_puts(sheet->out, "\n\n");
}

static void add_advice(struct sheet *sheet)
{
	struct buf steps = BUF_INIT;
	bool several;

	wording_add_advice(&steps, sheet->findings);
	several = steps.len && strchr(steps.data, '\n')[1];
	for (const char *at = buf_text(&steps); *at;) {
		size_t len = strcspn(at, "\n") + 1;

		buf_puts(sheet->out, several ? "- " : "");
		buf_add(sheet->out, at, len);
		at += len;
	}
	buf_puts(sheet->out, steps.len ? "\n" : "");
	buf_release(&steps);
}

static void add_counts(struct sheet *sheet)
{
	const struct origin *run = &sheet->findings->origin;
	struct buf *out = sheet->out;
	size_t start = out->len;

	wording_add_counts(out, sheet->findings);
	if (run->sha) {
		buf_puts(out, out->len > start ? " · commit " : "Commit ");
		sheet_add_commit(sheet, run->sha);
	}
	link_to_run(&sheet->url, run);
	if (sheet->url.len) {
		buf_puts(out, out->len > start ? " · [run" : "[Run");
		if (run->attempt > 1)
			buf_printf(out, ", attempt %" PRId64, run->attempt);
		buf_printf(out, "](%s)", sheet->url.data);
	}
	if (out->len > start)
		buf_puts(out, "\n\n");
}

static void add_labelled(struct sheet *sheet, const char *label, const char *message)
{
	buf_puts(sheet->out, "**");
	markdown_add_prose(sheet->out, label);
	buf_puts(sheet->out, ":** ");
	markdown_add_prose(sheet->out, message);
}

static void add_problem(struct sheet *sheet, const void *items, size_t index)
{
	const struct problem_record *problem = ((const struct problem_list *)items)->items[index];

	add_labelled(sheet, text_or(problem->kind, "problem"), problem->message);
	sheet_add_reference(sheet, "see more", problem->url);
}

static void add_missing_evidence(struct sheet *sheet)
{
	const struct problem_list *errors = &sheet->findings->errors;

	if (!errors->count)
		return;
	sheet_add_heading(sheet, "Missing evidence", errors->count);
	sheet_add_list(sheet, &(struct sheet_rows){ "problem", errors->count, SHEET_OPEN_ROWS,
						    add_problem, errors });
}

static void add_gate(struct sheet *sheet, const void *items, size_t index)
{
	const struct gate_record *gate = ((const struct gate_record *const *)items)[index];

	add_labelled(sheet, text_or(gate->name, "gate"), gate->message);
}

static void add_gates(struct sheet *sheet)
{
	size_t count = sheet->findings->gates.count;

	if (!count)
		return;
	sheet_add_heading(sheet, "Gates that tripped", count);
	sheet_add_list(sheet, &(struct sheet_rows){ "gate", count, SHEET_OPEN_ROWS, add_gate,
						    sheet->findings->gates.items });
}

static void add_warnings(struct sheet *sheet)
{
	const struct problem_list *warnings = &sheet->findings->warnings;

	if (!warnings->count)
		return;
	sheet_open_counted_fold(sheet, warnings->count, "warning", "");
	sheet_add_list(sheet, &(struct sheet_rows){ "warning", warnings->count, SHEET_NEVER_FOLDED,
						    add_problem, warnings });
	sheet_close_fold(sheet);
}

static void draft(struct sheet *sheet)
{
	static void (*const sections[])(struct sheet *) = {
		add_headline,	       add_advice,	    add_counts,
		add_missing_evidence,  add_gates,	    sheet_add_failures,
		sheet_add_other_tests, sheet_add_reenabled, sheet_add_slower,
		sheet_add_coverage,    sheet_add_totals,    sheet_add_removed,
		add_warnings,
	};

	buf_clear(sheet->out);
	for (size_t i = 0; i < ARRAY_LEN(sections); i++)
		sections[i](sheet);
}

/*
 * Drafts with ever fewer rows a section until one fits. Cutting a finished text could end inside
 * a fence or a fold, and would let one long section crowd out all that follow it.
 */
void summary_render(const struct findings *findings, size_t max_bytes, struct buf *out)
{
	struct sheet sheet = { .findings = findings, .out = out, .rows = MAX_SECTION_ROWS };

	for (draft(&sheet); out->len > max_bytes && sheet.rows; draft(&sheet))
		sheet.rows = sheet.rows * 3 / 4;
	if (out->len > max_bytes) {
		buf_clear(out);
		add_headline(&sheet);
		buf_puts(out, "_The rest is left out for lack of space._\n");
	}
	if (out->len > max_bytes)
		buf_clear(out);
	buf_release(&sheet.url);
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
	summary_render(findings, SUMMARY_MAX_FILE_BYTES - MIN(taken, SUMMARY_MAX_FILE_BYTES),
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
