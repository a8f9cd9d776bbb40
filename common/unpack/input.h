/* A file as a tool receives it: on disk, or still in its archive. */
#ifndef UNPACK_INPUT_H
#define UNPACK_INPUT_H

#include "base/table.h"
#include "unpack/archive.h"
#include "unpack/file_kind.h"

/* What it takes to find an archive's members again. */
struct input_archive {
	const char *path;
	struct unpack_request request; /* Less its descriptor. */
};

struct input {
	/* While it has an archive, its path is where it would be unpacked, and nothing is there. */
	const struct file_record *file;
	const struct input_archive *archive;
	struct stored_member stored;
	/* Set for a tool that has a reader. It may take the source, and leave NULL in its place. */
	enum file_kind kind;
	struct sniffed sniffed;
};

/* NULL on failure. The source may outlive the input. */
struct source *input_open(const struct input *input, struct error *err);

/* Makes sure that the file is at its path, for what can only be read by name. */
int input_save(struct input *input, struct error *err);

/* What to give as its path in a record: a real file, or "-". */
const char *input_shown_path(const struct input *input);

/* Gives NULL for NULL. */
const struct input_archive *input_archive_copy(const struct input_archive *archive,
					       struct arena *memory);

/* Holds the archive that was opened again last. All zeros is empty. */
struct input_reopener {
	const char *into;
	struct unpacked contents;
	struct table paths;
};

/* Opens a file whose input is gone, given its path and a copy of its archive, or NULL. */
struct source *input_reopen(struct input_reopener *reopener, const char *path,
			    const struct input_archive *archive, struct error *err);
void input_reopener_release(struct input_reopener *reopener);

#endif
