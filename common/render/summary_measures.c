/* The summary's sections on time, coverage and totals. */
#include <inttypes.h>

#include "render/markdown.h"
#include "render/summary_parts.h"
#include "render/wording.h"

#define RANGES_NAMED 20
#define SHARDS_DRAWN 32

static void add_slow_cells(struct sheet *sheet, const void *items, size_t index)
{
	const struct slow_record *slow = ((const struct slow_record *const *)items)[index];

	if (slow->kind == SLOW_SLOWER_CONFIG)
		buf_puts(sheet->out, "All tests");
	else
		sheet_add_placed(sheet, slow->id, slow->file, slow->line);
	if (slow->config && sheet->findings->totals.configs.count != 1) {
		buf_puts(sheet->out, " in ");
		markdown_add_code(sheet->out, slow->config, SHEET_NAME_COLUMNS);
	}
	buf_puts(sheet->out, slow->exempt ? " (exempt)" : "");
	sheet_end_cell(sheet);
	wording_add_slowdown(sheet->out, slow);
	sheet_end_cell(sheet);
}

void sheet_add_slower(struct sheet *sheet)
{
	const struct sheet_rows rows = { "test", sheet->findings->slower.count, SHEET_OPEN_ROWS,
					 add_slow_cells, sheet->findings->slower.items };

	if (!rows.count)
		return;
	sheet_add_heading(sheet, "Slower tests", rows.count);
	sheet_add_table(sheet, "| Test | Baseline → this run |\n|:--|--:|\n", &rows);
}

static void add_range(struct sheet *sheet, const char *path, struct line_range range)
{
	link_to_lines(&sheet->url, &sheet->findings->origin, path, range);
	buf_printf(sheet->out, "%s%" PRId64, sheet->url.len ? "[" : "", range.first);
	if (range.last > range.first)
		buf_printf(sheet->out, "-%" PRId64, range.last);
	if (sheet->url.len)
		buf_printf(sheet->out, "](%s)", sheet->url.data);
}

static void add_untested_cells(struct sheet *sheet, const void *items, size_t index)
{
	const struct coverage_record *file = ((const struct coverage_record *const *)items)[index];
	const char *list = file->diff_missing;
	struct line_range range;
	size_t ranges = 0;

	sheet_add_placed(sheet, file->path, file->path, 0);
	sheet_end_cell(sheet);
	while (line_range_take(&list, &range)) {
		if (++ranges > RANGES_NAMED)
			continue;
		buf_puts(sheet->out, ranges > 1 ? ", " : "");
		add_range(sheet, file->path, range);
	}
	if (ranges > RANGES_NAMED)
		buf_printf(sheet->out, " and %zu more", ranges - RANGES_NAMED);
	sheet_end_cell(sheet);
}

static void add_moved_cells(struct sheet *sheet, const void *items, size_t index)
{
	const struct coverage_record *file = ((const struct coverage_record *const *)items)[index];

	sheet_add_placed(sheet, file->path, file->path, 0);
	sheet_end_cell(sheet);
	wording_add_percent(sheet->out, coverage_percent(file));
	sheet_end_cell(sheet);
	buf_printf(sheet->out, "%+.1f", coverage_change(file));
	sheet_end_cell(sheet);
}

static void add_gap(struct sheet *sheet, const void *items, size_t index)
{
	buf_puts(sheet->out, "Not measured: ");
	markdown_add_prose(sheet->out, ((const char *const *)items)[index]);
}

void sheet_add_coverage(struct sheet *sheet)
{
	const struct findings *findings = sheet->findings;
	const struct coverage_summary_record *coverage = findings->coverage;
	const struct sheet_rows untested = { "file", findings->untested.count, SHEET_OPEN_ROWS,
					     add_untested_cells, findings->untested.items };
	const struct sheet_rows moved = { "file", findings->moved.count, SHEET_NEVER_FOLDED,
					  add_moved_cells, findings->moved.items };

	if (!coverage)
		return;
	buf_puts(sheet->out, "### Coverage\n\n");
	wording_add_coverage(sheet->out, coverage);
	buf_puts(sheet->out, "\n\n");
	sheet_add_list(sheet, &(struct sheet_rows){ "gap", coverage->gaps.count, SHEET_OPEN_ROWS,
						    add_gap, coverage->gaps.items });
	sheet_add_table(sheet, "| File | Changed lines that no test ran |\n|:--|:--|\n", &untested);
	if (!moved.count)
		return;
	sheet_open_counted_fold(sheet, moved.count, "file", " whose coverage changed");
	sheet_add_table(sheet, "| File | Coverage | Change |\n|:--|--:|--:|\n", &moved);
	sheet_close_fold(sheet);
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

static void add_config_cells(struct sheet *sheet, const void *items, size_t index)
{
	const struct config_total *config = (const struct config_total *)items + index;
	const int64_t counts[] = { config->passed, config->failed, config->skipped };

	markdown_add_code(sheet->out, config->name, SHEET_NAME_COLUMNS);
	buf_puts(sheet->out, config->damaged ? " (incomplete)" : "");
	sheet_end_cell(sheet);
	for (size_t i = 0; i < ARRAY_LEN(counts); i++) {
		number_add_grouped(sheet->out, counts[i]);
		sheet_end_cell(sheet);
	}
	number_add_duration(sheet->out, number_from_micros(config->micros));
	sheet_end_cell(sheet);
}

static void add_sharded_config_cells(struct sheet *sheet, const void *items, size_t index)
{
	const struct config_total *config = (const struct config_total *)items + index;

	add_config_cells(sheet, items, index);
	wording_add_shards(sheet->out, config);
	add_shard_bars(sheet->out, config);
	buf_puts(sheet->out, config_slowest_shard(config) ? "<br>" : "");
	wording_add_balance(sheet->out, config);
	sheet_end_cell(sheet);
}

/* Folded after a pass, which should take a few lines. */
void sheet_add_totals(struct sheet *sheet)
{
	const struct totals *totals = &sheet->findings->totals;
	bool folded = sheet->findings->summary.result == RESULT_PASS;
	const char *head = "| Configuration | Passed | Failed | Skipped | Time |\n"
			   "|:--|--:|--:|--:|--:|\n";
	struct sheet_rows rows = { "configuration", totals->configs.count,
				   folded ? SHEET_NEVER_FOLDED : SHEET_OPEN_ROWS, add_config_cells,
				   totals->configs.items };

	if (!totals_worth_showing(totals))
		return;
	if (totals->sharded) {
		head = "| Configuration | Passed | Failed | Skipped | Time | Shards |\n"
		       "|:--|--:|--:|--:|--:|:--|\n";
		rows.add = add_sharded_config_cells;
	}
	if (folded)
		sheet_open_fold(sheet, "Totals by configuration, counting every try");
	else
		buf_puts(sheet->out, "### Totals by configuration\n\nEvery try is counted.\n\n");
	sheet_add_table(sheet, head, &rows);
	if (folded)
		sheet_close_fold(sheet);
}
