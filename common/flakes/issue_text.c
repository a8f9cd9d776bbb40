#include "flakes/issue_text.h"

#include <inttypes.h>

#include "base/clock.h"
#include "render/links.h"
#include "render/markdown.h"

#define TITLE_NAME_BYTES 160
#define CODE_COLUMNS 200
#define COMMAND_BYTES 2000
#define MAX_LISTED 10

void issue_text_add_title(struct buf *out, const struct issue_state *state, const char *shared)
{
	struct buf name = BUF_INIT;

	text_add_inert(&name, state->test_count == 1 ? state->tests[0].id : shared);
	text_shorten(&name, TITLE_NAME_BYTES);
	buf_puts(out, state->test_count == 1 ? "Flaky test: " : "Flaky tests: ");
	markdown_add_code(out, buf_text(&name), CODE_COLUMNS);
	buf_release(&name);
}

/* Owners are the one thing here that is meant to notify. CODEOWNERS admits no markup in them. */
static void add_owners(struct buf *out, const struct issue_state *state,
		       const struct issue_sources *sources)
{
	struct arena memory = { 0 };
	struct table seen = { 0 };

	for (size_t i = 0; i < state->test_count; i++) {
		const struct story *story = stories_find(sources->stories, state->tests[i].id);
		struct test_record test =
			story ? story_test(story, &memory) : (struct test_record){ 0 };
		struct texts owners;

		test.file = i ? NULL : state->file;
		owners = codeowners_of_test(sources->owners, &test);
		for (size_t o = 0; o < owners.count && seen.count < MAX_LISTED; o++)
			if (table_insert(&seen, owners.items[o]))
				buf_printf(out, "%s%s", seen.count == 1 ? "- **Owners:** " : " ",
					   owners.items[o]);
	}
	buf_puts(out, seen.count ? "\n" : "");
	table_release(&seen);
	arena_release(&memory);
}

static void add_facts(struct buf *out, const struct issue_state *state,
		      const struct issue_sources *sources)
{
	const struct origin repo = { .repo = sources->repo };

	add_owners(out, state, sources);
	if (state->began_by) {
		buf_puts(out,
			 state->began_after ? "- **Began:** probably after " : "- **Began:** ");
		if (state->began_after) {
			markdown_add_commit(out, &repo, state->began_after);
			buf_puts(out, ", and ");
		}
		buf_puts(out, "no later than ");
		markdown_add_commit(out, &repo, state->began_by);
		buf_putc(out, '\n');
	}
	buf_putc(out, '\n');
	if (state->reproduce) {
		buf_puts(out, "To reproduce it, run this several times:\n\n");
		markdown_add_block(out, state->reproduce, COMMAND_BYTES);
	}
}

static void add_status(struct buf *out, const struct tracked_test *test)
{
	static const char *const sentences[] = {
		[TRACKED_BROKEN] = "broken. It fails every run, so this issue excuses nothing.",
		[TRACKED_FIXED] = "fixed. It has been green for too long for that to be luck.",
		[TRACKED_REMOVED] = "removed from the base branch.",
	};
	int64_t needed = streak_runs_needed((struct streak){ 0, test->runs, test->bad_runs });

	buf_puts(out, "- **Status:** ");
	if (test->status == TRACKED_FLAKY)
		buf_printf(out, "flaky. It counts as fixed after %" PRId64 " green run%s in a row.",
			   needed, text_plural(needed));
	else
		buf_puts(out, sentences[test->status]);
	buf_putc(out, '\n');
}

static void add_runs(struct buf *out, const struct story *story,
		     const struct issue_sources *sources, size_t most)
{
	struct buf url = BUF_INIT, date = BUF_INIT;

	buf_puts(out, "- **Latest flakes:** ");
	for (size_t at = 0, shown = 0; at < sources->stories->runs.count && shown < most; at++) {
		const struct run *run = sources->stories->runs.items[at].run;

		if (story->parts[at] != PART_FLAKY)
			continue;
		link_to_run(&url, &(struct origin){ .repo = text_or(run->repo, sources->repo),
						    .run_id = run->run_id });
		buf_clear(&date);
		clock_add_date(&date, run->started);
		buf_puts(out, shown++ ? ", " : "");
		markdown_add_linked_code(out, buf_text(&date), CODE_COLUMNS, &url);
	}
	buf_putc(out, '\n');
	buf_release(&url);
	buf_release(&date);
}

static bool is_recorded(const struct tracked_test *test, const struct story_error *error)
{
	for (size_t i = 0; i < test->error_count; i++)
		if (text_equals(test->errors[i].signature, error->token.text))
			return true;
	return false;
}

static void add_errors(struct buf *out, const struct story *story, const struct tracked_test *test)
{
	for (size_t i = 0; i < story->errors.count; i++) {
		const struct story_error *error = &story->errors.items[i];
		bool recorded = is_recorded(test, error);

		if (!recorded && (!error->flaky_runs || i >= MAX_LISTED))
			continue;
		buf_printf(out, "- **Error** in %" PRId64 " run%s: ", error->flaky_runs,
			   text_plural(error->flaky_runs));
		if (*error->line)
			markdown_add_code(out, error->line, CODE_COLUMNS);
		else
			buf_puts(out, "no message");
		if (!recorded)
			buf_puts(out, error->base_flaky_configs.count
					      ? " (not excused)"
					      : " (only on other branches, so not excused)");
		buf_putc(out, '\n');
	}
}

static void add_test(struct buf *out, const struct tracked_test *test,
		     const struct issue_sources *sources, bool alone)
{
	const struct story *story = stories_find(sources->stories, test->id);

	buf_puts(out, "### ");
	markdown_add_code(out, test->id, CODE_COLUMNS);
	buf_puts(out, "\n\n");
	add_status(out, test);
	if (story && story->flaky_runs) {
		buf_printf(out,
			   "- **Rate:** flaky in %" PRId64 " of %" PRId64
			   " runs (%.1f%%), up to the last that went wrong\n"
			   "- **Minutes lost:** %.1f\n",
			   story->flaky_runs, test->runs,
			   100 * (double)story->flaky_runs / (double)MAX(test->runs, 1),
			   number_from_micros(story->lost_micros) / 60);
		add_errors(out, story, test);
		if (story->flaky_configs.count > 1 || *story->flaky_configs.items[0]) {
			markdown_add_names(out, "- **Configurations:** ",
					   story_flaky_configs(story), MAX_LISTED, CODE_COLUMNS);
			buf_putc(out, '\n');
		}
		add_runs(out, story, sources, alone ? MAX_LISTED : 2);
	}
	buf_putc(out, '\n');
}

void issue_text_add(struct buf *out, const struct issue_state *state,
		    const struct issue_sources *sources, size_t max_bytes)
{
	size_t start = out->len;

	buf_printf(out, "%s failed and passed on the same commit.\n\n",
		   state->test_count == 1 ? "This test has" : "These tests have");
	add_facts(out, state, sources);
	for (size_t i = 0; i < state->test_count; i++) {
		size_t before = out->len;

		add_test(out, &state->tests[i], sources, state->test_count == 1);
		if (out->len - start <= max_bytes)
			continue;
		buf_truncate(out, before);
		buf_printf(out, "Left out for lack of space: %zu more.\n\n", state->test_count - i);
		break;
	}
	buf_puts(out, "<sub>track-flakes keeps this text up to date until someone edits it; write "
		      "above or below it. It closes the issue after a fix, and reopens it if the "
		      "flake returns, unless it was closed as not planned.</sub>\n");
}
