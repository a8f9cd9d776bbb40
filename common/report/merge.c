#include "report/merge.h"

#include <inttypes.h>

#include "base/fs.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/pool.h"
#include "report/case_cleanup.h"
#include "report/crash/test_folder.h"
#include "report/crash/unclaimed_folders.h"
#include "report/format.h"
#include "report/junit_file.h"
#include "report/lost_reports.h"
#include "report/unread_files.h"
#include "shards/artifact_names.h"
#include "shards/named_plans.h"

#define FILES_AHEAD_PER_JOB 2
/* Each holds a file open. Past half of this, they wait only while their neighbours arrive. */
#define MAX_PUT_OFF 128
/* Likewise, the tests of JUnit files are remembered up to this size of file. */
#define MAX_ORIGINAL_BYTES ((int64_t)4 * 1024 * 1024)

struct merge {
	struct stage *stage;
	const struct merge_options *options;
	struct reading_settings settings;
	struct buf root;
	struct pool *pool;
	struct expected_reports *expected;
	struct junit_file *xml;
	struct unclaimed_folders unclaimed;
	struct unread_files unread;
	struct lost_reports lost;
	struct named_plans plans;
	/* A report that may be a copy waits for the JUnit files that may come after it. */
	VECTOR(struct task *) put_off;
	struct originals originals;
	int64_t original_bytes;
	struct saved_files saved;
	/* For the cases of an earlier merge-junit. */
	struct junit_writer relayed;
	struct buf relayed_batch;
	struct case_cleanup relayed_texts;
};

/* One report file. */
struct task {
	struct merge *merge;
	struct pool_turn turn;
	const char *path;
	const struct input_archive *archive;
	const struct report_format *format;
	struct sniffed sniffed;
	struct reading_request request;
	struct report *report;
	struct reading_output *output;
	const char *source; /* See struct original. */
	struct originals originals;
	bool damaged;
	struct arena memory;
};

static void take_output(struct merge *merge, struct reading_output *output)
{
	stage_emit_encoded(merge->stage, output->records.data, output->records.len);
	buf_clear(&output->records);
	if (merge->xml)
		junit_file_take(merge->xml, &output->xml);
}

static void make_room(struct reading_output *output, void *context)
{
	struct task *task = context;

	pool_await_turn(task->turn);
	take_output(task->merge, output);
}

static void read_task(void *item, struct pool_turn turn, void *context)
{
	struct task *task = item;
	struct error err;
	int rc;

	(void)context;
	task->turn = turn;
	task->report = report_new(&task->request);
	rc = task->format->read(task->sniffed.source, task->report, &err);
	source_free(task->sniffed.source);
	task->damaged = rc < 0;
	task->output = report_finish(task->report, rc < 0 ? err.message : NULL);
}

static void note_report(struct merge *merge, const struct report_record *report)
{
	expected_reports_add(merge->expected, report);
	named_plans_note_report(&merge->plans, report);
	if (merge->options->show)
		merge->options->show(report, merge->options->show_context);
}

static void commit_output(struct reading_output *output, void *context)
{
	struct merge *merge = context;

	take_output(merge, output);
	for (size_t i = 0; i < output->reports.count; i++)
		note_report(merge, output->reports.items[i]);
	for (size_t i = 0; i < output->problems.count; i++)
		stage_problem(merge->stage, output->problems.items[i]);
	for (size_t i = 0; i < output->attachments.count; i++)
		saved_files_want(&merge->saved, output->attachments.items[i].report,
				 output->attachments.items[i].name);
}

static void free_task(struct task *task)
{
	report_free(task->report);
	free(task->originals.items);
	arena_release(&task->memory);
	free(task);
}

static enum report_fate fate_of(const struct task *task)
{
	if (task->damaged)
		return REPORT_DAMAGED;
	return task->output->any_failed ? REPORT_FAILED : REPORT_SOUND;
}

static void commit_task(void *item, void *context)
{
	struct task *task = item;
	struct merge *merge = context;

	commit_output(task->output, merge);
	lost_reports_note(&merge->lost, task->request.known, task->request.name, fate_of(task));
	unclaimed_folders_note_reading(&merge->unclaimed, task->path, task->archive,
				       task->request.known, task->output->reports.items[0]->config);
	stage_flush(merge->stage);
	free_task(task);
}

static void watch_problem(const struct problem_record *problem, bool own, void *context)
{
	struct merge *merge = context;

	(void)own;
	if (merge->xml && problem->level == LEVEL_ERROR)
		junit_file_mark_incomplete(merge->xml, problem->message);
}

