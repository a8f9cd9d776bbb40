#include "report/crash/test_folder.h"

#include <dirent.h>
#include <sys/stat.h>

#include "base/path.h"
#include "shards/artifact_names.h"

#define ERROR_FILE "error.txt"

static const char *one_folder_up(const char *path, struct arena *memory)
{
	size_t len = path ? (size_t)(path_base(path) - path) : 0;
	char *moved;

	if (len < 2)
		return path;
	for (len--; len && path[len - 1] != '/';)
		len--;
	moved = arena_alloc(memory, len + sizeof("./" ARTIFACT_NAME_OF_TEST));
	snprintf(moved, len + sizeof("./" ARTIFACT_NAME_OF_TEST), "%.*s" ARTIFACT_NAME_OF_TEST,
		 len ? (int)len : 2, len ? path : "./");
	return moved;
}

struct file_record test_folder_neighbour(const struct file_record *file, struct arena *memory)
{
	const char *name = text_or(file->member, text_or(file->label, file->path));
	const char *moved = one_folder_up(name, memory);
	struct file_record beside = { .path = one_folder_up(file->path, memory),
				      .member = file->member ? moved : NULL,
				      .label = file->member ? file->label : moved,
				      .origin = file->origin };

	if (artifact_name_attempt(name) == file->origin.attempt &&
	    artifact_name_attempt(name) != artifact_name_attempt(moved)) {
		beside.origin.attempt = artifact_name_attempt(moved);
		beside.origin.superseded = false;
	}
	return beside;
}

static mode_t mode_of(const char *path)
{
	struct stat status;

	return lstat(path, &status) < 0 ? 0 : status.st_mode;
}

bool test_folder_read_name(const char *folder, struct buf *name)
{
	char *path = xasprintf("%s" ARTIFACT_NAME_OF_TEST, folder);
	struct error ignored;

	buf_clear(name);
	if (!S_ISREG(mode_of(path)) ||
	    source_read_file(path, TEST_FOLDER_MAX_NAME_BYTES, name, &ignored) < 0)
		buf_clear(name);
	text_trim(name);
	buf_truncate(name, strcspn(buf_text(name), "\r\n"));
	if (!text_contains(name->data, "__"))
		buf_clear(name);
	free(path);
	return name->len;
}

bool test_folder_has_error(const char *folder)
{
	char *path = xasprintf("%s" ERROR_FILE, folder);
	bool found = S_ISREG(mode_of(path));

	free(path);
	return found;
}

/* The text that a heading opens, or BUILDER_NO_TEXT for any other line. */
static enum case_builder_text section_of(const char *line)
{
	if (text_equals(line, "STDERR:"))
		return BUILDER_ERR;
	return text_equals(line, "LOG:") || text_equals(line, "STDOUT:") ? BUILDER_OUT
									 : BUILDER_NO_TEXT;
}

int test_folder_parse_error(struct source *source, struct case_builder *builder, struct error *err)
{
	struct source_line line;
	bool was_exception = false;
	size_t bytes = 0;
	int rc = 0;

	case_builder_capture_into(builder, BUILDER_DETAILS);
	while (bytes < TEST_FOLDER_MAX_ERROR_BYTES && (rc = source_line(source, &line, err)) > 0) {
		/* pytest's trace opens with source, and marks each exception's lines with "E". */
		bool is_exception =
			builder->capturing == BUILDER_DETAILS && text_starts_with(line.text, "E  ");

		bytes += line.len + 1;
		if (is_exception && !was_exception) {
			buf_clear(&builder->texts[BUILDER_MESSAGE]);
			case_builder_add_text(builder, BUILDER_MESSAGE,
					      text_skip_space(line.text + 1));
		}
		was_exception = is_exception;
		if (section_of(line.text)) {
			case_builder_capture_into(builder, section_of(line.text));
		} else if (line.len || builder->texts[builder->capturing].len) {
			case_builder_capture(builder, line.text, line.len);
			case_builder_capture(builder, "\n", 1);
		}
	}
	return rc;
}

void test_folder_read_error(const char *folder, struct case_builder *builder)
{
	char *path = xasprintf("%s" ERROR_FILE, folder);
	struct error err;
	struct source *source = source_open(path, &err);

	if (!source || test_folder_parse_error(source, builder, &err) < 0) {
		case_builder_add_text(builder, BUILDER_DETAILS, ERROR_FILE " cannot be read:");
		case_builder_add_text(builder, BUILDER_DETAILS, err.message);
	}
	source_free(source);
	free(path);
}

static int is_entry(const struct dirent *entry)
{
	return !text_equals(entry->d_name, ".") && !text_equals(entry->d_name, "..");
}

static int by_name(const struct dirent **a, const struct dirent **b)
{
	return strcmp((*a)->d_name, (*b)->d_name);
}

static void attach_all(const char *folder, size_t depth, struct case_builder *builder)
{
	struct dirent **entries = NULL;
	int count = scandir(text_or(folder, "."), &entries, is_entry, by_name);
	struct buf path = BUF_INIT;

	for (int i = 0; i < count; i++) {
		bool has_room = builder->lists[BUILDER_ATTACHMENTS].count < REPORT_MAX_LIST_ITEMS;
		mode_t mode;

		buf_set(&path, folder);
		buf_puts(&path, entries[i]->d_name);
		mode = has_room ? mode_of(buf_text(&path)) : 0;
		if (S_ISREG(mode) && (depth || !artifact_name_is_test_sign(path.data))) {
			case_builder_add_item(builder, BUILDER_ATTACHMENTS, path.data);
		} else if (S_ISDIR(mode) && depth < TEST_FOLDER_MAX_DEPTH) {
			buf_putc(&path, '/');
			attach_all(path.data, depth + 1, builder);
		}
		free(entries[i]);
	}
	free(entries);
	buf_release(&path);
}

void test_folder_attach(const char *folder, struct case_builder *builder)
{
	char *error = xasprintf("%s" ERROR_FILE, folder);

	if (S_ISREG(mode_of(error)))
		case_builder_add_item(builder, BUILDER_ATTACHMENTS, error);
	attach_all(folder, 0, builder);
	free(error);
}
