#include "unpack/input.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/os.h"
#include "base/outfile.h"

struct source *input_open(const struct input *input, struct error *err)
{
	return input->stored.store ? source_from_bytes(member_store_open(&input->stored))
				   : source_open(input->file->path, err);
}

int input_save(struct input *input, struct error *err)
{
	struct outfile *file;
	struct gunzip *bytes;

	if (!input->archive)
		return 0;
	file = unpack_create(&input->archive->request, input->file->path, err);
	if (!file)
		return -1;
	bytes = member_store_open(&input->stored);
	if (gunzip_save(bytes, file, err) == 0)
		input->archive = NULL;
	gunzip_free(bytes);
	outfile_free(file);
	return input->archive ? -1 : 0;
}

const char *input_shown_path(const struct input *input)
{
	const char *path = input->archive ? input->archive->path : input->file->path;

	return text_starts_with(path, OS_OWN_DESCRIPTORS) ? "-" : path;
}

const struct input_archive *input_archive_copy(const struct input_archive *archive,
					       struct arena *memory)
{
	struct input_archive *copy;

	if (!archive)
		return NULL;
	copy = arena_alloc(memory, sizeof(*copy));
	*copy = *archive;
	copy->path = arena_strdup(memory, archive->path);
	copy->request.name = arena_strdup(memory, archive->request.name);
	copy->request.into = arena_strdup(memory, archive->request.into);
	return copy;
}

void input_reopener_release(struct input_reopener *reopener)
{
	unpacked_release(&reopener->contents);
	table_release(&reopener->paths);
}

static void open_again(struct input_reopener *reopener, const struct input_archive *archive)
{
	struct unpack_request request = archive->request;

	input_reopener_release(reopener);
	reopener->into = request.into;
	request.fd = open(archive->path, O_RDONLY | O_CLOEXEC);
	if (request.fd < 0)
		return;
	unpack_archive(&request, &reopener->contents);
	close(request.fd);
	for (size_t i = 0; i < reopener->contents.files.count; i++)
		table_insert(&reopener->paths, reopener->contents.files.items[i].path);
}

struct source *input_reopen(struct input_reopener *reopener, const char *path,
			    const struct input_archive *archive, struct error *err)
{
	struct input input = { .file = &(struct file_record){ .path = path } };

	if (archive) {
		size_t entry;

		if (!text_equals(reopener->into, archive->request.into))
			open_again(reopener, archive);
		entry = table_find(&reopener->paths, path, strlen(path));
		if (entry != TABLE_ABSENT)
			input.stored = reopener->contents.files.items[entry].stored;
	}
	return input_open(&input, err);
}
