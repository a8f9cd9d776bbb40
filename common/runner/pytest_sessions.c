#include "runner/pytest_sessions.h"

#include "base/fs.h"

void sessions_survey(struct sessions *sessions, struct texts paths)
{
	*sessions = (struct sessions){ .paths = paths };
	sessions->journals = xcalloc(paths.count, sizeof(*sessions->journals));
	for (size_t i = 0; i < paths.count; i++) {
		struct journal *journal = &sessions->journals[i];
		struct error unreadable;
		struct source *source = source_open(paths.items[i], &unreadable);

		if (source)
			journal_survey(journal, source);
		source_free(source);
		sessions->any_cut_short |=
			!journal->finished || (journal->exit >= PYTEST_INTERRUPTED &&
					       journal->exit <= PYTEST_USAGE_ERROR);
		sessions->any_found_nothing |= journal->exit == PYTEST_NO_TESTS;
	}
}

void sessions_release(struct sessions *sessions)
{
	for (size_t i = 0; i < sessions->paths.count; i++)
		journal_release(&sessions->journals[i]);
	free(sessions->journals);
}

bool sessions_wrote(const struct sessions *sessions, const char *path)
{
	for (size_t i = 0; i < sessions->paths.count; i++)
		if (sessions->journals[i].junit && fs_is_same(sessions->journals[i].junit, path))
			return true;
	return false;
}

void sessions_replay(const struct sessions *sessions, const struct interruption *interruption,
		     const struct results *results)
{
	bool only_listings = true;

	for (size_t i = 0; i < sessions->paths.count; i++)
		only_listings &= sessions->journals[i].listing;
	for (size_t i = 0; i < sessions->paths.count; i++) {
		struct error unreadable;
		struct source *source;

		/* A script may list all the tests in order to choose some. */
		if (sessions->journals[i].listing && !only_listings)
			continue;
		source = source_open(sessions->paths.items[i], &unreadable);
		if (source)
			journal_replay(&sessions->journals[i], source, interruption, results);
		source_free(source);
	}
}
