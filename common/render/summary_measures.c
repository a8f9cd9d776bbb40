/* The summary's sections on time, coverage and totals. */
#include <inttypes.h>

#include "render/markdown.h"
#include "render/summary_parts.h"
#include "render/wording.h"

#define RANGES_NAMED 20
#define SHARDS_DRAWN 32

static void add_slow_cells(struct summary *summary, const void *items, size_t index)
{
	const struct slow_record *slow = ((const struct slow_record *const *)items)[index];

	if (slow->kind == SLOW_SLOWER_CONFIG)
		buf_puts(summary->out, "All tests");
	else
		summary_add_placed(summary, slow->id, slow->file, slow->line);
	if (slow->config && summary->findings->totals.configs.count != 1) {
		buf_puts(summary->out, " in ");
		markdown_add_code(summary->out, slow->config, SUMMARY_NAME_COLUMNS);
	}
	buf_puts(summary->out, slow->exempt ? " (exempt)" : "");
	summary_end_cell(summary);
	wording_add_slowdown(summary->out, slow);
	summary_end_cell(summary);
}

void summary_add_slower(struct summary *summary)
{
	const struct summary_rows rows = { "test", summary->findings->slower.count,
					   SUMMARY_OPEN_ROWS, add_slow_cells,
					   summary->findings->slower.items };
	size_t count;
	const char *title = wording_slower(summary->findings, &count);

	if (!count)
		return;
	summary_add_heading(summary, title, count);
	summary_add_caveats(summary, FIGURE_SLOWER);
	summary_add_table(summary, "| Test | Baseline → this run |\n|:--|--:|\n", &rows);
}

static void add_range(struct summary *summary, const char *path, struct line_range range)
{
	head_lines_link(&summary->findings->head, &summary->url, &summary->findings->origin, path,
			range);
	buf_printf(summary->out, "%s%" PRId64, summary->url.len ? "[" : "", range.first);
	if (range.last > range.first)
		buf_printf(summary->out, "-%" PRId64, range.last);
	if (summary->url.len)
		buf_printf(summary->out, "](%s)", summary->url.data);
}

static void add_line_cells(struct summary *summary, const struct coverage_record *file,
			   const char *list)
{
	struct line_range range;
	size_t ranges = 0;

	summary_add_placed(summary, file->path, file->path, 0);
	summary_end_cell(summary);
	while (line_range_take(&list, &range)) {
		if (++ranges > RANGES_NAMED)
			continue;
		buf_puts(summary->out, ranges > 1 ? ", " : "");
		add_range(summary, file->path, range);
	}
	if (ranges > RANGES_NAMED)
		buf_printf(summary->out, " and %zu more", ranges - RANGES_NAMED);
	summary_end_cell(summary);
}

static void add_untested_cells(struct summary *summary, const void *items, size_t index)
{
	const struct coverage_record *file = ((const struct coverage_record *const *)items)[index];

	add_line_cells(summary, file, file->diff_missing);
}

static void add_lost_cells(struct summary *summary, const void *items, size_t index)
{
	const struct coverage_record *file = ((const struct coverage_record *const *)items)[index];

	add_line_cells(summary, file, file->lost);
}

static void add_unmeasured_cell(struct summary *summary, const void *items, size_t index)
{
	const char *path = ((const char *const *)items)[index];

	summary_add_placed(summary, path, path, 0);
	summary_end_cell(summary);
}

static void add_part_cells(struct summary *summary, const void *items, size_t index)
{
	const struct coverage_part_row *part = (const struct coverage_part_row *)items + index;

	summary_add_placed(summary, text_or(part->name, "."), NULL, 0);
	summary_end_cell(summary);
	wording_add_coverage_part(summary->out, part);
	summary_end_cell(summary);
}

static void add_moved_cells(struct summary *summary, const void *items, size_t index)
{
	const struct coverage_record *file = ((const struct coverage_record *const *)items)[index];

	summary_add_placed(summary, file->path, file->path, 0);
	summary_end_cell(summary);
	wording_add_percent(summary->out, coverage_percent(file));
	summary_end_cell(summary);
	buf_printf(summary->out, "%+.1f", coverage_change(file));
	summary_end_cell(summary);
}

static void add_gap(struct summary *summary, const void *items, size_t index)
{
	buf_puts(summary->out, "Not measured: ");
	markdown_add_prose(summary->out, ((const char *const *)items)[index]);
}

