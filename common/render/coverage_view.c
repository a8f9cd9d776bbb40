#include "render/coverage_view.h"

#include <inttypes.h>
#include <unistd.h>

#include "base/path.h"
#include "base/table.h"
#include "base/term.h"
#include "cli/grid.h"
#include "render/wording.h"

struct folder {
	const char *name;
	int64_t files, lines, covered, branches, branches_covered;
	bool lines_unknown, branches_inexact;
};

struct coverage_view {
	bool lists_functions;
	struct table folders;
	struct grid *ran, *never_ran, *uncovered, *lost;
	/* Those whose percentage is not the base's, or that the base lacks. */
	VECTOR(struct coverage_record) moved;
	struct arena memory;
};

struct coverage_view *coverage_view_new(bool functions)
{
	struct coverage_view *view = xcalloc(1, sizeof(*view));

	view->lists_functions = functions;
	view->folders = (struct table)TABLE_INIT(struct folder);
	view->ran = grid_new("Functions that ran|Where");
	view->never_ran = grid_new("Functions that never ran|Where");
	view->uncovered = grid_new("Changed file|Changed lines that never ran");
	view->lost = grid_new("File|Untouched lines that no longer run");
	return view;
}

void coverage_view_free(struct coverage_view *view)
{
	if (!view)
		return;
	table_release(&view->folders);
	grid_free(view->ran);
	grid_free(view->never_ran);
	grid_free(view->uncovered);
	grid_free(view->lost);
	free(view->moved.items);
	arena_release(&view->memory);
	free(view);
}

static void add_to_folder(struct coverage_view *view, const struct coverage_record *file)
{
	size_t len = (size_t)(path_base(file->path) - file->path);
	size_t entry = table_add(&view->folders, file->path, len - (len > 1), NULL);
	struct folder *folder = table_value(&view->folders, entry);

	folder->name = text_or(table_key(&view->folders, entry), ".");
	folder->files++;
	folder->lines += file->lines.value;
	folder->covered += file->covered;
	folder->branches += file->branches.value;
	folder->branches_covered += file->branches_covered.value;
	folder->lines_unknown |= !file->lines.known;
	folder->branches_inexact |= file->branches_exact.known && !file->branches_exact.value;
}

static void add_functions(struct coverage_view *view, const struct coverage_record *file)
{
	for (size_t i = 0; i < file->functions.count; i++) {
		const struct function_row *function = &file->functions.items[i];
		struct grid *grid = function->ran ? view->ran : view->never_ran;

		grid_text(grid, function->name);
		if (function->line)
			grid_printf(grid, "%s:%" PRId64, file->path, function->line);
		else
			grid_text(grid, file->path);
	}
}

void coverage_view_add(struct coverage_view *view, const struct coverage_record *file)
{
	add_to_folder(view, file);
	if (view->lists_functions)
		add_functions(view, file);
	if (file->diff_missing) {
		grid_text(view->uncovered, file->path);
		grid_text(view->uncovered, file->diff_missing);
	}
	if (file->lost) {
		grid_text(view->lost, file->path);
		grid_text(view->lost, file->lost);
	}
	if (file->percent.known && (!file->change.known || file->change.value != 0))
		*VECTOR_PUSH(view->moved) = (struct coverage_record){
			.path = arena_strdup(&view->memory, file->path),
			.percent = file->percent,
			.base_percent = file->base_percent,
			.change = file->change,
		};
}

static struct maybe_real share(int64_t part, int64_t whole)
{
	return whole ? known_real(100.0 * (double)part / (double)whole) : (struct maybe_real){ 0 };
}

static struct maybe_real folder_percent(const struct folder *folder)
{
	return share(folder->covered, folder->lines_unknown ? 0 : folder->lines);
}

/* The least first, and the unknown last. */
static int compare_figures(struct maybe_real a, struct maybe_real b)
{
	return a.known != b.known ? COMPARE(b.known, a.known) : COMPARE(a.value, b.value);
}

static int compare_folders(const void *left, const void *right)
{
	const struct folder *a = left, *b = right;
	int order = compare_figures(folder_percent(a), folder_percent(b));

	return order ? order : strcmp(a->name, b->name);
}

static int compare_changes(const void *left, const void *right)
{
	const struct coverage_record *a = left, *b = right;
	int order = compare_figures(a->change, b->change);

	return order ? order : strcmp(a->path, b->path);
}

static void add_percent_cell(struct grid *grid, const char *before, struct maybe_real percent)
{
	const struct palette *palette = term_palette(STDOUT_FILENO);
	struct buf text = BUF_INIT;

	if (percent.known) {
		buf_puts(&text, before);
		wording_add_percent(&text, percent.value);
	}
	grid_text(grid, text.data);
	if (percent.known && percent.value < COVERAGE_FAIR_PERCENT)
		grid_colour(grid,
			    percent.value < COVERAGE_POOR_PERCENT ? palette->red : palette->yellow);
	buf_release(&text);
}

