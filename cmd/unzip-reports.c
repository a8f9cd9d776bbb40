/* unzip-reports: turns artifacts, archives and folders into plain files. */
#include "base/pool.h"
#include "cli/grid.h"
#include "unpack/inputs.h"

#define MAX_DEPTH_OPTION 64

struct listing {
	struct stage *stage;
	struct grid *grid;
};

static enum stage_use list_file(struct input *input, void *context)
{
	const struct file_record *file = input->file;
	struct listing *listing = context;
	struct buf size = BUF_INIT;

	stage_emit(listing->stage, &file_type, file);
	if (stage_is_text(listing->stage)) {
		number_add_bytes(&size, file->bytes.value);
		grid_text(listing->grid, size.data);
		grid_printf(listing->grid, "%s%s", file->path,
			    file->origin.superseded ? " (superseded)" : "");
	}
	buf_release(&size);
	return STAGE_CONSUME;
}

static int unzip(struct texts operands, const struct inputs_options *inputs,
		 const struct stage_options *options)
{
	struct listing listing = { stage_new(options), grid_new(">Size|File") };
	struct buf text = BUF_INIT;

	inputs_read(listing.stage, operands, inputs,
		    &(struct inputs_sink){ .take = list_file, .context = &listing });
	grid_render(listing.grid, &text);
	if (!text.len)
		buf_puts(&text, "No files.\n");
	stage_print(listing.stage, &text);
	buf_release(&text);
	grid_free(listing.grid);
	return stage_finish(listing.stage);
}

int main(int argc, char **argv)
{
	struct inputs_options inputs = { .jobs = (int64_t)pool_default_threads() };
	struct stage_options stage = { 0 };
	const struct cli_option options[] = {
		CLI_TEXT("dir", &inputs.dir, "DIR",
			 "unpack here (default: $RUNNER_TEMP/testpipe, else .testpipe)"),
		CLI_LIST("include", &inputs.include, "GLOB", "take only the files that match"),
		CLI_LIST("exclude", &inputs.exclude, "GLOB",
			 "leave out the files, folders and inner archives that match"),
		CLI_BYTES("max-bytes", &inputs.limits.max_bytes,
			  "the most that one archive may unpack to (default: 8G)"),
		CLI_INT("max-members", &inputs.limits.max_members, "N", 1, INT32_MAX,
			"the most members of one archive (default: 1000000)"),
		CLI_INT("max-depth", &inputs.limits.max_depth, "N", 1, MAX_DEPTH_OPTION,
			"how deep archives may nest; 1 allows none inside another (default: 5)"),
		CLI_INT("jobs", &inputs.jobs, "N", 1, POOL_MAX_THREADS,
			"unpack N archives at once (default: one a processor, up to 4)"),
		STAGE_OPTIONS(&stage),
		CLI_END,
	};
	const struct cli cli = {
		.name = "unzip-reports",
		.usage = "[OPTION]... [ARCHIVE|FOLDER]...",
		.summary = "Unpack artifacts and archives, and write a file record for each file.",
		.notes = "With no operand it reads the artifact records of fetch-artifacts, or an "
			 "archive,\n"
			 "from standard input. It unpacks zip, tar, gzip, xz, zstd and bzip2, also "
			 "inside one\n"
			 "another; any other file is handed on as it is.",
		.options = options,
	};

	return unzip(cli_operands_or_stdin(&cli, cli_parse(&cli, argc, argv)), &inputs, &stage);
}