struct merge *merge_new(struct stage *stage, const struct merge_options *options)
{
	struct merge *merge = xcalloc(1, sizeof(*merge));
	size_t jobs = (size_t)options->jobs;

	merge->stage = stage;
	merge->options = options;
	path_normalize(&merge->root, options->root);
	merge->settings = (struct reading_settings){
		.root = buf_text(&merge->root),
		.locator = failure_locator_new(buf_text(&merge->root)),
		.wants_records = !stage_is_text(stage),
		.wants_xml = options->xml != NULL,
		.drops_output = options->drops_output,
	};
	merge->pool = pool_new(jobs, FILES_AHEAD_PER_JOB * jobs,
			       (struct pool_work){ read_task, commit_task, merge });
	merge->expected = expected_reports_new();
	merge->xml = options->xml ? junit_file_new(options->xml) : NULL;
	stage_watch(stage, watch_problem, merge);
	return merge;
}

void merge_settle(void *context)
{
	struct merge *merge = context;

	pool_drain(merge->pool);
}

/* Replaces config if an option does, and tells whether one did. */
static bool override_config(const struct merge_options *options, const char *name,
			    struct buf *config)
{
	regmatch_t matches[2];
	const regmatch_t *match;

	if (options->config) {
		buf_set(config, options->config);
		return true;
	}
	if (!options->config_from ||
	    regexec(options->config_from, name, ARRAY_LEN(matches), matches, 0) != 0)
		return false;
	match = &matches[matches[1].rm_so >= 0];
	buf_clear(config);
	buf_add(config, name + match->rm_so, (size_t)(match->rm_eo - match->rm_so));
	return true;
}

/* Differs between reports even on different machines, and does not depend on where they lie. */
static uint64_t token_of(const struct file_record *file, const struct file_head *head)
{
	char *identity = xasprintf(
		"%" PRId64 " %" PRId64 " %" PRId64 " %s/%s/%s", file->origin.run_id,
		file->origin.attempt, file->bytes.value, text_or(file->origin.artifact, ""),
		text_or(file->label, file->member ? "" : file->path), text_or(file->member, ""));
	uint64_t head_hash = head->text ? hash_stable(0, head->text, head->len) : 0;
	uint64_t token = hash_stable(head_hash, identity, strlen(identity));

	free(identity);
	return token;
}

static void describe(struct task *task, const struct file_record *file)
{
	struct report_record known = { .member = file->member, .origin = file->origin };
	struct placement placement = { 0 };
	struct buf name = BUF_INIT;
	char token[sizeof("0123456789ab")];

	artifact_name_add_path(&name, file);
	artifact_name_place(&placement, file);
	task->request.config_is_fixed =
		override_config(task->merge->options, name.data, &placement.config);
	known.path = text_starts_with(file->path, OS_OWN_DESCRIPTORS) ? "-" : file->path;
	known.archive_folder = artifact_name_archive_folder(file, &task->memory);
	known.config = buf_text_or_null(&placement.config);
	known.shard = placement.shard;
	known.shards = placement.shards;
	if (task->format) {
		snprintf(token, sizeof(token), "%012" PRIx64,
			 token_of(file, &task->sniffed.head) >> 16);
		known.token = token;
		known.format = task->format->name;
	}
	task->request.known = record_copy(&report_type, &known, &task->memory);
	task->path = arena_strdup(&task->memory, file->path);
	buf_clear(&name);
	artifact_name_add_display(&name, file);
	task->request.name = arena_strdup(&task->memory, name.data);
	buf_release(&placement.config);
	buf_release(&name);
}

static void raise_trouble(struct task *task)
{
	const struct report_record *known = task->request.known;
	struct problem_record problem = {
		.kind = task->sniffed.trouble,
		.path = text_or(task->request.archive, known->path),
		.config = known->config,
		.shard = known->shard,
		.origin = known->origin,
	};

	merge_settle(task->merge);
	if (text_ends_with(problem.kind, "-report"))
		lost_reports_note(&task->merge->lost, known, task->request.name, REPORT_DAMAGED);
	stage_problemf(task->merge->stage, &problem, "%s: %s", task->request.name,
		       task->sniffed.cause.message);
}

static struct task *new_task(struct merge *merge, const struct input *input,
			     const struct report_format *format)
{
	struct task *task = xcalloc(1, sizeof(*task));
	struct file_record file = *input->file;

	origin_complete(&file.origin, &merge->options->origin);
	task->merge = merge;
	task->format = format;
	task->sniffed = input->sniffed;
	task->archive = input_archive_copy(input->archive, &task->memory);
	task->request = (struct reading_request){ .settings = &merge->settings,
						  .make_room = make_room,
						  .context = task };
	if (input->archive)
		task->request.archive = arena_strdup(&task->memory, input_shown_path(input));
	task->source = arena_strdup(
		&task->memory, file.member ? text_or(file.label, text_or(file.origin.artifact, "-"))
					   : text_or(file.origin.artifact, ""));
	describe(task, &file);
	return task;
}

