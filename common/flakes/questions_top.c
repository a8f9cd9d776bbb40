#include <inttypes.h>

#include "base/clock.h"
#include "checkout/codeowners.h"
#include "cli/grid.h"
#include "flakes/questions.h"
#include "flakes/story.h"
#include "render/wording.h"
#include "stream/records_flakes.h"

#define ERROR_COLUMNS 50

struct ranking {
	struct stage *stage;
	struct stories stories;
	struct codeowners *owners;
	struct grid *grid;
	struct arena memory;
	struct buf cell;
};

/* The cells that both tables end in. run may be NULL. */
static void add_last_cells(struct ranking *ranking, const struct run *run, struct texts owners,
			   const char *message)
{
	struct buf *cell = &ranking->cell;

	buf_clear(cell);
	if (run)
		clock_add_date(cell, run->started);
	grid_text(ranking->grid, buf_text(cell));
	buf_clear(cell);
	wording_add_names(cell, "", owners, owners.count);
	grid_text(ranking->grid, buf_text(cell));
	buf_clear(cell);
	text_add_fitted(cell, message, ERROR_COLUMNS);
	grid_text(ranking->grid, buf_text(cell));
}

static struct texts owners_of(struct ranking *ranking, const struct story *story)
{
	struct test_record test = story_test(story, &ranking->memory);

	return codeowners_of_test(ranking->owners, &test);
}

static const char *commonest_error(const struct story *story)
{
	return story->errors.count ? story->errors.items[0].line : NULL;
}

static void take_flake(const struct test_record *given, void *context)
{
	struct ranking *ranking = context;
	const struct story *story = stories_find(&ranking->stories, given->id);
	struct test_record test = *given;

	if (story) {
		test.message = commonest_error(story);
		test.owners = owners_of(ranking, story);
		test.last_flake = story_time(story->last_flake, &ranking->memory);
	}
	stage_emit(ranking->stage, &test_type, &test);
	grid_text(ranking->grid, test.id);
	grid_printf(ranking->grid, "%" PRId64 " of %" PRId64, test.flaky_runs.value,
		    test.runs.value);
	grid_printf(ranking->grid, "%.1f%%", 100 * test.flake_rate.value);
	grid_printf(ranking->grid, "%.1f–%.1f%%", 100 * test.flake_rate_low.value,
		    100 * test.flake_rate_high.value);
	grid_printf(ranking->grid, "%.1f", test.lost_seconds.value / 60);
	add_last_cells(ranking, story ? story->last_flake : NULL, test.owners, test.message);
}

struct suspect {
	const struct story *story;
	struct story_breaks found;
};

static int compare_suspects(const void *left, const void *right)
{
	const struct suspect *a = left, *b = right;

	if (a->found.breaks != b->found.breaks)
		return COMPARE(b->found.breaks, a->found.breaks);
	return strcmp(a->story->id, b->story->id);
}

static void take_suspect(struct ranking *ranking, const struct suspect *suspect)
{
	const struct suspect_record record = {
		.id = suspect->story->id,
		.owners = owners_of(ranking, suspect->story),
		.runs = suspect->found.runs,
		.failed_runs = suspect->found.failed_runs,
		.breaks = suspect->found.breaks,
		.message = commonest_error(suspect->story),
		.last_failure = story_time(suspect->found.last_failure, &ranking->memory),
	};

	stage_emit(ranking->stage, &suspect_type, &record);
	grid_text(ranking->grid, record.id);
	grid_printf(ranking->grid, "%" PRId64 " of %" PRId64, record.failed_runs, record.runs);
	grid_printf(ranking->grid, "%" PRId64, record.breaks);
	add_last_cells(ranking, suspect->found.last_failure, record.owners, record.message);
}

static void add_suspects(struct ranking *ranking, size_t count, struct buf *text)
{
	VECTOR(struct suspect) suspects = { 0 };

	for (size_t i = 0; i < ranking->stories.list.count; i++) {
		const struct story *story = &ranking->stories.list.items[i];
		struct story_breaks found = story_breaks(&ranking->stories, story);

		if (!story->flaky_runs && found.breaks >= STORY_SUSPECT_BREAKS)
			*VECTOR_PUSH(suspects) = (struct suspect){ story, found };
	}
	VECTOR_SORT(suspects, compare_suspects);
	ranking->grid = grid_new("Test|>Failed runs|>Breaks|Last seen|Owners|Error");
	for (size_t i = 0; i < MIN(count, suspects.count); i++)
		take_suspect(ranking, &suspects.items[i]);
	if (suspects.count)
		buf_puts(text, "\nSuspected: these keep flipping on the base branch. That excuses "
			       "nothing.\n");
	grid_render(ranking->grid, text);
	grid_free(ranking->grid);
	free(suspects.items);
}

static bool is_troubled(const char *id, bool troubled, void *context)
{
	(void)id;
	(void)context;
	return troubled;
}

void questions_top(struct stage *stage, const struct flake_stats_options *options, size_t count)
{
	const struct story_options reading = { options->history.path, options->base_branch,
					       is_troubled, NULL };
	struct ranking ranking = { .stage = stage, .owners = codeowners_open() };
	struct flake_stats_options needed = *options;
	struct run_notes *notes = run_notes_new();
	struct buf text = BUF_INIT;
	struct flake_stats *past;
	struct tally nothing;
	struct error err;

	tally_init(&nothing);
	needed.needs_history = true;
	past = flake_stats_new(&needed, &nothing, notes, (struct verdict_rules){ 0 }, stage);
	if (stories_read(&ranking.stories, &reading, &err) == 0) {
		ranking.grid = grid_new("Test|>Flaky runs|>Rate|>95% interval|>Minutes lost|"
					"Last seen|Owners|Error");
		flake_stats_each_flake(past, count, take_flake, &ranking);
		grid_render(ranking.grid, &text);
		grid_free(ranking.grid);
		if (!text.len && !stage_errors(stage))
			buf_printf(&text, "No test was flaky in %" PRId64 " run%s.\n",
				   flake_stats_run_count(past),
				   text_plural(flake_stats_run_count(past)));
		add_suspects(&ranking, count, &text);
	} else if (!stage_errors(stage)) {
		stage_error(stage, "bad-history", reading.path, "%s", err.message);
	}
	stage_print(stage, &text);
	buf_release(&text);
	flake_stats_free(past);
	tally_release(&nothing);
	run_notes_free(notes);
	stories_release(&ranking.stories);
	codeowners_free(ranking.owners);
	arena_release(&ranking.memory);
	buf_release(&ranking.cell);
}