/* Adds a table and an empty line, or nothing if it has no rows. */
static void add_section(struct buf *out, const struct grid *grid)
{
	size_t len = out->len;

	grid_render(grid, out);
	if (out->len > len)
		buf_putc(out, '\n');
}

static void add_folders(struct buf *out, const struct table *table, bool with_branches)
{
	struct grid *grid = grid_new(with_branches ? "Folder|>Files|>Lines|>Ran|>Covered|>Branches"
						   : "Folder|>Files|>Lines|>Ran|>Covered");
	struct folder *folders = xcalloc(table->count, sizeof(*folders));

	memcpy(folders, table_value(table, 0), table->count * sizeof(*folders));
	sort_array(folders, table->count, sizeof(*folders), compare_folders);
	for (const struct folder *folder = folders; folder < folders + table->count; folder++) {
		grid_text(grid, folder->name);
		grid_printf(grid, "%" PRId64, folder->files);
		if (folder->lines_unknown)
			grid_text(grid, "?");
		else
			grid_printf(grid, "%" PRId64, folder->lines);
		grid_printf(grid, "%" PRId64, folder->covered);
		add_percent_cell(grid, "", folder_percent(folder));
		if (with_branches)
			add_percent_cell(grid, folder->branches_inexact ? "≥" : "",
					 share(folder->branches_covered, folder->branches));
	}
	add_section(out, grid);
	grid_free(grid);
	free(folders);
}

static void add_moved(struct buf *out, struct coverage_view *view)
{
	struct grid *grid = grid_new("File|>Base|>Now|>Change");

	VECTOR_SORT(view->moved, compare_changes);
	for (size_t i = 0; i < view->moved.count; i++) {
		const struct coverage_record *file = &view->moved.items[i];

		grid_text(grid, file->path);
		add_percent_cell(grid, "", file->base_percent);
		add_percent_cell(grid, "", file->percent);
		if (file->change.known)
			grid_printf(grid, "%+.1f", file->change.value);
		else
			grid_text(grid, "new");
	}
	add_section(out, grid);
	grid_free(grid);
}

static void add_parts(struct buf *out, const char *headings, struct coverage_part_rows parts)
{
	struct grid *grid = grid_new(headings);
	struct buf figures = BUF_INIT;

	for (size_t i = 0; i < parts.count; i++) {
		buf_clear(&figures);
		wording_add_coverage_part(&figures, &parts.items[i]);
		grid_text(grid, parts.items[i].name);
		grid_text(grid, figures.data);
	}
	add_section(out, grid);
	buf_release(&figures);
	grid_free(grid);
}

static void add_unmeasured(struct buf *out, struct texts paths)
{
	struct grid *grid = grid_new("Changed files that nothing measured");

	for (size_t i = 0; i < paths.count; i++)
		grid_text(grid, paths.items[i]);
	add_section(out, grid);
	grid_free(grid);
}

static void add_share(struct buf *out, const char *title, int64_t part, int64_t whole)
{
	buf_printf(out, "%s: ", title);
	number_add_grouped(out, part);
	buf_puts(out, " of ");
	number_add_grouped(out, whole);
	buf_puts(out, " ran (");
	wording_add_percent(out, share(part, whole).value);
	buf_puts(out, ")\n");
}

static void add_totals(struct buf *out, const struct coverage_view *view,
		       const struct coverage_summary_record *summary)
{
	buf_puts(out, "Coverage: ");
	wording_add_coverage(out, summary);
	buf_putc(out, '\n');
	if (summary->not_compared) {
		buf_puts(out, "Not compared: ");
		text_add_inert(out, summary->not_compared);
		buf_putc(out, '\n');
	}
	if (summary->functions.value)
		add_share(out, "Functions", summary->functions_covered.value,
			  summary->functions.value);
	else if (view->lists_functions)
		buf_puts(out, "Functions: the data names none\n");
	if (summary->diff_lines.value)
		add_share(out, "Changed lines", summary->diff_covered.value,
			  summary->diff_lines.value);
	else if (summary->diff_lines.known)
		buf_puts(out, "Changed lines: none is executable in a measured file\n");
	for (size_t i = 0; i < summary->gaps.count; i++) {
		buf_puts(out, "Not measured: ");
		text_add_inert(out, summary->gaps.items[i]);
		buf_putc(out, '\n');
	}
}

void coverage_view_render(struct coverage_view *view, const struct coverage_summary_record *summary,
			  struct buf *out)
{
	if (!view->folders.count)
		return;
	add_folders(out, &view->folders, summary->branches.value > 0);
	add_section(out, view->ran);
	add_section(out, view->never_ran);
	if (summary->base_percent.known)
		add_moved(out, view);
	add_section(out, view->uncovered);
	add_unmeasured(out, summary->unmeasured);
	add_section(out, view->lost);
	add_parts(out, "Component|Coverage", summary->components);
	add_parts(out, "Configuration|Coverage", summary->configs);
	add_totals(out, view, summary);
}
