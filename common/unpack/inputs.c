#include "unpack/inputs.h"

#include <sys/stat.h>
#include <unistd.h>

#include "base/fs.h"
#include "base/glob.h"
#include "base/path.h"
#include "base/pool.h"
#include "shards/artifact_names.h"
#include "shards/attempts.h"
#include "unpack/input_file.h"
#include "unpack/spool.h"
#include "unpack/walk.h"

#define FILES_AHEAD_PER_JOB 2

/* A glob among the operands. It may match other files too, but not those alone. */
struct pattern {
	const char *text;
	size_t unjudged; /* Its matches that the tally does not see, such as folders. */
	struct input_tally tally;
};

struct read_artifact {
	struct artifact_record *record;
	struct input_tally tally;
};

struct inputs {
	struct stage *stage;
	struct inputs_options options;
	const struct inputs_sink *sink;
	struct pool *pool;
	struct walked_files walked;
	struct input_courier courier;
	/* Those that were read wait for the end, so that no worker waits for them. */
	VECTOR(struct read_artifact *) artifacts;
	VECTOR(struct pattern *) patterns;
	struct pattern *matching; /* The one that is being expanded, or NULL. */
	struct table matches;	  /* From a path to its struct pattern *. */
	struct arena memory;
};

static void open_input(void *input, struct pool_turn turn, void *context)
{
	const struct inputs *inputs = context;

	(void)turn;
	input_file_open(input, &inputs->options);
}

static void deliver_input(void *input, void *context)
{
	const struct inputs *inputs = context;

	input_file_deliver(input, &inputs->courier);
}

static void settle(void *context)
{
	const struct inputs *inputs = context;

	pool_drain(inputs->pool);
	if (inputs->sink->settle)
		inputs->sink->settle(inputs->sink->context);
}

static void complain(const char *path, const char *cause, void *context)
{
	const struct inputs *inputs = context;

	if (table_has(&inputs->courier.told, path))
		return;
	settle(context);
	stage_error(inputs->stage, "unreadable-input", path, "%s: %s", fs_display_name(path),
		    cause);
}

static enum stage_use take_artifact(const void *record, void *context)
{
	const struct artifact_record *artifact = record;
	struct inputs *inputs = context;
	const struct file_reader *reader = inputs->options.reader;
	struct file_record file = { .path = artifact->path, .origin = artifact->origin };
	struct read_artifact *read = NULL;

	if (reader &&
	    (reader->reads == FILE_REPORT ? artifact->reports_done
					  : artifact->coverage_done || artifact->origin.past))
		return STAGE_PASS;
	if (reader) {
		read = *VECTOR_PUSH(inputs->artifacts) =
			arena_alloc(&inputs->memory, sizeof(*read));
		*read = (struct read_artifact){ .record = record_copy(&artifact_type, artifact,
								      &inputs->memory) };
	}
	if (!file.origin.artifact)
		file.origin.artifact =
			text_or(artifact->name, path_base(text_or(artifact->path, "artifact")));
	if (!file.origin.attempt)
		file.origin.attempt = artifact_name_attempt(file.origin.artifact);
	pool_submit(inputs->pool, input_file_new(&file, read ? &read->tally : NULL));
	return STAGE_CONSUME;
}

static void pass_on_artifacts(const struct inputs *inputs)
{
	for (size_t i = 0; i < inputs->artifacts.count; i++) {
		struct read_artifact *read = inputs->artifacts.items[i];
		bool reads_reports = inputs->options.reader->reads == FILE_REPORT;

		read->record->reports_done |= reads_reports;
		read->record->coverage_done |= !reads_reports || !read->tally.coverage;
		stage_emit(inputs->stage, &artifact_type, read->record);
	}
}

static enum stage_use take_file(const void *record, void *context)
{
	struct input input = { .file = record };
	const struct inputs *inputs = context;

	if (!inputs->options.reader)
		return STAGE_PASS;
	if (!input.file->path) {
		complain("-", "a file record has no path", context);
		return STAGE_CONSUME;
	}
	pool_drain(inputs->pool);
	return input_hand_over(&input, true, &inputs->courier);
}

/* merge-junit, given the same inputs, has said what is wrong with them. */
static enum stage_use take_problem(const void *record, void *context)
{
	const struct problem_record *problem = record;
	struct inputs *inputs = context;

	if (problem->path && inputs->options.reader &&
	    inputs->options.reader->reads == FILE_COVERAGE) {
		pool_drain(inputs->pool);
		table_insert(&inputs->courier.told, problem->path);
	}
	return STAGE_PASS;
}

static void take_bare(const struct stage_bare *input, void *context)
{
	struct inputs *inputs = context;
	const struct inputs_options *options = &inputs->options;
	struct spool_request request = { *input, options->limits.max_bytes, options->dir,
					 !options->reader };
	struct buf copy = BUF_INIT;
	struct stat status;
	struct error err;
	int64_t bytes;

	if (!text_equals(input->path, "-") && !text_equals(input->path, "/dev/stdin") &&
	    fstat(input->fd, &status) == 0 && S_ISREG(status.st_mode)) {
		walk_add_operand(&inputs->walked, input->path, status.st_size, !inputs->matching);
		if (inputs->matching && !table_has(&inputs->matches, input->path)) {
			*(struct pattern **)table_put(&inputs->matches, input->path) =
				inputs->matching;
			inputs->matching->unjudged--;
		}
		return;
	}
	bytes = spool_copy(&request, &copy, &err);
	if (bytes < 0)
		complain(input->path, err.message, context);
	else
		walk_add_copy(&inputs->walked, copy.data, path_base(fs_display_name(input->path)),
			      bytes);
	buf_release(&copy);
}