void summary_add_coverage(struct summary *summary)
{
	const struct findings *findings = summary->findings;
	const struct coverage_summary_record *coverage = findings->coverage;
	const struct summary_rows untested = { "file", findings->untested.count, SUMMARY_OPEN_ROWS,
					       add_untested_cells, findings->untested.items };
	const struct summary_rows moved = { "file", findings->moved.count, SUMMARY_NEVER_FOLDED,
					    add_moved_cells, findings->moved.items };

	if (!coverage)
		return;
	buf_puts(summary->out, "### Coverage\n\n");
	wording_add_coverage(summary->out, coverage);
	if (coverage->not_compared) {
		buf_puts(summary->out, "\n\nNot compared: ");
		markdown_add_prose(summary->out, coverage->not_compared);
	}
	buf_puts(summary->out, "\n\n");
	summary_add_caveats(summary, FIGURE_COVERAGE);
	summary_add_list(summary,
			 &(struct summary_rows){ "gap", coverage->gaps.count, SUMMARY_OPEN_ROWS,
						 add_gap, coverage->gaps.items });
	summary_add_table(summary, "| Component | Coverage |\n|:--|:--|\n",
			  &(struct summary_rows){ "component", coverage->components.count,
						  SUMMARY_OPEN_ROWS, add_part_cells,
						  coverage->components.items });
	summary_add_table(summary, "| Configuration | Coverage |\n|:--|:--|\n",
			  &(struct summary_rows){ "configuration", coverage->configs.count,
						  SUMMARY_OPEN_ROWS, add_part_cells,
						  coverage->configs.items });
	summary_add_table(summary, "| File | Changed lines that no test ran |\n|:--|:--|\n",
			  &untested);
	summary_add_table(summary, "| Changed files that nothing measured |\n|:--|\n",
			  &(struct summary_rows){ "file", coverage->unmeasured.count,
						  SUMMARY_OPEN_ROWS, add_unmeasured_cell,
						  coverage->unmeasured.items });
	summary_add_table(summary, "| File | Untouched lines that no longer run |\n|:--|:--|\n",
			  &(struct summary_rows){ "file", findings->lost.count, SUMMARY_OPEN_ROWS,
						  add_lost_cells, findings->lost.items });
	if (!moved.count)
		return;
	summary_open_counted_fold(summary, moved.count, "file", " whose coverage changed");
	summary_add_table(summary, "| File | Coverage | Change |\n|:--|--:|--:|\n", &moved);
	summary_close_fold(summary);
}

static void add_shard_bars(struct buf *out, const struct config_total *config)
{
	static const char *const bars[] = { "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█" };
	const struct shard_total *slowest = config_slowest_shard(config);
	const size_t top = ARRAY_LEN(bars) - 1;

	if (!slowest || config->shards.count > SHARDS_DRAWN)
		return;
	buf_puts(out, " `");
	for (size_t i = 0; i < config->shards.count; i++) {
		double share = (double)config->shards.items[i].micros / (double)slowest->micros;

		buf_puts(out, bars[(size_t)(share * (double)top)]);
	}
	buf_putc(out, '`');
}

static void add_config_cells(struct summary *summary, const void *items, size_t index)
{
	const struct config_total *config = (const struct config_total *)items + index;
	const int64_t counts[] = { config->passed, config->failed, config->skipped };

	markdown_add_code(summary->out, config->name, SUMMARY_NAME_COLUMNS);
	buf_puts(summary->out, config->damaged ? " (incomplete)" : "");
	summary_end_cell(summary);
	for (size_t i = 0; i < ARRAY_LEN(counts); i++) {
		number_add_grouped(summary->out, counts[i]);
		summary_end_cell(summary);
	}
	number_add_duration(summary->out, number_from_micros(config->micros));
	summary_end_cell(summary);
}

static void add_sharded_config_cells(struct summary *summary, const void *items, size_t index)
{
	const struct config_total *config = (const struct config_total *)items + index;

	add_config_cells(summary, items, index);
	wording_add_shards(summary->out, config);
	add_shard_bars(summary->out, config);
	buf_puts(summary->out, config_slowest_shard(config) ? "<br>" : "");
	wording_add_balance(summary->out, config);
	summary_end_cell(summary);
}

/* Folded after a pass, which should take a few lines. */
void summary_add_totals(struct summary *summary)
{
	const struct totals *totals = &summary->findings->totals;
	bool reran = summary->findings->earlier_totals.configs.count > 0;
	bool folded = summary->findings->summary.result == RESULT_PASS;
	const char *head = "| Configuration | Passed | Failed | Skipped | Time |\n"
			   "|:--|--:|--:|--:|--:|\n";
	struct summary_rows rows = { "configuration", totals->configs.count,
				     folded ? SUMMARY_NEVER_FOLDED : SUMMARY_OPEN_ROWS,
				     add_config_cells, totals->configs.items };

	if (!totals_worth_showing(totals))
		return;
	if (totals->sharded) {
		head = "| Configuration | Passed | Failed | Skipped | Time | Shards |\n"
		       "|:--|--:|--:|--:|--:|:--|\n";
		rows.add = add_sharded_config_cells;
	}
	if (folded)
		summary_open_fold(summary,
				  reran ? "Totals by configuration, of each job's latest attempt"
					: "Totals by configuration, counting every try");
	else
		buf_printf(summary->out,
			   "### Totals by configuration\n\nEvery try%s is counted.\n\n",
			   reran ? " of each job's latest attempt" : "");
	summary_add_table(summary, head, &rows);
	if (folded)
		summary_close_fold(summary);
}
