#include "report/crash/unclaimed_folders.h"

#include "base/path.h"
#include "report/format.h"

/* Reports of one folder that were read one after another. */
struct past_reading {
	const char *folder, *config;
	const struct input_archive *archive;
	int64_t shard, run_id, attempt;
	size_t files;
};

/* The making of a report from one tree's folders. */
struct remains {
	struct report *report;
	bool has_cases;
};

void unclaimed_folders_release(struct unclaimed_folders *unclaimed)
{
	free(unclaimed->readings.items);
	buf_release(&unclaimed->names);
	table_release(&unclaimed->configs);
	arena_release(&unclaimed->memory);
}

/* A member's path starts with a folder of its archive's own, so the archive is the same too. */
static bool goes_on(const struct past_reading *last, const struct past_reading *next,
		    const char *path)
{
	return text_after(path, last->folder) == path_base(path) && last->config == next->config &&
	       !last->archive == !next->archive && last->shard == next->shard &&
	       last->run_id == next->run_id && last->attempt == next->attempt;
}

void unclaimed_folders_note_reading(struct unclaimed_folders *unclaimed, const char *path,
				    const struct input_archive *archive,
				    const struct report_record *known, const char *config)
{
	const char *named = text_or(known->config, ""), *name = path_base(path);
	struct past_reading next = { .archive = archive,
				     .shard = known->shard,
				     .run_id = known->origin.run_id,
				     .attempt = known->origin.attempt };
	size_t count = unclaimed->readings.count, entry;
	bool added;

	unclaimed->configs.value_bytes = sizeof(const char *);
	entry = table_add(&unclaimed->configs, named, strlen(named), &added);
	if (added)
		*(const char **)table_value(&unclaimed->configs, entry) =
			arena_strdup(&unclaimed->memory, config);
	next.config = table_key(&unclaimed->configs, entry);
	if (!count || !goes_on(&unclaimed->readings.items[count - 1], &next, path)) {
		next.folder = arena_strndup(&unclaimed->memory, path, (size_t)(name - path));
		next.archive = input_archive_copy(archive, &unclaimed->memory);
		*VECTOR_PUSH(unclaimed->readings) = next;
	}
	unclaimed->readings.items[unclaimed->readings.count - 1].files++;
	buf_add(&unclaimed->names, name, strlen(name) + 1);
}

void unclaimed_folders_note_folder(struct unclaimed_folders *unclaimed)
{
	unclaimed->early_bytes = unclaimed->names.len;
}

/* Whatever is wrong with the file was raised when it was first read. */
static void read_again(const struct past_reading *past, const char *path,
		       struct input_reopener *reopener, struct folder_index *evidence)
{
	const struct report_record known = {
		.path = path,
		.config = past->config,
		.shard = past->shard,
		.origin = { .run_id = past->run_id, .attempt = past->attempt },
	};
	const struct reading_settings settings = { .evidence = evidence };
	const struct reading_request request = {
		.settings = &settings, .name = path, .known = &known, .is_second = true
	};
	struct sniffed sniffed;
	const struct report_format *format = report_format_open(
		input_reopen(reopener, path, past->archive, &sniffed.cause), path, &sniffed);
	struct report *report;
	struct error ignored;

	if (!format)
		return;
	report = report_new(&request);
	format->read(sniffed.source, report, &ignored);
	source_free(sniffed.source);
	report_free(report);
}

static void read_early_again(const struct unclaimed_folders *unclaimed,
			     struct folder_index *evidence)
{
	struct input_reopener reopener = { 0 };
	struct buf path = BUF_INIT;
	size_t at = 0;

	for (size_t i = 0; i < unclaimed->readings.count; i++) {
		const struct past_reading *past = &unclaimed->readings.items[i];

		for (size_t file = 0; file < past->files && at < unclaimed->early_bytes; file++) {
			buf_set(&path, past->folder);
			buf_puts(&path, unclaimed->names.data + at);
			read_again(past, buf_text(&path), &reopener, evidence);
			at += strlen(unclaimed->names.data + at) + 1;
		}
	}
	input_reopener_release(&reopener);
	buf_release(&path);
}

/* Folders in "linux/out" belong to the configuration of a report in "linux". */
static const char *config_above(const struct unclaimed_folders *unclaimed, const char *config)
{
	for (size_t len = strlen(text_or(config, ""));;) {
		size_t entry = table_find(&unclaimed->configs, text_or(config, ""), len);

		if (entry != TABLE_ABSENT)
			return *(const char *const *)table_value(&unclaimed->configs, entry);
		if (!len)
			return config;
		for (len--; len && config[len] != '/';)
			len--;
	}
}

static void add_case(const struct execution *execution, void *context)
{
	struct remains *remains = context;

	report_add(remains->report, execution);
	remains->has_cases = true;
}

static void add_files(const struct case_record *test, void *context)
{
	const struct remains *remains = context;

	report_add_attachments(remains->report, test);
}

static void write_tree(const struct reading_request *request, struct folder_index *evidence,
		       size_t tree)
{
	struct remains remains = { .report = report_new(request) };
	const struct folder_sink sink = { request->known->origin.superseded,
					  request->settings->locator, add_case, add_files,
					  &remains };

	folder_index_drain_tree(evidence, tree, &sink);
	request->make_room(remains.has_cases ? report_finish(remains.report, NULL)
					     : report_output(remains.report),
			   request->context);
	report_free(remains.report);
}

void unclaimed_folders_write(const struct unclaimed_folders *unclaimed,
			     const struct reading_settings *settings,
			     void (*take)(struct reading_output *output, void *context),
			     void *context)
{
	struct folder_index *evidence = settings->evidence;
	struct reading_settings plain = *settings;

	if (!evidence || !folder_index_has_unclaimed(evidence))
		return;
	read_early_again(unclaimed, evidence);
	plain.evidence = NULL;
	for (size_t tree = 0; tree < folder_index_tree_count(evidence); tree++) {
		struct report_record known = *folder_index_tree(evidence, tree);
		const struct reading_request request = { .settings = &plain,
							 .name = known.path,
							 .known = &known,
							 .make_room = take,
							 .context = context };

		known.config = config_above(unclaimed, known.config);
		known.origin.superseded = false;
		write_tree(&request, evidence, tree);
		known.origin.superseded = true;
		write_tree(&request, evidence, tree);
	}
}
