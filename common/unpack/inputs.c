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

#define PARCELS_AHEAD_PER_JOB 2

struct inputs {
	struct stage *stage;
	struct inputs_options options;
	const struct inputs_sink *sink;
	struct pool *pool;
	struct walked_files walked;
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

	input_file_deliver(input, inputs->stage, inputs->sink);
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

	settle(context);
	stage_error(inputs->stage, "unreadable-input", path, "%s: %s", fs_display_name(path),
		    cause);
}

static enum stage_use take_artifact(const void *record, void *context)
{
	const struct artifact_record *artifact = record;
	const struct inputs *inputs = context;
	struct file_record file = { .path = artifact->path, .origin = artifact->origin };

	if (!inputs->options.unpack_all)
		return STAGE_PASS;
	if (!file.origin.artifact)
		file.origin.artifact =
			text_or(artifact->name, path_base(text_or(artifact->path, "artifact")));
	if (!file.origin.attempt)
		file.origin.attempt = artifact_name_attempt(file.origin.artifact);
	pool_submit(inputs->pool, input_file_new(&file));
	return STAGE_CONSUME;
}

static enum stage_use take_file(const void *record, void *context)
{
	const struct file_record *file = record;
	const struct inputs *inputs = context;

	if (inputs->options.unpack_all)
		return STAGE_PASS;
	if (!file->path) {
		complain("-", "a file record has no path", context);
		return STAGE_CONSUME;
	}
	pool_drain(inputs->pool);
	return inputs->sink->take(file, inputs->sink->context);
}

static void take_bare(const struct stage_bare *input, void *context)
{
	struct inputs *inputs = context;
	const struct inputs_options *options = &inputs->options;
	struct spool_request request = { *input, options->limits.max_bytes, options->dir,
					 options->unpack_all };
	struct buf copy = BUF_INIT;
	struct stat status;
	struct error err;
	int64_t bytes;

	if (!text_equals(input->path, "-") && !text_equals(input->path, "/dev/stdin") &&
	    fstat(input->fd, &status) == 0 && S_ISREG(status.st_mode)) {
		walk_add_named(&inputs->walked, input->path, status.st_size);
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
					     { 0 } };
	const struct stage_reader sinks = { .handlers = inputs->sink->handlers,
					    .context = inputs->sink->context };
	const struct stage_reader reader = {
		.handlers = own,
		.bare = take_bare,
		.settle = settle,
		.context = inputs,
		.next = &sinks,
	};

	if (!text_equals(path, "-") && fs_is_dir(path))
		walk_add_folder(&inputs->walked, path);
	else
		stage_read(inputs->stage, path, &reader);
}

static void read_operand(struct inputs *inputs, const char *operand)
{
	if (!strpbrk(operand, "*?[") || access(operand, F_OK) == 0)
		read_path(operand, inputs);
	else if (!glob_expand(operand, read_path, inputs))
		complain(operand, "no file matches it", inputs);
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

		file->origin.attempt = order[i].attempt;
		file->origin.superseded = order[i].superseded;
		pool_submit(inputs->pool, input_file_new(file));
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
	struct inputs inputs = { .stage = stage, .options = *options, .sink = sink };
	struct unpack_limits *limits = &inputs.options.limits;
	size_t jobs = (size_t)MAX(options->jobs, 1);

	limits->max_bytes = or_default(limits->max_bytes, UNPACK_DEFAULT_MAX_BYTES);
	limits->max_members = or_default(limits->max_members, UNPACK_DEFAULT_MAX_MEMBERS);
	limits->max_depth = or_default(limits->max_depth, UNPACK_DEFAULT_MAX_DEPTH);
	inputs.walked = (struct walked_files){ .options = options,
					       .complain = complain,
					       .context = &inputs };
	inputs.pool = pool_new(jobs, PARCELS_AHEAD_PER_JOB * jobs,
			       (struct pool_work){ open_input, deliver_input, &inputs });
	for (size_t i = 0; i < operands.count; i++)
		read_operand(&inputs, operands.items[i]);
	submit_loose_files(&inputs);
	pool_free(inputs.pool);
	walk_release(&inputs.walked);
}
