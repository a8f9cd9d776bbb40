#include "coverage/formats/pydata.h"

#include <sys/stat.h>

#include "base/fs.h"
#include "base/text.h"
#include "parse/gunzip.h"

#define STEPS_PER_CHECK 1000
#define STEPS_PER_BYTE 64
#define PIECE_BYTES ((size_t)4096)
#define MAX_VALUE_BYTES (16 * 1024 * 1024)

static int spend_steps(void *context)
{
	struct pydata *data = context;

	data->steps_left -= STEPS_PER_CHECK;
	return data->steps_left < 0;
}

static char *make_uri(const char *path)
{
	struct buf uri = BUF_INIT;

	buf_puts(&uri, "file:");
	text_add_percent_encoded(&uri, path, "");
	buf_puts(&uri, "?immutable=1");
	return buf_detach(&uri);
}

static int fail(const struct pydata *data, struct error *err)
{
	if (data->steps_left < 0)
		return error_set(err,
				 "it takes more work to read than a data file of its size can");
	return error_set(err, "it is no sound coverage.py data file: %s", sqlite3_errmsg(data->db));
}

/* Leaves image empty for a file that SQLite can open: one that has a name and is not gzipped. */
static int load_image(struct buf *image, const char *path, struct error *err)
{
	struct gunzip *bytes = gunzip_open(path, err);
	ssize_t got = -1;

	while (bytes &&
	       (got = gunzip_read(bytes, buf_reserve(image, PIECE_BYTES), PIECE_BYTES, err)) > 0) {
		if (!gunzip_inflated(bytes) && !text_starts_with(path, OS_OWN_DESCRIPTORS))
			break;
		buf_advance(image, (size_t)got);
		if (image->len > PYDATA_MAX_IMAGE_BYTES) {
			got = error_set(err,
					"past 1 GiB, a data file must be a plain file on disk");
			break;
		}
	}
	gunzip_free(bytes);
	return got < 0 ? -1 : 0;
}

static int open_database(struct pydata *data, const char *path)
{
	const int flags = SQLITE_OPEN_READONLY | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX;
	sqlite3_int64 size = (sqlite3_int64)data->image.len;
	char *uri = size ? xstrdup(":memory:") : make_uri(path);
	int rc = sqlite3_open_v2(uri, &data->db, flags, NULL);
	struct stat info;

	free(uri);
	if (rc == SQLITE_OK && size)
		rc = sqlite3_deserialize(data->db, "main", (unsigned char *)data->image.data, size,
					 size, SQLITE_DESERIALIZE_READONLY);
	else if (stat(path, &info) == 0)
		size = info.st_size;
	data->steps_left = size * STEPS_PER_BYTE;
	return rc;
}

int pydata_open(struct pydata *data, const char *path, struct error *err)
{
	*data = (struct pydata){ 0 };
	if (load_image(&data->image, path, err) < 0)
		return -1;
	if (open_database(data, path) != SQLITE_OK)
		return fail(data, err);
	sqlite3_db_config(data->db, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
	sqlite3_db_config(data->db, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
	sqlite3_db_config(data->db, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
	sqlite3_db_config(data->db, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL);
	sqlite3_drop_modules(data->db, NULL);
	sqlite3_limit(data->db, SQLITE_LIMIT_LENGTH, MAX_VALUE_BYTES);
	/* With no arguments, no function in a generated column can make much out of little. */
	sqlite3_limit(data->db, SQLITE_LIMIT_FUNCTION_ARG, 0);
	sqlite3_progress_handler(data->db, STEPS_PER_CHECK, spend_steps, data);
	return pydata_each(data, "PRAGMA cell_size_check = ON", NULL, NULL, err);
}

void pydata_close(struct pydata *data)
{
	sqlite3_close(data->db);
	data->db = NULL;
	buf_release(&data->image);
}

int pydata_each(struct pydata *data, const char *query,
		void (*take)(sqlite3_stmt *row, void *context), void *context, struct error *err)
{
	sqlite3_stmt *statement;
	int rc = sqlite3_prepare_v2(data->db, query, -1, &statement, NULL);

	if (rc != SQLITE_OK)
		return fail(data, err);
	while ((rc = sqlite3_step(statement)) == SQLITE_ROW)
		if (take)
			take(statement, context);
	rc = rc == SQLITE_DONE ? 0 : fail(data, err);
	sqlite3_finalize(statement);
	return rc;
}