static bool take_test_sign(struct merge *merge, const struct file_record *file)
{
	static const struct report_format folders = { .name = TEST_FOLDERS_FORMAT };
	struct arena memory = { 0 };
	struct file_record beside = test_folder_neighbour(file, &memory);
	struct task *task = new_task(merge, &(struct input){ .file = &beside }, &folders);
	struct report_record tree = *task->request.known;
	bool taken;

	tree.path =
		arena_strndup(&memory, beside.path, (size_t)(path_base(beside.path) - beside.path));
	tree.member = NULL;
	tree.shards = 0;
	merge_settle(merge);
	if (!merge->settings.evidence)
		merge->settings.evidence = folder_index_new();
	taken = folder_index_add(merge->settings.evidence, file->path, &tree);
	if (taken)
		unclaimed_folders_note_folder(&merge->unclaimed);
	free_task(task);
	arena_release(&memory);
	return taken;
}

/* What a test saved is its attachment, even if that is a report or a broken XML file. */
static bool take_evidence(struct merge *merge, const struct file_record *file)
{
	if (artifact_name_is_test_sign(file->path) && take_test_sign(merge, file))
		return true;
	return merge->settings.evidence && folder_index_holds(merge->settings.evidence, file->path);
}

static bool take_plan(struct merge *merge, struct input *input)
{
	const struct file_record *file = input->file;
	struct buf why = BUF_INIT;

	if (!text_equals(path_base(text_or(file->member, file->path)), NAMED_PLAN_FILE))
		return false;
	if (file->origin.superseded || file->origin.past)
		return true;
	merge_settle(merge);
	if (!input->sniffed.source || !named_plans_read(&merge->plans, input->sniffed.source, &why))
		stage_error(merge->stage, "failed-plan", NULL, "%s: %s",
			    text_or(file->origin.artifact, file->path),
			    text_or(why.data, input->sniffed.cause.message));
	buf_release(&why);
	return true;
}

/* Copies of one original take turns, as each uses up its executions. */
static void read_put_off(struct merge *merge)
{
	for (size_t i = 0; i < merge->put_off.count; i++) {
		struct task *task = merge->put_off.items[i];
		struct report_record known = *task->request.known;

		originals_choose(&task->originals, &merge->originals, &known, task->source);
		if (task->originals.count) {
			known.config = task->originals.items[0]->report->config;
			known.shard = task->originals.items[0]->report->shard;
			known.shards = task->originals.items[0]->report->shards;
			task->request.known = record_copy(&report_type, &known, &task->memory);
			task->request.originals = &task->originals;
			merge_settle(merge);
		}
		pool_submit(merge->pool, task);
	}
	merge->put_off.count = 0;
}

static void forget_originals(struct merge *merge)
{
	read_put_off(merge);
	merge_settle(merge);
	while (merge->originals.count)
		original_free(merge->originals.items[--merge->originals.count]);
	merge->original_bytes = 0;
}

static void limit_waiting(struct merge *merge, const struct task *next)
{
	size_t waiting = merge->put_off.count;

	if (waiting >= MAX_PUT_OFF / 2) {
		const struct task *last = merge->put_off.items[waiting - 1];

		if (waiting == MAX_PUT_OFF || !reports_are_near(last->request.known, last->source,
								next->request.known, next->source))
			read_put_off(merge);
	}
	if (merge->original_bytes > MAX_ORIGINAL_BYTES) {
		const struct original *last = merge->originals.items[merge->originals.count - 1];

		if (!reports_are_near(last->report, last->source, next->request.known,
				      next->source))
			forget_originals(merge);
	}
}

static void submit(struct merge *merge, struct task *task, int64_t bytes)
{
	const struct report_format *copy = report_format_of_copy(&task->sniffed.head);
	const struct report_record *known = task->request.known;

	limit_waiting(merge, task);
	if (task->format->wrote_junit) {
		*VECTOR_PUSH(merge->put_off) = task;
		return;
	}
	if (copy) {
		task->request.original = original_new(copy, known, task->source);
		*VECTOR_PUSH(merge->originals) = task->request.original;
		merge->original_bytes += bytes;
	}
	pool_submit(merge->pool, task);
}

enum stage_use merge_take_file(struct input *input, void *context)
{
	struct merge *merge = context;
	struct sniffed *sniffed = &input->sniffed;
	struct task *task;

