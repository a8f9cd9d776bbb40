#include <inttypes.h>

#include "base/glob.h"
#include "checkout/codeowners.h"
#include "flakes/questions.h"
#include "flakes/story.h"
#include "render/links.h"
#include "render/wording.h"
#include "stream/records_flakes.h"
#include "testid/identity.h"

#define MAX_STORIES 1000
#define DATE_COLUMNS 10

struct search {
	const char *pattern;
	struct buf as_reported; /* The id that the pattern stands for, if it is a node id. */
	size_t matches;
};

static bool is_sought(const char *id, bool troubled, void *context)
{
	struct search *search = context;

	(void)troubled;
	return (glob_match_id(search->pattern, id) ||
		(search->as_reported.len && glob_match_id(search->as_reported.data, id))) &&
	       ++search->matches <= MAX_STORIES;
}

static struct past_error_rows list_errors(const struct story *story, struct arena *memory)
{
	struct past_error_row *rows = arena_alloc(memory, story->errors.count * sizeof(*rows));

	for (size_t i = 0; i < story->errors.count; i++) {
		const struct story_error *error = &story->errors.items[i];
		size_t unnamed = !*error->configs.items[0];

		rows[i] = (struct past_error_row){
			.message = error->line,
			.signature = error->token.text,
			.runs = error->runs,
			.flaky_runs = error->flaky_runs,
			.configs = { error->configs.items + unnamed,
				     error->configs.count - unnamed },
		};
	}
	return (struct past_error_rows){ rows, story->errors.count };
}

static struct story_record describe(struct stories *stories, const struct story *story,
				    struct codeowners *owners, struct arena *memory)
{
	int64_t micros = run_list_typical_micros(&stories->run_list, story->number);
	struct story_onset onset = story_onset(stories, story, INT64_MIN);
	struct test_record test = story_test(story, memory);

	return (struct story_record){
		.id = story->id,
		.owners = codeowners_of_test(owners, &test),
		.runs = story->runs,
		.flaky_runs = story->flaky_runs,
		.failed_runs = story->failed_runs,
		.green_runs = story_streak(stories, story).green_runs,
		.first_flake = story_time(story->first_flake, memory),
		.last_flake = story_time(story->last_flake, memory),
		.began_after = onset.after ? text_or(onset.after->sha, NULL) : NULL,
		.began_by = onset.by ? text_or(onset.by->sha, NULL) : NULL,
		.errors = list_errors(story, memory),
		.seconds = { micros >= 0, number_from_micros(micros) },
		.lost_seconds = { story->flaky_runs > 0, number_from_micros(story->lost_micros) },
		.broken = story_is_broken(stories, story),
	};
}

/* Moves what line holds, if anything, to out. */
static void end_line(struct buf *out, const char *label, struct buf *line)
{
	if (!line->len)
		return;
	buf_printf(out, "  %-8s", label);
	text_add_inert(out, line->data);
	buf_putc(out, '\n');
	buf_clear(line);
}

static void add_errors(struct buf *out, struct past_error_rows errors, struct buf *line)
{
	for (size_t i = 0; i < errors.count; i++) {
		const struct past_error_row *error = &errors.items[i];

		buf_puts(line, text_or(error->message, "(no message)"));
		end_line(out, "Error", line);
		buf_printf(line, "%" PRId64 " run%s, %" PRId64 " flaky", error->runs,
			   text_plural(error->runs), error->flaky_runs);
		wording_add_names(line, "; in ", error->configs, error->configs.count);
		buf_printf(line, "; signature=%s", error->signature);
		end_line(out, "", line);
	}
}

static void add_story(struct buf *out, const struct story_record *story)
{
	struct buf line = BUF_INIT;

	buf_puts(out, out->len ? "\n" : "");
	text_add_inert(out, story->id);
	buf_putc(out, '\n');
	wording_add_names(&line, "", story->owners, story->owners.count);
	end_line(out, "Owners", &line);
	buf_printf(&line, "%" PRId64 ": %" PRId64 " flaky, %" PRId64 " failed", story->runs,
		   story->flaky_runs, story->failed_runs);
	if (story->broken)
		buf_puts(&line, "; it now fails every run of the base branch");
	else if (story->green_runs && story->green_runs < story->runs)
		buf_printf(&line, "; green for the last %" PRId64, story->green_runs);
	end_line(out, "Runs", &line);
	if (story->first_flake)
		buf_printf(&line, "first on %.*s, last on %.*s", DATE_COLUMNS, story->first_flake,
			   DATE_COLUMNS, story->last_flake);
	end_line(out, "Flakes", &line);
	if (story->began_after)
		buf_printf(&line, "probably after %.*s, and ", SHORT_SHA_LEN, story->began_after);
	if (story->began_by)
		buf_printf(&line, "no later than %.*s", SHORT_SHA_LEN, story->began_by);
	end_line(out, "Began", &line);
	if (story->seconds.known) {
		number_add_duration(&line, story->seconds.value);
		buf_puts(&line, " to pass");
	}
	if (story->lost_seconds.value > 0) {
		buf_puts(&line, line.len ? "; " : "");
		number_add_duration(&line, story->lost_seconds.value);
		buf_puts(&line, " lost to flakes");
	}
	end_line(out, "Time", &line);
	add_errors(out, story->errors, &line);
	buf_release(&line);
}

void questions_show(struct stage *stage, const struct flake_stats_options *options,
		    const char *pattern)
{
	struct search search = { .pattern = pattern };
	const struct story_options reading = { options->history.path, options->base_branch,
					       is_sought, &search };
	struct codeowners *owners = codeowners_open();
	struct arena memory = { 0 };
	struct buf text = BUF_INIT;
	struct stories stories;
	struct error err;

	identity_add_from_node_id(&search.as_reported, pattern);
	if (stories_read(&stories, &reading, &err) < 0)
		stage_error(stage, "bad-history", reading.path, "%s", err.message);
	else if (!search.matches)
		stage_error(stage, "missing-test", reading.path,
			    "%s knows no test '%s'; to give a part of an id, put * around it",
			    reading.path, pattern);
	else if (search.matches > MAX_STORIES)
		stage_warn(stage, "too-many-tests", NULL, "'%s' names %zu tests; %d are shown",
			   pattern, search.matches, MAX_STORIES);
	for (size_t i = 0; i < stories.list.count && run_list_check(&stories.run_list, &err) == 0;
	     i++) {
		struct story_record record =
			describe(&stories, &stories.list.items[i], owners, &memory);

		stage_emit(stage, &story_type, &record);
		add_story(&text, &record);
	}
	stage_print(stage, &text);
	stories_release(&stories);
	codeowners_free(owners);
	arena_release(&memory);
	buf_release(&text);
	buf_release(&search.as_reported);
}
