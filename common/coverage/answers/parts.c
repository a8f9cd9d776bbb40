#include "coverage/answers/parts.h"

#include "base/glob.h"

/* No globs take every file. */
static bool is_in(struct texts globs, const struct cov_entry *entry)
{
	return glob_selects_path(globs, (struct texts){ 0 }, entry->path);
}

static struct cov_totals sum(const struct cov_result *result, struct texts globs)
{
	struct cov_totals totals = { 0 };

	for (size_t i = 0; i < result->count; i++)
		if (is_in(globs, &result->entries[i]))
			cov_totals_add(&totals, &result->entries[i].totals);
	return totals;
}

static void add_diff(struct coverage_part_row *row, const struct cov_questions *questions,
		     const struct cov_result *result, struct texts globs)
{
	struct cov_totals changed = { 0 };

	for (const struct cov_entry *entry = result->entries;
	     entry < result->entries + result->count; entry++) {
		const struct cov_entry *merged = cov_result_find(questions->result, entry->path);
		const struct cov_changes *changes =
			merged ? questions->edited[merged - questions->result->entries].changes
			       : NULL;

		if (changes && is_in(globs, entry))
			cov_count_changed(&changed, entry->file, changes);
	}
	row->diff_lines = known_int(changed.lines);
	row->diff_covered = known_int(changed.covered);
	row->diff_percent = cov_percent(changed.covered, changed.lines);
}

static struct coverage_part_row describe(const struct cov_questions *questions, const char *name,
					 const struct cov_result *result, struct texts globs,
					 struct maybe_real base_percent)
{
	struct cov_totals totals = sum(result, globs);
	struct coverage_part_row row = {
		.name = name,
		.files = totals.files,
		.lines = { !totals.traced_files, totals.lines },
		.covered = totals.covered,
		.percent = cov_totals_percent(&totals),
		.base_percent = base_percent,
	};

	row.change = cov_change(row.percent, base_percent);
	if (questions->edited && row.lines.known)
		add_diff(&row, questions, result, globs);
	return row;
}

struct coverage_part_rows cov_parts_of_components(const struct cov_questions *questions,
						  struct texts components, struct arena *memory)
{
	struct coverage_part_row *rows = arena_alloc(memory, components.count * sizeof(*rows));
	const char **patterns = arena_alloc(memory, components.count * sizeof(*patterns));
	const struct cov_result *base = questions->base->result;
	struct table names = { 0 };
	size_t count;

	for (size_t i = 0; i < components.count; i++)
		table_add(&names, components.items[i], strcspn(components.items[i], "="), NULL);
	for (count = 0; count < names.count; count++) {
		const char *name = arena_strdup(memory, table_key(&names, count));
		struct texts globs = { patterns, 0 };
		struct cov_totals before = { 0 };

		for (size_t i = 0; i < components.count; i++) {
			patterns[globs.count] =
				text_after(text_after(components.items[i], name), "=");
			globs.count += patterns[globs.count] != NULL;
		}
		if (base)
			before = sum(base, globs);
		rows[count] = describe(questions, name, questions->result, globs,
				       cov_totals_percent(&before));
	}
	table_release(&names);
	return (struct coverage_part_rows){ rows, count };
}

struct coverage_part_rows cov_parts_of_configs(const struct cov_questions *questions,
					       const struct cov_gathered *gathered,
					       struct arena *memory)
{
	struct coverage_part_row *rows =
		arena_alloc(memory, gathered->config_count * sizeof(*rows));
	const struct cov_base *base = questions->base;

	for (size_t i = 0; i < gathered->config_count; i++) {
		const struct cov_config *config = &gathered->configs[i];
		const struct cov_line_counts *before =
			base->result ? table_get(&base->meta.config_lines, config->name) : NULL;

		rows[i] = describe(questions, config->name, &config->result, (struct texts){ 0 },
				   before ? cov_percent(before->covered, before->lines)
					  : (struct maybe_real){ 0 });
	}
	return (struct coverage_part_rows){ rows, gathered->config_count };
}
