#include "report/crash/unclaimed_folders.h"

#include "report/format.h"

struct past_reading {
	const char *path, *config;
	const struct input_archive *archive;
	int64_t shard, run_id, attempt;
};

/* The making of a report from one tree's folders. */
struct remains {
	struct report *report;
	bool has_cases;
};

void unclaimed_folders_release(struct unclaimed_folders *unclaimed)
{
	free(unclaimed->readings.items);
	table_release(&unclaimed->configs);
	arena_release(&unclaimed->memory);
}

void unclaimed_folders_note_reading(struct unclaimed_folders *unclaimed, const char *path,
				    const struct input_archive *archive,
				    const struct report_record *known, const char *config)
{
	const char *named = text_or(known->config, "");
	size_t entry;
	bool added;

	unclaimed->configs.value_bytes = sizeof(const char *);
	entry = table_add(&unclaimed->configs, named, strlen(named), &added);
	if (added)
		*(const char **)table_value(&unclaimed->configs, entry) =
			arena_strdup(&unclaimed->memory, config);
	*VECTOR_PUSH(unclaimed->readings) = (struct past_reading){
		.path = arena_strdup(&unclaimed->memory, path),
		.archive = input_archive_copy(archive, &unclaimed->memory),
		.config = table_key(&unclaimed->configs, entry),
		.shard = known->shard,
		.run_id = known->origin.run_id,
		.attempt = known->origin.attempt,
	};
}

void unclaimed_folders_note_folder(struct unclaimed_folders *unclaimed)
{
	unclaimed->early = unclaimed->readings.count;
}

/* Whatever is wrong with the file was raised when it was first read. */
static void read_again(const struct past_reading *past, struct input_reopener *reopener,
		       struct folder_index *evidence)
{
	const struct report_record known = {
		.path = past->path,
		.config = past->config,
		.shard = past->shard,
		.origin = { .run_id = past->run_id, .attempt = past->attempt },
	};
	const struct reading_settings settings = { .evidence = evidence };
	const struct reading_request request = {
		.settings = &settings, .name = past->path, .known = &known, .is_second = true
	};
	struct sniffed sniffed;
	const struct report_format *format = report_format_open(
		input_reopen(reopener, past->path, past->archive, &sniffed.cause), past->path,
		&sniffed);
	struct report *report;
	struct error ignored;

	if (!format)
		return;
	report = report_new(&request);
	format->read(sniffed.source, report, &ignored);
	source_free(sniffed.source);
	report_free(report);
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
	struct input_reopener reopener = { 0 };

	if (!evidence || !folder_index_has_unclaimed(evidence))
		return;
	for (size_t i = 0; i < unclaimed->early; i++)
		read_again(&unclaimed->readings.items[i], &reopener, evidence);
	input_reopener_release(&reopener);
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