static void read_path(const char *path, void *context)
{
	struct inputs *inputs = context;
	const struct stage_handler own[] = { { &file_type, take_file },
					     { &artifact_type, take_artifact },
					     { &problem_type, take_problem },
					     { 0 } };
	const struct stage_reader sinks = { .handlers = inputs->sink->handlers,
					    .context = inputs->sink->context };
	const struct stage_reader reader = {
		.handlers = own,
		.bare = take_bare,
		.bare_only = inputs->options.after_merge && !text_equals(path, "-"),
		.settle = settle,
		.context = inputs,
		.next = &sinks,
	};

	if (inputs->matching)
		inputs->matching->unjudged++;
	if (!text_equals(path, "-") && fs_is_dir(path))
		walk_add_folder(&inputs->walked, path);
	else
		stage_read(inputs->stage, path, &reader);
}

static void read_operand(struct inputs *inputs, const char *operand)
{
	if (text_equals(operand, "-") || access(operand, F_OK) == 0 ||
	    (!strpbrk(operand, "*?[") && !table_has(&inputs->courier.told, operand))) {
		read_path(operand, inputs);
		return;
	}
	inputs->matching = arena_alloc(&inputs->memory, sizeof(*inputs->matching));
	*inputs->matching = (struct pattern){ .text = operand };
	if (glob_expand(operand, read_path, inputs))
		*VECTOR_PUSH(inputs->patterns) = inputs->matching;
	else
		complain(operand, "no file matches it", inputs);
	inputs->matching = NULL;
}

static void check_patterns(const struct inputs *inputs)
{
	for (size_t i = 0; inputs->options.reader && i < inputs->patterns.count; i++) {
		const struct pattern *pattern = inputs->patterns.items[i];

		if (!pattern->unjudged && !pattern->tally.accounted &&
		    !table_has(&inputs->courier.told, pattern->text))
			stage_error(inputs->stage,
				    inputs->options.reader->reads == FILE_REPORT ? "not-a-report"
										 : "not-coverage",
				    pattern->text,
				    "%s: nothing that it matches is a test report or coverage",
				    pattern->text);
	}
}

static void check_links(const struct inputs *inputs)
{
	const char *first = NULL;
	size_t count = walk_count_lost_links(&inputs->walked, &first);
	struct buf others = BUF_INIT;

	if (count > 1)
		buf_printf(&others, " (and %zu more)", count - 1);
	if (count && !table_has(&inputs->courier.told, first))
		stage_warn(inputs->stage, "skipped-member", first,
			   "%s%s: a link to a folder is not followed; if it has reports or "
			   "coverage, name it as an operand",
			   first, buf_text(&others));
	buf_release(&others);
}

static void submit_loose_files(struct inputs *inputs)
{
	struct walked_files *walked = &inputs->walked;
	struct ranked_name *order = xcalloc(walked->files.count, sizeof(*order));

	walk_label(walked);
	for (size_t i = 0; i < walked->files.count; i++)
		order[i] = (struct ranked_name){ .name = walked->files.items[i].label, .index = i };
	attempts_rank(order, walked->files.count);
	for (size_t i = 0; i < walked->files.count; i++) {
		struct file_record *file = &walked->files.items[order[i].index];
		struct pattern **pattern = table_get(&inputs->matches, file->path);

		file->origin.attempt = order[i].attempt;
		file->origin.superseded = order[i].superseded;
		pool_submit(inputs->pool,
			    input_file_new(file, pattern ? &(*pattern)->tally : NULL));
	}
	free(order);
}

static int64_t or_default(int64_t value, int64_t otherwise)
{
	return value ? value : otherwise;
}

void inputs_read(struct stage *stage, struct texts operands, const struct inputs_options *options,
		 const struct inputs_sink *sink)
{
	struct inputs inputs = { .stage = stage,
				 .options = *options,
				 .sink = sink,
				 .matches = TABLE_INIT(struct pattern *) };
	struct unpack_limits *limits = &inputs.options.limits;
	size_t jobs = (size_t)MAX(options->jobs, 1);

	limits->max_bytes = or_default(limits->max_bytes, UNPACK_DEFAULT_MAX_BYTES);
	limits->max_members = or_default(limits->max_members, UNPACK_DEFAULT_MAX_MEMBERS);
	limits->max_depth = or_default(limits->max_depth, UNPACK_DEFAULT_MAX_DEPTH);
	inputs.walked = (struct walked_files){ .options = options,
					       .complain = complain,
					       .context = &inputs };
	inputs.courier = (struct input_courier){ .stage = stage, .options = options, .sink = sink };
	/* Inflating is the smaller part of a reader's work, and each archive that waits holds
	 * memory. */
	jobs = options->reader ? (jobs + 1) / 2 : jobs;
	inputs.pool = pool_new(jobs, options->reader ? jobs : FILES_AHEAD_PER_JOB * jobs,
			       (struct pool_work){ open_input, deliver_input, &inputs });
	for (size_t i = 0; i < operands.count; i++)
		read_operand(&inputs, operands.items[i]);
	submit_loose_files(&inputs);
	settle(&inputs);
	pass_on_artifacts(&inputs);
	check_patterns(&inputs);
	check_links(&inputs);
	pool_free(inputs.pool);
	free(inputs.artifacts.items);
	free(inputs.patterns.items);
	table_release(&inputs.matches);
	table_release(&inputs.courier.told);
	arena_release(&inputs.memory);
	walk_release(&inputs.walked);
}
