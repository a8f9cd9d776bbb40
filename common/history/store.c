#include "history/store.h"

#include <errno.h>
#include <inttypes.h>
#include <sqlite3.h>
#include <sys/stat.h>

#include "base/fs.h"
#include "base/table.h"

/* "tpip", and the version of the schema and the blobs. */
#define APPLICATION_ID 1953524080
#define VERSION 2
#define QUOTED(number) #number
#define SQL_NUMBER(macro) QUOTED(macro)

/* clang-format off */
static const char version_1[] =
	"CREATE TABLE names (block INTEGER PRIMARY KEY, names BLOB NOT NULL);"
	"CREATE TABLE runs (id INTEGER PRIMARY KEY, run_id INTEGER NOT NULL, sha TEXT NOT NULL,"
	" branch TEXT NOT NULL, event TEXT NOT NULL, fork INTEGER NOT NULL,"
	" started INTEGER NOT NULL, complete INTEGER NOT NULL, listed BLOB NOT NULL,"
	" ran BLOB NOT NULL, UNIQUE (run_id, sha));"
	"CREATE TABLE rounds (id INTEGER PRIMARY KEY, run INTEGER NOT NULL REFERENCES runs,"
	" config TEXT NOT NULL, attempt INTEGER NOT NULL, mishaps BLOB NOT NULL,"
	" listed BLOB NOT NULL, passed BLOB NOT NULL, UNIQUE (run, config, attempt));"
	"PRAGMA application_id = " SQL_NUMBER(APPLICATION_ID);

/* Version 2 only adds tables, so a new file and a migrated one are alike. */
static const char version_2[] =
	"CREATE TABLE facts (run INTEGER PRIMARY KEY REFERENCES runs, repo TEXT NOT NULL,"
	" micros INTEGER NOT NULL, lines INTEGER NOT NULL, covered INTEGER NOT NULL);"
	"CREATE TABLE symptoms (round INTEGER PRIMARY KEY REFERENCES rounds, symptoms BLOB NOT NULL);"
	"CREATE TABLE times (id INTEGER PRIMARY KEY, times BLOB NOT NULL);"
	"PRAGMA user_version = " SQL_NUMBER(VERSION);

enum query {
	READ_NAMES, READ_RUNS, READ_RUN, READ_ROUNDS, READ_ROUND,
	PRUNE_ROUNDS, PRUNE_RUNS, WRITE_NAMES, WRITE_RUN, WRITE_ROUND,
	READ_FACTS, READ_SYMPTOMS, READ_TIMES,
	PRUNE_FACTS, PRUNE_SYMPTOMS, WRITE_FACTS, WRITE_SYMPTOMS, WRITE_TIMES, QUERY_COUNT
};
#define FIRST_QUERY_OF_VERSION_2 READ_FACTS

