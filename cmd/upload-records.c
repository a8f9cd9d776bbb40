/* upload-records: stores a stream's records as gzipped JSON Lines, in S3 or on disk. */
#include "base/diag.h"
#include "base/fs.h"
#include "base/table.h"
#include "remote/github_run.h"
#include "remote/gzip_upload.h"
#include "remote/placeholders.h"
#include "remote/s3/s3.h"
#include "stream/records_verdicts.h"

#define NAME_IN_FOLDER "records.jsonl.gz"

struct settings {
	const char *url;
	struct texts types;
	struct origin run;
	bool allow_incomplete, dry_run;
	struct retry_options retry;
	struct stage_options stage;
};

/* All that is read of a record, whatever its type: the rest is stored as it came. */
/* clang-format off */
#define CLUE_FIELDS(F, T) \
	F(T, TEXT, repo, "") \
	F(T, INT, run_id, "") \
	F(T, INT, attempt, "") \
	F(T, FLAG, past, "") \
	F(T, INT, workflow_id, "") \
	F(T, INT, workflow_run_attempt, "") \
	F(T, MAYBE_BOOL, complete, "")
/* clang-format on */
FIELDS_DECLARE(clues, clues_type, CLUE_FIELDS);
FIELDS_DEFINE(clues, clues_type, NULL, NULL, CLUE_FIELDS);

struct upload {
	const struct settings *settings;
	struct stage *stage;
	struct gzip_upload *upload;
	struct buf row;
	int64_t records;
	struct table types_seen; /* Of those asked for. */
	bool incomplete, needs_run;
	struct origin run; /* What the records say of the run being judged. */
	struct arena memory, scratch;
};

/* Shards that were not run again keep their attempt, so the run's is the greatest. */
static void note_run(struct upload *upload, const struct clues *clues)
{
	struct origin *run = &upload->run;
	int64_t run_id = MAX(clues->run_id, clues->workflow_id);
	int64_t attempt = MAX(clues->attempt, clues->workflow_run_attempt);

	if (clues->past || (run->run_id && run_id && run_id != run->run_id))
		return;
	run->repo = run->repo ? run->repo : arena_strdup(&upload->memory, clues->repo);
	run->run_id = MAX(run->run_id, run_id);
	run->attempt = MAX(run->attempt, attempt);
}

static void read_clues(struct upload *upload, const struct record_line *line)
{
	bool is_summary = text_equals(line->type, summary_type.name);
	struct clues clues = { 0 };
	struct error ignored;

	arena_reset(&upload->scratch);
	if (!(is_summary || upload->needs_run) ||
	    record_decode(line, &clues_type, &clues, &upload->scratch, &ignored) < 0)
		return;
	note_run(upload, &clues);
	upload->incomplete |= is_summary && clues.complete.known && !clues.complete.value;
}

static void take_line(const struct record_line *line, void *context)
{
	struct upload *upload = context;

	read_clues(upload, line);
	if (upload->settings->types.count && !texts_contain(upload->settings->types, line->type))
		return;
	if (upload->types_seen.count < upload->settings->types.count)
		table_insert(&upload->types_seen, line->type);
	buf_clear(&upload->row);
	if (upload->settings->types.count == 1)
		record_add_untyped(&upload->row, line);
	else
		buf_add(&upload->row, line->text, line->len);
	text_trim(&upload->row);
	gzip_upload_add_line(upload->upload, upload->row.data, upload->row.len);
	upload->records++;
}

/* --best-effort lowers the problems of a cut stream, but that does not make the stream whole. */
static void watch_problem(const struct problem_record *problem, bool own, void *context)
{
	struct upload *upload = context;

	upload->incomplete |= own || problem->level == LEVEL_ERROR;
}

static void read_records(struct upload *upload, struct texts inputs)
{
	struct stage_reader reader = { .each_line = take_line, .context = upload };

	stage_watch(upload->stage, watch_problem, upload);
	for (size_t i = 0; i < inputs.count; i++)
		stage_read(upload->stage, inputs.items[i], &reader);
}

static int find_destination(struct upload *upload, const char *pattern, struct buf *url,
			    struct error *err)
{
	struct origin run = upload->settings->run, ambient;
	struct error event_err;
	bool event_is_bad = origin_from_environment(&ambient, &upload->memory, &event_err) < 0;
	bool is_folder;

	origin_complete(&run, &upload->run);
	if (!event_is_bad) {
		origin_complete(&run, &ambient);
		run.repo = text_or(run.repo, text_or(upload->run.repo, ambient.repo));
	}
	if (placeholders_fill(url, pattern, &run, err) < 0)
		return error_set(err, "%s: %s%s%s", pattern, event_is_bad ? event_err.message : "",
				 event_is_bad ? ", so " : "", err->message);
	is_folder = s3_url_key(url->data) ? !*s3_url_key(url->data) : fs_is_dir(url->data);
	if (text_ends_with(url->data, "/"))
		buf_puts(url, NAME_IN_FOLDER);
	else if (is_folder)
		buf_puts(url, "/" NAME_IN_FOLDER);
	return 0;
}

