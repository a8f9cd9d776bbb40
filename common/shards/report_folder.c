#include "shards/report_folder.h"

#include <strings.h>

#include "base/path.h"
#include "shards/artifact_names.h"
#include "shards/bazel.h"

#define DIGITS "0123456789"
#define SEPARATORS "-_. "
/* A word with this many digits is a time or an id, and no version. */
#define MIN_ID_DIGITS 6

/* The length of "try-2", "rerun" or "run_1_of_3" at word, or 0. */
static size_t try_len(const char *word)
{
	static const struct {
		const char *word;
		bool needs_number;
	} tries[] = {
		{ BAZEL_TRIES_FOLDER, false },
		{ "retries", false },
		{ "retry", false },
		{ "reruns", false },
		{ "rerun", false },
		{ "re-run", false },
		{ "first-try", false },
		{ "second-try", false },
		{ "attempt", true },
		{ "try", true },
		{ "run", true },
	};

	for (size_t i = 0; i < ARRAY_LEN(tries); i++) {
		const char *end = word + strlen(tries[i].word), *number;

		if (strncasecmp(word, tries[i].word, strlen(tries[i].word)) != 0)
			continue;
		number = end + (*end && strchr(SEPARATORS, *end));
		if (ascii_is_digit(*number))
			end = number + strspn(number, DIGITS);
		else if (tries[i].needs_number)
			continue;
		if (text_starts_with(end, "_of_"))
			end += strlen("_of_") + strspn(end + strlen("_of_"), DIGITS);
		if (!ascii_is_alnum(*end))
			return (size_t)(end - word);
	}
	return 0;
}

/* The length of a date, a time, a UUID or a hash at word, or 0. */
static size_t id_len(const char *word)
{
	size_t len = strspn(word, DIGITS "abcdefABCDEF-_:TZ"), digits = 0;

	while (len && (ascii_is_alnum(word[len]) || !ascii_is_alnum(word[len - 1])))
		len--;
	for (size_t i = 0; i < len; i++)
		digits += ascii_is_digit(word[i]);
	return digits >= MIN_ID_DIGITS ? len : 0;
}

static void add_lasting_words(struct buf *out, const char *folder)
{
	char joint = '/';

	for (const char *at = folder; *at;) {
		size_t len = MAX(try_len(at), id_len(at));

		if (!len && (len = strcspn(at, SEPARATORS "/"))) {
			if (out->len)
				buf_putc(out, joint);
			buf_add(out, at, len);
			joint = '\0';
		}
		at += len;
		if (*at && (!joint || *at == '/'))
			joint = *at;
		at += *at != '\0';
	}
}

static void add_folder(struct buf *out, const struct report_record *report, const char *path,
		       size_t len)
{
	char *folder = xstrndup(path, len);
	struct buf unmarked = BUF_INIT;

	artifact_name_add_config(&unmarked, folder, report->origin.run_id, report->shard);
	add_lasting_words(out, buf_text(&unmarked));
	buf_release(&unmarked);
	free(folder);
}

const char *report_folder_find_package(const char *path, size_t *len)
{
	static const char *const homes[] = { "packages/", "apps/",     "libs/",
					     "crates/",	  "services/", "modules/" };

	for (const char *at = path; at; at = text_after(strchr(at, '/'), "/")) {
		for (size_t i = 0; i < ARRAY_LEN(homes); i++) {
			const char *name = text_after(at, homes[i]);

			if (name && *name == '@')
				name = text_after(strchr(name, '/'), "/");
			if (name && strchr(name, '/')) {
				*len = (size_t)(strchr(name, '/') + 1 - at);
				return at;
			}
		}
	}
	return NULL;
}

/* The length of path up to the end of its package's name, or 0. */
static size_t package_end(const char *path)
{
	size_t len;
	const char *package = report_folder_find_package(path, &len);

	return package ? (size_t)(package - path) + len - 1 : 0;
}

/* Gives how much of the folder of a report's loose archive counts. */
static size_t archive_folder_len(const struct report_record *report, bool config_is_given)
{
	const char *folder = text_or(report->archive_folder, "");

	return config_is_given ? package_end(folder) : strlen(folder);
}

void report_folder_add(struct buf *out, const struct report_record *report, bool config_is_given)
{
	const char *name = report_record_name(report);
	size_t len = (size_t)(path_base(name) - name);
	struct buf outer = BUF_INIT;

	/* A loose file's folder is its configuration. */
	if (config_is_given)
		add_folder(out, report, name, package_end(name));
	else if (report->member && report->origin.artifact)
		add_folder(out, report, name, len);
	if (report->archive_folder)
		add_folder(&outer, report, report->archive_folder,
			   archive_folder_len(report, config_is_given));
	if (outer.len)
		buf_printf(out, "%s@%s", out->len ? "/" : "", outer.data);
	buf_release(&outer);
}

/* An artifact that is one shard may have any folders. Bazel's hold many sets. */
static bool member_shows_set(const struct report_record *report, const char *artifact)
{
	if (bazel_is_shard(report))
		return true;
	if (artifact_name_find_shard(report->member))
		return artifact_name_shards(artifact) != report->shards;
	return !artifact_name_find_shard(artifact) &&
	       !artifact_name_find_shard(text_or(report->archive_folder, ""));
}

/*
 * Adds to set the names of the folders and archives in path that have a shard marker. Gives the
 * length of the folders above the shard, which is the file's own folder if nothing is marked.
 */
static size_t add_marked_names(struct buf *set, const struct report_record *report,
			       const char *path)
{
	const char *marked = artifact_name_find_shard(path), *base = path_base(path);
	struct buf name = BUF_INIT;

	for (const char *at = path; marked && at < base && at <= marked; at += name.len + 1) {
		buf_clear(&name);
		buf_add(&name, at, strcspn(at, "/"));
		if (!artifact_name_shards(buf_text(&name)))
			continue;
		add_folder(set, report, at, name.len);
		if (artifact_name_is_archive(name.data) &&
		    artifact_name_shards(name.data) == report->shards && !bazel_is_shard(report))
			marked = at;
	}
	buf_release(&name);
	return (size_t)((marked ? marked : base) - path);
}

void report_folder_find_set(struct report_record *report, bool config_is_given,
			    struct arena *memory)
{
	const char *artifact = report->member ? report->origin.artifact : NULL;
	struct buf path = BUF_INIT, folder = BUF_INIT, set = BUF_INIT;
	size_t outer_len = archive_folder_len(report, config_is_given), len;

	if (!report->shards || (!artifact && !bazel_is_shard(report)))
		return;
	if (outer_len)
		buf_printf(&path, "%.*s/", (int)outer_len, report->archive_folder);
	buf_puts(&path, member_shows_set(report, artifact) ? report_record_name(report) : artifact);
	len = add_marked_names(&set, report, buf_text(&path));
	add_folder(&folder, report, buf_text(&path), len);
	report->shard_folder = arena_strdup(memory, buf_text_or_null(&folder));
	if (artifact && !config_is_given &&
	    !text_equals(buf_text(&set), path_base(text_or(report->config, ""))))
		report->shard_set = arena_strdup(memory, buf_text_or_null(&set));
	buf_release(&path);
	buf_release(&folder);
	buf_release(&set);
}