static const char *const queries[QUERY_COUNT] = {
	[READ_NAMES] = "SELECT block, names FROM names ORDER BY block",
	[READ_RUNS] = "SELECT id, run_id, sha, branch, event, fork, started, complete FROM runs",
	[READ_RUN] = "SELECT listed, ran FROM runs WHERE id = ?",
	[READ_ROUNDS] = "SELECT id, config, attempt, mishaps FROM rounds WHERE run = ?",
	[READ_ROUND] = "SELECT listed, passed FROM rounds WHERE id = ?",
	[PRUNE_ROUNDS] = "DELETE FROM rounds WHERE run IN (SELECT id FROM runs WHERE started < ?)",
	[PRUNE_RUNS] = "DELETE FROM runs WHERE started < ?",
	[WRITE_NAMES] = "REPLACE INTO names VALUES (?, ?)",
	[WRITE_RUN] =
		("INSERT INTO runs VALUES (NULL, ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9)"
		 " ON CONFLICT (run_id, sha) DO UPDATE"
		 " SET (branch, event, fork, started, complete, listed, ran) = (?3, ?4, ?5, ?6, ?7, ?8, ?9)"
		 " WHERE (branch, event, fork, started, complete, listed, ran) <> (?3, ?4, ?5, ?6, ?7, ?8, ?9)"),
	[WRITE_ROUND] =
		("INSERT INTO rounds VALUES (NULL, ?1, ?2, ?3, ?4, ?5, ?6)"
		 " ON CONFLICT (run, config, attempt) DO UPDATE"
		 " SET (mishaps, listed, passed) = (?4, ?5, ?6)"
		 " WHERE (mishaps, listed, passed) <> (?4, ?5, ?6)"),
	[READ_FACTS] = "SELECT repo, micros, lines, covered FROM facts WHERE run = ?",
	[READ_SYMPTOMS] = "SELECT symptoms FROM symptoms WHERE round = ?",
	[READ_TIMES] = "SELECT times FROM times WHERE id = 0",
	[PRUNE_FACTS] = "DELETE FROM facts WHERE run IN (SELECT id FROM runs WHERE started < ?)",
	[PRUNE_SYMPTOMS] =
		("DELETE FROM symptoms WHERE round IN (SELECT rounds.id FROM rounds"
		 " JOIN runs ON runs.id = run WHERE started < ?)"),
	[WRITE_FACTS] =
		("INSERT INTO facts VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT (run) DO UPDATE"
		 " SET (repo, micros, lines, covered) = (?2, ?3, ?4, ?5)"
		 " WHERE (repo, micros, lines, covered) <> (?2, ?3, ?4, ?5)"),
	[WRITE_SYMPTOMS] =
		("INSERT INTO symptoms VALUES (?1, ?2) ON CONFLICT (round) DO UPDATE"
		 " SET symptoms = ?2 WHERE symptoms <> ?2"),
	[WRITE_TIMES] =
		("INSERT INTO times VALUES (?1, ?2) ON CONFLICT (id) DO UPDATE"
		 " SET times = ?2 WHERE times <> ?2"),
};
/* clang-format on */

struct store {
	const char *path;
	struct test_numbers *numbers;
	sqlite3 *db;
	sqlite3_stmt *prepared[QUERY_COUNT];
	int64_t version; /* 0 if it has no tables, and we may not make them. */
	bool failed;
	struct error cause;
	struct table texts;
	struct buf blob;
};

PRINTF_LIKE(2, 3) static void fail(struct store *history, const char *format, ...)
{
	va_list args;

	if (history->failed)
		return;
	history->failed = true;
	va_start(args, format);
	vsnprintf(history->cause.message, sizeof(history->cause.message), format, args);
	va_end(args);
}

static void require(struct store *history, bool sound, const char *flaw)
{
	if (!sound)
		fail(history, "the history is damaged (%s); restore it, or remove it to start anew",
		     flaw);
}

/* Gives true for a row. */
static bool check(struct store *history, int rc)
{
	int cause = sqlite3_system_errno(history->db);

	if (rc == SQLITE_OK || rc == SQLITE_ROW || rc == SQLITE_DONE)
		return rc == SQLITE_ROW;
	if (rc == SQLITE_NOTADB)
		fail(history, "the file is damaged or is no history: it is not an SQLite database");
	else if (rc == SQLITE_CORRUPT || rc == SQLITE_ERROR)
		require(history, false, sqlite3_errmsg(history->db));
	else if (rc == SQLITE_BUSY)
		fail(history, "another process has held it for %d seconds", STORE_WAIT_SECONDS);
	else if ((rc == SQLITE_CANTOPEN || rc == SQLITE_IOERR) && cause)
		fail(history, "%s", strerror(cause));
	else
		fail(history, "%s", sqlite3_errmsg(history->db));
	return false;
}

static void execute(struct store *history, const char *sql)
{
	if (!history->failed)
		check(history, sqlite3_exec(history->db, sql, NULL, NULL, NULL));
}

/* NULL if there is nothing to ask, which step() accepts. */
static sqlite3_stmt *start(struct store *history, enum query query, int64_t first_value)
{
	sqlite3_stmt **statement = &history->prepared[query];

	if (history->failed || history->version < (query < FIRST_QUERY_OF_VERSION_2 ? 1 : 2))
		return NULL;
	if (!*statement)
		check(history,
		      sqlite3_prepare_v2(history->db, queries[query], -1, statement, NULL));
	sqlite3_reset(*statement);
	if (sqlite3_bind_parameter_count(*statement))
		sqlite3_bind_int64(*statement, 1, first_value);
	return *statement;
}