static void announce(const struct upload *upload, int64_t bytes, const char *url)
{
	struct buf line = BUF_INIT;

	buf_puts(&line, upload->settings->dry_run ? "would upload " : "uploaded ");
	number_add_grouped(&line, upload->records);
	buf_printf(&line, " record%s (", text_plural(upload->records));
	number_add_bytes(&line, bytes);
	buf_puts(&line, ") to ");
	text_add_inert(&line, url);
	if (!stage_is_text(upload->stage))
		diag_print(NULL, "%s", line.data);
	buf_putc(&line, '\n');
	stage_print(upload->stage, &line);
	buf_release(&line);
}

static void store(struct upload *upload, const char *pattern)
{
	struct buf url = BUF_INIT;
	struct error err;
	int64_t bytes = gzip_upload_close(upload->upload, &err);

	stage_flush(upload->stage);
	if (bytes < 0 || find_destination(upload, pattern, &url, &err) < 0 ||
	    (!upload->settings->dry_run &&
	     gzip_upload_store(upload->upload, url.data, &upload->settings->retry, &err) < 0))
		stage_error(upload->stage, "upload-failed", NULL, "%s", err.message);
	else
		announce(upload, bytes, url.data);
	buf_release(&url);
}

/* A slip in --type would replace a good object with an empty one. */
static const char *find_mistyped(const struct upload *upload)
{
	for (size_t i = 0; i < upload->settings->types.count; i++)
		if (!record_type_named(upload->settings->types.items[i]) &&
		    !table_has(&upload->types_seen, upload->settings->types.items[i]))
			return upload->settings->types.items[i];
	return NULL;
}

static void store_or_refuse(struct upload *upload, const char *url)
{
	const char *mistyped = find_mistyped(upload);

	if (upload->incomplete && !upload->settings->allow_incomplete)
		stage_error(upload->stage, "upload-refused", NULL,
			    "the input is incomplete, so nothing is uploaded to %s; "
			    "--allow-incomplete overrides that",
			    url);
	else if (mistyped)
		stage_error(
			upload->stage, "upload-refused", NULL,
			"--type: no tool writes '%s' records and the input has none, so nothing "
			"is uploaded to %s; try case, test, summary or rerun",
			mistyped, url);
	else
		store(upload, url);
}

static void check_usage(const struct settings *settings)
{
	const char *url = settings->url;
	struct error err;

	if (!text_or(url, NULL) || text_equals(url, "-"))
		cli_fail("say where to upload: s3://BUCKET/KEY or a path");
	/* A slip in the scheme must not leave the records in a folder on the runner. */
	if ((text_contains(url, "://") || text_starts_with(url, "s3:") ||
	     text_starts_with(url, "s3//")) &&
	    !s3_url_key(url))
		cli_fail("'%s' is neither s3://BUCKET/KEY nor a path", url);
	if (placeholders_check(url, &err) < 0)
		cli_fail("%s", err.message);
	if (settings->run.repo && !github_is_repo(settings->run.repo))
		cli_fail("--repo takes OWNER/NAME, not '%s'", settings->run.repo);
}

/* Gives the inputs. */
static struct texts parse_options(struct settings *settings, int argc, char **argv)
{
	const struct cli_option options[] = {
		CLI_LIST("type", &settings->types, "TYPE",
			 "upload only such records; of one type, without the type field"),
		CLI_FLAG("allow-incomplete", &settings->allow_incomplete,
			 "upload even an incomplete stream"),
		CLI_FLAG("dry-run", &settings->dry_run,
			 "say what would go where, and store nothing"),
		STAGE_OPTIONS(&settings->stage),
		CLI_HEADING("Placeholders (default: from the records, else the workflow)"),
		CLI_TEXT("repo", &settings->run.repo, "OWNER/NAME", "the value of {repo}"),
		CLI_INT("run", &settings->run.run_id, "ID", 1, INT64_MAX, "the value of {run_id}"),
		CLI_INT("attempt", &settings->run.attempt, "N", 1, GITHUB_MAX_ATTEMPTS,
			"the value of {attempt}"),
		CLI_HEADING("Network"),
		RETRY_OPTIONS(&settings->retry),
		CLI_END,
	};
	const struct cli cli = {
		.name = "upload-records",
		.usage = "[OPTION]... URL [FILE]...",
		.summary = "Store records as gzipped JSON Lines in S3 or on disk.",
		.notes = "URL is s3://BUCKET/KEY or a path, and may hold {repo}, {run_id} and "
			 "{attempt}.\n"
			 "In a folder the file is " NAME_IN_FOLDER
			 ". S3 is reached with the usual AWS_*\n"
			 "variables. The input is passed on only with --format json.\n",
		.options = options,
	};
	struct texts operands = cli_parse(&cli, argc, argv);

	settings->url = operands.count ? operands.items[0] : NULL;
	check_usage(settings);
	return cli_operands_or_stdin(&cli,
				     (struct texts){ operands.items + 1, operands.count - 1 });
}

int main(int argc, char **argv)
{
	struct settings settings = { .retry = RETRY_OPTIONS_INIT, .stage.format = FORMAT_TEXT };
	struct texts inputs = parse_options(&settings, argc, argv);
	struct upload upload = { .settings = &settings };

	upload.stage = stage_new(&settings.stage);
	upload.upload = gzip_upload_new();
	upload.needs_run = text_contains(settings.url, "{");
	read_records(&upload, inputs);
	store_or_refuse(&upload, settings.url);
	gzip_upload_free(upload.upload);
	buf_release(&upload.row);
	table_release(&upload.types_seen);
	arena_release(&upload.memory);
	arena_release(&upload.scratch);
	return stage_finish(upload.stage);
}
