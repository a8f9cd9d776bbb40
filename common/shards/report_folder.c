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
	char joint = '\0';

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

static void add_folder(struct buf *out, const struct report_record *report, size_t len)
{
	char *folder = xstrndup(report_record_name(report), len);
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

void report_folder_add(struct buf *out, const struct report_record *report, bool config_is_given)
{
	const char *name = report_record_name(report);
	size_t len = 0;
	const char *package = config_is_given ? report_folder_find_package(name, &len) : NULL;

	/* A loose file's folder is its configuration. */
	if (config_is_given)
		add_folder(out, report, package ? (size_t)(package - name) + len - 1 : 0);
	else if (report->member && report->origin.artifact)
		add_folder(out, report, (size_t)(path_base(name) - name));
}

void report_folder_add_set(struct buf *out, const struct report_record *report)
{
	const char *name = report_record_name(report), *marked = artifact_name_find_shard(name);

	if (bazel_is_shard(report) ||
	    (report->member && report->origin.artifact &&
	     !artifact_name_find_shard(report->origin.artifact) && (marked || !report->shards)))
		add_folder(out, report, (size_t)((marked ? marked : path_base(name)) - name));
}