	if (!sniffed->readable)
		saved_files_note(&merge->saved, input);
	if (take_evidence(merge, input->file) || take_plan(merge, input)) {
		unread_files_note_used(&merge->unread, input->file);
		return STAGE_CONSUME;
	}
	unread_files_note(&merge->unread, input);
	if (sniffed->readable) {
		task = new_task(merge, input, report_format_detect(&sniffed->head));
		sniffed->source = NULL;
		submit(merge, task, input->file->bytes.value);
		return sniffed->has_coverage ? STAGE_PASS : STAGE_CONSUME;
	}
	if (!sniffed->trouble)
		return STAGE_PASS;
	task = new_task(merge, input, NULL);
	raise_trouble(task);
	free_task(task);
	return STAGE_CONSUME;
}

static void add_relayed_xml(struct merge *merge, const struct case_record *record)
{
	merge_settle(merge);
	if (!merge->relayed.begun || !text_equals(record->batch, merge->relayed_batch.data)) {
		struct report_record report = {
			.config = record->config,
			.origin = { .run_id = record->run_id,
				    .attempt = record->attempt,
				    .sha = record->sha,
				    .superseded = record->superseded,
				    .past = record->past },
		};

		junit_writer_begin(&merge->relayed, &report, record->batch,
				   (struct property_rows){ 0 });
		junit_writer_mark_folder(&merge->relayed, record->folder);
		buf_set(&merge->relayed_batch, record->batch);
	}
	junit_writer_add(&merge->relayed, &(struct execution){ .record = *record });
	junit_file_take(merge->xml, &merge->relayed);
}

static enum stage_use relay_case(const void *item, void *context)
{
	const struct case_record *record = item;
	struct merge *merge = context;
	struct execution bare;
	bool changes =
		merge->options->drops_output && (record->output || record->details_are_output);

	if (changes) {
		bare = (struct execution){ .record = *record };
		case_cleanup_drop_output(&merge->relayed_texts, &bare);
		record = &bare.record;
		merge_settle(merge);
		stage_emit(merge->stage, &case_type, record);
	}
	if (merge->xml)
		add_relayed_xml(merge, record);
	return changes ? STAGE_CONSUME : STAGE_PASS;
}

static enum stage_use relay_report(const void *item, void *context)
{
	const struct report_record *report = item;
	struct merge *merge = context;

	merge_settle(merge);
	note_report(merge, report);
	/* An empty suite says what no case can: the size of the set, or that there were no tests.
	 */
	if (merge->xml && (report->shards || !report->cases))
		junit_writer_begin(&merge->relayed, report, NULL, (struct property_rows){ 0 });
	junit_writer_end(&merge->relayed);
	if (merge->xml)
		junit_file_take(merge->xml, &merge->relayed);
	return STAGE_PASS;
}

const struct stage_handler merge_handlers[] = {
	{ &case_type, relay_case },
	{ &report_type, relay_report },
	{ NULL, NULL },
};

static void write_xml(struct merge *merge)
{
	struct error err;

	junit_writer_end(&merge->relayed);
	junit_file_take(merge->xml, &merge->relayed);
	if (junit_file_commit(merge->xml, &err) < 0)
		stage_error(merge->stage, "write-failed", merge->options->xml, "%s", err.message);
}

void merge_finish(struct merge *merge)
{
	forget_originals(merge);
	free(merge->originals.items);
	free(merge->put_off.items);
	pool_free(merge->pool);
	unclaimed_folders_write(&merge->unclaimed, &merge->settings, commit_output, merge);
	saved_files_write(&merge->saved, merge->stage);
	unread_files_raise(&merge->unread, merge->stage);
	lost_reports_raise(&merge->lost, merge->stage);
	if (!merge->options->demands.partial)
		named_plans_check(&merge->plans, merge->stage);
	expected_reports_check(merge->expected, &merge->options->demands, merge->stage);
	if (merge->xml)
		write_xml(merge);
	stage_watch(merge->stage, NULL, NULL);
	junit_file_free(merge->xml);
	junit_writer_release(&merge->relayed);
	buf_release(&merge->relayed_batch);
	expected_reports_free(merge->expected);
	case_cleanup_release(&merge->relayed_texts);
	saved_files_release(&merge->saved);
	unread_files_release(&merge->unread);
	named_plans_release(&merge->plans);
	lost_reports_release(&merge->lost);
	unclaimed_folders_release(&merge->unclaimed);
	folder_index_free(merge->settings.evidence);
	failure_locator_free(merge->settings.locator);
	buf_release(&merge->root);
	free(merge);
}
