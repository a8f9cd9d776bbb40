#include "report/saved_files.h"

#include "base/path.h"
#include "shards/artifact_names.h"

struct noted_file {
	struct saved_file_row row;
	const char *label; /* Its name in its artifact, or else its path. */
	const char *config;
	int64_t shard, run_id, attempt;
	/* Earlier files with the same last part, and with the same last two. */
	const struct noted_file *namesakes[2];
};

void saved_files_release(struct saved_files *files)
{
	table_release(&files->by_name);
	table_release(&files->wanted_keys);
	free(files->wanted.items);
	arena_release(&files->noted_memory);
	arena_release(&files->wanted_memory);
	buf_release(&files->key);
}

/* The last part of path, or with depth 1 the last two; NULL if it has only one. */
static const char *tail_of(const char *path, size_t depth)
{
	const char *tail = path_base(path);

	if (!depth || tail == path)
		return depth ? NULL : tail;
	for (tail--; tail > path && tail[-1] != '/';)
		tail--;
	return tail;
}

void saved_files_note(struct saved_files *files, const struct input *input)
{
	const struct file_record *file = input->file;
	struct placement placement = { 0 };
	struct saved_file_row row = { .artifact = file->origin.artifact,
				      .path = input_shown_path(input),
				      .member = file->member,
				      .packed = input->archive != NULL,
				      .bytes = file->bytes };
	struct noted_file *noted;

	if (file->origin.past || !file->path || files->count == SAVED_FILES_MAX)
		return;
	if (!files->count++)
		files->by_name = (struct table)TABLE_INIT(const struct noted_file *);
	artifact_name_place(&placement, file);
	noted = arena_alloc(&files->noted_memory, sizeof(*noted));
	noted->row = *(struct saved_file_row *)record_copy(&saved_file_row_type, &row,
							   &files->noted_memory);
	noted->label = text_or(noted->row.member, noted->row.path);
	noted->config = arena_strdup(&files->noted_memory, buf_text(&placement.config));
	noted->shard = placement.shard;
	noted->run_id = file->origin.run_id;
	noted->attempt = file->origin.attempt;
	for (size_t depth = 0; depth < 2 && tail_of(noted->label, depth); depth++) {
		const struct noted_file **newest =
			table_put(&files->by_name, tail_of(noted->label, depth));

		noted->namesakes[depth] = *newest;
		*newest = noted;
	}
	buf_release(&placement.config);
}

void saved_files_want(struct saved_files *files, const struct report_record *report,
		      const char *name)
{
	const struct report_record *last =
		files->wanted.count ? files->wanted.items[files->wanted.count - 1].report : NULL;

	buf_clear(&files->key);
	buf_printf(&files->key, "%s\n%s", text_or(report->token, ""), name);
	if (report->origin.past || files->wanted.count == SAVED_FILES_MAX ||
	    !table_insert(&files->wanted_keys, files->key.data))
		return;
	if (!last || !text_equals(last->token, report->token))
		last = record_copy(&report_type, report, &files->wanted_memory);
	*VECTOR_PUSH(files->wanted) =
		(struct wanted_file){ arena_strdup(&files->wanted_memory, name), last };
}

/* The parts that two paths end in alike. Sets whole if those are all of either. */
static size_t count_shared_parts(const char *one, const char *other, bool *whole)
{
	size_t i = strlen(one), j = strlen(other), parts = 0;

	for (; i && j && one[i - 1] == other[j - 1]; i--, j--)
		parts += one[i - 1] == '/';
	*whole = (!i && (!j || other[j - 1] == '/')) || (!j && one[i - 1] == '/');
	return parts + *whole;
}

static bool differ(int64_t one, int64_t other)
{
	return one && other && one != other;
}

/* The greater, the surer; 0 rules the file out. */
static size_t rate(const struct noted_file *file, const char *path,
		   const struct report_record *report)
{
	bool whole, own = text_equals(file->row.artifact, report->origin.artifact);
	size_t parts = count_shared_parts(file->label, path, &whole);
	bool same_config = !text_compare(file->config, report->config);

	/* An artifact starts at some folder of the path. Loose files may have been put anywhere. */
	if (!whole && (file->row.member || parts < 2))
		return 0;
	if (differ(file->run_id, report->origin.run_id) ||
	    differ(file->attempt, report->origin.attempt) ||
	    (!own && differ(file->shard, report->shard)))
		return 0;
	/* Another configuration's screenshot has the same name, and shows something else. */
	if (!own && !same_config && *file->config && report->config &&
	    !text_contains(file->config, report->config))
		return 0;
	return (size_t)own << 20 | MIN(parts, 0xFFFF) << 1 | same_config;
}

static const struct noted_file *find_at_depth(const struct saved_files *files, const char *path,
					      const struct report_record *report, size_t depth)
{
	const char *tail = tail_of(path, depth);
	const struct noted_file *const *newest = tail ? table_get(&files->by_name, tail) : NULL;
	const struct noted_file *file = newest ? *newest : NULL, *best = NULL;
	size_t best_rating = 0;

	for (size_t i = 0; file && i < SAVED_FILES_MAX_NAMESAKES; i++) {
		size_t rating = rate(file, path, report);

		if (rating >= best_rating)
			best = rating > best_rating ? file : NULL;
		best_rating = MAX(best_rating, rating);
		file = file->namesakes[depth];
	}
	return best;
}

void saved_files_write(struct saved_files *files, struct stage *stage)
{
	for (size_t i = 0; files->count && i < files->wanted.count; i++) {
		const struct wanted_file *wanted = &files->wanted.items[i];
		const struct noted_file *file = NULL;
		struct found_file_record found = { .token = wanted->report->token };
		const char *path;

		path_normalize(&files->key, wanted->name);
		for (path = buf_text(&files->key); text_starts_with(path, "../");)
			path += strlen("../");
		for (size_t depth = 2; !file && depth--;)
			file = find_at_depth(files, path, wanted->report, depth);
		if (!file)
			continue;
		found.file = file->row;
		found.file.name = wanted->name;
		stage_emit(stage, &found_file_type, &found);
	}
}
