#include "report/unread_files.h"

#include <inttypes.h>

#include "base/path.h"
#include "report/formats/unread.h"
#include "shards/artifact_names.h"

/* The keys of folders start with this, and those of artifacts with a number. */
#define FOLDERS "/"

struct place {
	const struct origin *origin; /* Of an artifact that is expected to give something. */
	const char *archive;	     /* What to call that. */
	size_t files;
	bool used, has_reports, has_reports_below;
	/* The first of the files in a format with no reader, and their number. */
	const struct unread_format *format;
	const char *name, *path;
	size_t unread;
};

void unread_files_release(struct unread_files *unread)
{
	table_release(&unread->places);
	arena_release(&unread->memory);
}

static struct place *place_at(struct unread_files *unread, const char *key, size_t len)
{
	unread->places.value_bytes = sizeof(struct place);
	return table_value(&unread->places, table_add(&unread->places, key, len, NULL));
}

static struct place *place_of(struct unread_files *unread, const struct file_record *file,
			      bool is_report)
{
	const struct origin *origin = &file->origin;
	const char *path = text_or(file->label, file->path);
	char *key = origin->artifact
			    ? xasprintf("%" PRId64 " %" PRId64 " %s", origin->run_id,
					origin->attempt, text_or(file->label, origin->artifact))
			    : xasprintf(FOLDERS "%.*s", (int)(path_base(path) - path), path);
	struct place *place;

	for (const char *at = key; is_report && *key == *FOLDERS && (at = strchr(at, '/')); at++)
		place_at(unread, key, (size_t)(at + 1 - key))->has_reports_below = true;
	place = place_at(unread, key, strlen(key));
	/* A jar or a wheel in a folder is opened, but nobody expects results of it. */
	if (!place->files++ && origin->artifact &&
	    (!file->label || artifact_name_is_archive(origin->artifact))) {
		place->origin = record_copy(&origin_type, origin, &unread->memory);
		place->archive =
			arena_strdup(&unread->memory, text_or(file->label, origin->artifact));
	}
	place->has_reports |= is_report;
	free(key);
	return place;
}

void unread_files_note_used(struct unread_files *unread, const struct file_record *file)
{
	place_of(unread, file, false)->used = true;
}

void unread_files_note(struct unread_files *unread, struct input *input)
{
	struct sniffed *sniffed = &input->sniffed;
	const struct file_record *file = input->file;
	const struct unread_format *format = NULL;
	struct buf name = BUF_INIT;
	struct place *place;

	if (!input->kind || text_equals(sniffed->trouble, "not-a-report"))
		format = unread_format_detect(&sniffed->head);
	if (format && sniffed->trouble)
		error_format(&sniffed->cause, "it is %s, which is not read; %s", format->name,
			     format->remedy);
	if (file->origin.past || file->origin.superseded)
		return;
	place = place_of(unread, file, sniffed->readable);
	place->used |= input->kind != FILE_OTHER;
	if (!format || sniffed->trouble || place->unread++)
		return;
	artifact_name_add_display(&name, file);
	place->format = format;
	place->name = arena_strdup(&unread->memory, name.data);
	place->path = arena_strdup(&unread->memory, input_shown_path(input));
	buf_release(&name);
}

/* Was a report read in the same artifact, or in a folder that holds this one or lies in it? */
static bool has_report_beside(const struct table *places, size_t entry)
{
	const struct place *place = table_value(places, entry);
	const char *key = table_key(places, entry);

	for (const char *at = key; *key == *FOLDERS && (at = strchr(at, '/')); at++) {
		size_t found = table_find(places, key, (size_t)(at + 1 - key));
		const struct place *above =
			found == TABLE_ABSENT ? NULL : table_value(places, found);

		if (above &&
		    (above->has_reports || (place->format->lies_apart && above->has_reports_below)))
			return true;
	}
	return place->has_reports || place->has_reports_below;
}

/* A page is for people, so it is often uploaded by itself, apart from the report that it shows. */
static bool is_page(const struct unread_format *format)
{
	return text_equals(format->suffix, ".html");
}

static void raise_unread(const struct place *place, bool alone, struct stage *stage)
{
	struct problem_record problem = { .level = alone ? LEVEL_ERROR : LEVEL_WARNING,
					  .kind = "unread-format",
					  .path = place->path };
	struct buf others = BUF_INIT;

	if (place->origin)
		problem.origin = *place->origin;
	if (place->unread > 1)
		buf_printf(&others, " (and %zu more)", place->unread - 1);
	stage_problemf(stage, &problem, "%s%s: it is %s, which is not read%s; %s%s", place->name,
		       buf_text(&others), place->format->name,
		       alone ? ", and no report lies beside it" : "",
		       alone ? "" : "unless the reports beside it hold the same tests, ",
		       place->format->remedy);
	buf_release(&others);
}

static void raise_fruitless(const struct place *place, struct stage *stage)
{
	struct problem_record problem = { .level = LEVEL_WARNING,
					  .kind = "empty-artifact",
					  .origin = *place->origin };

	stage_problemf(stage, &problem,
		       "%s: it has %zu file%s, but no test report or coverage; if it is meant to "
		       "have none, leave it out",
		       place->archive, place->files, text_plural((long long)place->files));
}

void unread_files_raise(struct unread_files *unread, struct stage *stage)
{
	size_t fruitless = 0, beside = 0;
	bool any_read = false;

	for (size_t i = 0; i < unread->places.count; i++)
		any_read |= ((const struct place *)table_value(&unread->places, i))->has_reports;
	for (size_t i = 0; i < unread->places.count; i++) {
		const struct place *place = table_value(&unread->places, i);
		bool alone = place->unread && !has_report_beside(&unread->places, i) &&
			     !(any_read && is_page(place->format));

		if (alone || (place->unread && ++beside <= UNREAD_FILES_MAX_NAMED))
			raise_unread(place, alone, stage);
		if (place->origin && !place->used && !place->unread &&
		    ++fruitless <= UNREAD_FILES_MAX_NAMED)
			raise_fruitless(place, stage);
	}
	if (beside > UNREAD_FILES_MAX_NAMED)
		stage_warn(stage, "unread-format", NULL,
			   "%zu more artifacts or folders have reports that are not read",
			   beside - UNREAD_FILES_MAX_NAMED);
	if (fruitless > UNREAD_FILES_MAX_NAMED)
		stage_warn(stage, "empty-artifact", NULL,
			   "%zu more artifacts have no test report or coverage",
			   fruitless - UNREAD_FILES_MAX_NAMED);
}