static bool step(struct store *history, sqlite3_stmt *statement)
{
	return statement && !history->failed && check(history, sqlite3_step(statement));
}

static int64_t ask_number(struct store *history, const char *sql)
{
	sqlite3_stmt *statement = NULL;
	int64_t number = 0;

	if (!history->failed)
		check(history, sqlite3_prepare_v2(history->db, sql, -1, &statement, NULL));
	if (step(history, statement))
		number = sqlite3_column_int64(statement, 0);
	sqlite3_finalize(statement);
	return number;
}

static struct store_blob blob_at(sqlite3_stmt *row, int column)
{
	const void *data = sqlite3_column_blob(row, column);

	return (struct store_blob){ data, (size_t)sqlite3_column_bytes(row, column) };
}

static const char *text_at(struct store *history, sqlite3_stmt *row, int column)
{
	return table_intern(&history->texts,
			    text_or((const char *)sqlite3_column_text(row, column), ""));
}

static void open_database(struct store *history, enum store_access access)
{
	/* To SQLite, some bare names mean a URI or no file at all. */
	char *path = xasprintf("%s%s", *history->path == '/' ? "" : "./", history->path);
	struct error err;
	struct stat status;

	if (fs_is_dir(path))
		fail(history, "%s", strerror(EISDIR));
	else if (access == HISTORY_RECORD && fs_make_parents(history->path, &err) < 0)
		fail(history, "%s", err.message);
	else /* Even a reader may have to undo the work of a writer that was killed. */
		check(history,
		      sqlite3_open_v2(path, &history->db,
				      SQLITE_OPEN_READWRITE |
					      (access == HISTORY_RECORD ? SQLITE_OPEN_CREATE : 0),
				      NULL));
	if (!history->failed) {
		sqlite3_busy_timeout(history->db, STORE_WAIT_SECONDS * 1000);
		sqlite3_db_config(history->db, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
		sqlite3_db_config(history->db, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL);
		sqlite3_db_config(history->db, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
	}
	/* This lets pruning shrink the file. It can be chosen only before anything is written. */
	if (access == HISTORY_RECORD && stat(path, &status) == 0 && !status.st_size)
		execute(history, "PRAGMA auto_vacuum = FULL");
	/* Not every build of SQLite wipes what is pruned unasked. */
	execute(history, "PRAGMA secure_delete = ON");
	execute(history, access == HISTORY_READ ? "BEGIN" : "BEGIN IMMEDIATE");
	free(path);
}

static void check_format(struct store *history, enum store_access access)
{
	int64_t application = ask_number(history, "PRAGMA application_id");
	int64_t version = ask_number(history, "PRAGMA user_version");

	if (!application && !version &&
	    !ask_number(history, "SELECT count(*) FROM sqlite_master")) {
		if (access == HISTORY_RECORD)
			execute(history, version_1);
	} else if (application != APPLICATION_ID) {
		fail(history, "the file is a database of some other program, not a history");
	} else if (version > VERSION) {
		fail(history,
		     "the history is newer (version %" PRId64
		     ") than this release (%d); upgrade it",
		     version, VERSION);
	} else {
		require(history, version > 0, "it has no version");
		/* No limit is given: from 3.46.1, SQLite takes it for the name of a table. */
		require(history,
			ask_number(history,
				   "SELECT integrity_check = 'ok' FROM pragma_integrity_check"),
			"it fails SQLite's integrity check");
	}
	if (access == HISTORY_RECORD && version < VERSION)
		execute(history, version_2);
	history->version = access == HISTORY_RECORD ? VERSION : version;
}

struct store *store_open(const char *path, enum store_access access, struct test_numbers *numbers)
{
	struct store *history = xcalloc(1, sizeof(*history));
	sqlite3_stmt *rows;

	history->path = path;
	history->numbers = numbers;
	open_database(history, access);
	check_format(history, access);
	rows = start(history, READ_NAMES, 0);
	for (int64_t block = 0; step(history, rows); block++)
		require(history,
			sqlite3_column_int64(rows, 0) == block &&
				store_blob_read_names(blob_at(rows, 1), numbers),
			"a block of names is unreadable");
	return history;
}

void store_free(struct store *history)
{
	if (!history)
		return;
	for (size_t i = 0; i < QUERY_COUNT; i++)
		sqlite3_finalize(history->prepared[i]);
	sqlite3_close(history->db);
	table_release(&history->texts);
	buf_release(&history->blob);
	free(history);
}

int store_check(const struct store *history, struct error *err)
{
	return history->failed ? error_set(err, "%s: %s", history->path, history->cause.message)
			       : 0;
}

static void read_facts(struct store *history, struct run *run)
{
	sqlite3_stmt *row = start(history, READ_FACTS, run->row);

	if (step(history, row)) {
		run->repo = text_at(history, row, 0);
		run->micros = MAX(sqlite3_column_int64(row, 1), 0);
		run->lines = MAX(sqlite3_column_int64(row, 2), 0);
		run->covered = MIN(MAX(sqlite3_column_int64(row, 3), 0), run->lines);
	}
	sqlite3_reset(row);
}

void store_each_run(struct store *history, void (*take)(const struct run *run, void *context),
		    void *context)
{
	sqlite3_stmt *rows = start(history, READ_RUNS, 0);

	while (step(history, rows)) {
		struct run run = {
			.row = sqlite3_column_int64(rows, 0),
			.run_id = sqlite3_column_int64(rows, 1),
			.repo = "",
			.sha = text_at(history, rows, 2),
			.branch = text_at(history, rows, 3),
			.event = text_at(history, rows, 4),
			.fork = sqlite3_column_int64(rows, 5),
			.started = sqlite3_column_int64(rows, 6),
			.complete = sqlite3_column_int64(rows, 7),
		};

		read_facts(history, &run);
		take(&run, context);
	}
}

static void read_two_sets(struct store *history, sqlite3_stmt *row, struct test_set *first,
			  struct test_set *second)
{
	size_t tests = history->numbers->tests.count;

	require(history,
		step(history, row) && store_blob_read_set(blob_at(row, 0), tests, first) &&
			store_blob_read_set(blob_at(row, 1), tests, second),
		"a set of tests is unreadable");
	sqlite3_reset(row);
}

void store_read_body(struct store *history, struct run *run)
{
	sqlite3_stmt *rows;

	read_two_sets(history, start(history, READ_RUN, run->row), &run->listed, &run->ran);
	for (rows = start(history, READ_ROUNDS, run->row); step(history, rows);) {
		struct run_round *round = xcalloc(1, sizeof(*round));

		*VECTOR_PUSH(run->rounds) = round;
		round->row = sqlite3_column_int64(rows, 0);
		round->config = text_at(history, rows, 1);
		round->attempt = sqlite3_column_int64(rows, 2);
		require(history,
			store_blob_read_mishaps(blob_at(rows, 3), history->numbers->tests.count,
						&round->mishaps),
			"a list of failures is unreadable");
	}
	run_rounds_sort(&run->rounds);
}

void store_read_sets(struct store *history, struct run_round *round)
{
	read_two_sets(history, start(history, READ_ROUND, round->row), &round->listed,
		      &round->passed);
}

void store_read_symptoms(struct store *history, struct run_round *round)
{
	sqlite3_stmt *row = start(history, READ_SYMPTOMS, round->row);
	bool stored = step(history, row);

	require(history,
		!stored || store_blob_read_symptoms(blob_at(row, 0), history->numbers->tests.count,
						    &history->texts, &round->symptoms),
		"a list of errors is unreadable");
	sqlite3_reset(row);
	for (size_t i = 0; !stored && i < round->mishaps.count; i++)
		*VECTOR_PUSH(round->symptoms) = (struct symptom){
			.test = round->mishaps.items[i].test, .line = "", .frame = ""
		};
}

void store_read_times(struct store *history, struct test_times *times)
{
	sqlite3_stmt *row = start(history, READ_TIMES, 0);

	if (step(history, row))
		require(history,
			store_blob_read_times(blob_at(row, 0), history->numbers->tests.count,
					      times),
			"the tests' times are unreadable");
	sqlite3_reset(row);
}

bool store_prune(struct store *history, int64_t before)
{
	step(history, start(history, PRUNE_SYMPTOMS, before));
	step(history, start(history, PRUNE_FACTS, before));
	step(history, start(history, PRUNE_ROUNDS, before));
	step(history, start(history, PRUNE_RUNS, before));
	return !history->failed && sqlite3_changes(history->db);
}

static void bind_blob(struct store *history, sqlite3_stmt *statement, int place)
{
	check(history, sqlite3_bind_blob64(statement, place, history->blob.data, history->blob.len,
					   SQLITE_TRANSIENT));
}

static void bind_set(struct store *history, sqlite3_stmt *statement, int place,
		     const struct test_set *set)
{
	store_blob_write_set(&history->blob, set);
	bind_blob(history, statement, place);
}

/* Stores history->blob under key. */
static void write_blob(struct store *history, enum query query, int64_t key)
{
	sqlite3_stmt *statement = start(history, query, key);

	if (!statement)
		return;
	bind_blob(history, statement, 2);
	step(history, statement);
}

void store_write_times(struct store *history, const struct test_times *times)
{
	store_blob_write_times(&history->blob, times);
	write_blob(history, WRITE_TIMES, 0);
}

static void write_facts(struct store *history, int64_t row, const struct run *run)
{
	sqlite3_stmt *statement = start(history, WRITE_FACTS, row);

	if (!statement)
		return;
	sqlite3_bind_text(statement, 2, run->repo, -1, SQLITE_STATIC);
	sqlite3_bind_int64(statement, 3, run->micros);
	sqlite3_bind_int64(statement, 4, run->lines);
	sqlite3_bind_int64(statement, 5, run->covered);
	step(history, statement);
}

static void write_round(struct store *history, int64_t run_row, const struct run_round *round)
{
	sqlite3_stmt *statement = start(history, WRITE_ROUND, run_row);

	if (!statement)
		return;
	sqlite3_bind_text(statement, 2, round->config, -1, SQLITE_STATIC);
	sqlite3_bind_int64(statement, 3, round->attempt);
	store_blob_write_mishaps(&history->blob, &round->mishaps);
	bind_blob(history, statement, 4);
	bind_set(history, statement, 5, &round->listed);
	bind_set(history, statement, 6, &round->passed);
	step(history, statement);
	if (!round->mishaps.count)
		return;
	store_blob_write_symptoms(&history->blob, &round->symptoms);
	write_blob(history, WRITE_SYMPTOMS,
		   round->row ? round->row : sqlite3_last_insert_rowid(history->db));
}

void store_write_run(struct store *history, const struct run *run)
{
	sqlite3_stmt *statement = start(history, WRITE_RUN, run->run_id);
	int64_t row;

	if (!statement)
		return;
	sqlite3_bind_text(statement, 2, run->sha, -1, SQLITE_STATIC);
	sqlite3_bind_text(statement, 3, run->branch, -1, SQLITE_STATIC);
	sqlite3_bind_text(statement, 4, run->event, -1, SQLITE_STATIC);
	sqlite3_bind_int64(statement, 5, run->fork);
	sqlite3_bind_int64(statement, 6, run->started);
	sqlite3_bind_int64(statement, 7, run->complete);
	bind_set(history, statement, 8, &run->listed);
	bind_set(history, statement, 9, &run->ran);
	step(history, statement);
	row = run->row ? run->row : sqlite3_last_insert_rowid(history->db);
	write_facts(history, row, run);
	for (size_t i = 0; i < run->rounds.count; i++)
		write_round(history, row, run->rounds.items[i]);
}

void store_write_names(struct store *history)
{
	struct test_set *changed = &history->numbers->changed_blocks;

	for (size_t block = 0; (block = test_set_next(changed, block)) != TEST_SET_END; block++) {
		store_blob_write_names(&history->blob, history->numbers, block);
		write_blob(history, WRITE_NAMES, (int64_t)block);
	}
	test_set_release(changed);
}

void store_commit(struct store *history)
{
	execute(history, "COMMIT");
}
