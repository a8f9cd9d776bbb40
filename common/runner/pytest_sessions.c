#include "runner/pytest_sessions.h"

#include "base/fs.h"

void pytest_sessions_survey(struct pytest_sessions *sessions, struct texts paths)
{
	*sessions = (struct pytest_sessions){ .paths = paths };
	sessions->journals = xcalloc(paths.count, sizeof(*sessions->journals));
	for (size_t i = 0; i < paths.count; i++) {
		struct pytest_journal *journal = &sessions->journals[i];
		struct error unreadable;
		struct source *source = source_open(paths.items[i], &unreadable);

		if (source)
			pytest_journal_survey(journal, source);
		source_free(source);
		sessions->any_cut_short |=
			!journal->finished || (journal->exit >= PYTEST_INTERRUPTED &&
					       journal->exit <= PYTEST_USAGE_ERROR);
		sessions->any_found_nothing |= journal->exit == PYTEST_NO_TESTS;
	}
}

void pytest_sessions_release(struct pytest_sessions *sessions)
{
	for (size_t i = 0; i < sessions->paths.count; i++)
		pytest_journal_release(&sessions->journals[i]);
	free(sessions->journals);
}

bool pytest_sessions_wrote(const struct pytest_sessions *sessions, const char *path)
{
	for (size_t i = 0; i < sessions->paths.count; i++)
		if (sessions->journals[i].junit && fs_is_same(sessions->journals[i].junit, path))
			return true;
	return false;
}

void pytest_sessions_replay(const struct pytest_sessions *sessions,
			    const struct interruption *interruption, const struct results *results)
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
			pytest_journal_replay(&sessions->journals[i], source, interruption,
					      results);
		source_free(source);
	}
}
