#include "verdict/job_words.h"

#include "base/number.h"
#include "shards/artifact_names.h"

static const char *const common_words[] = {
	"artifact", "ci",     "coverage", "job", "junit", "latest", "log", "of",
	"output",   "report", "result",	  "run", "shard", "test",   "xml",
};

/* "01" is "1", and "tests" is "test". */
static void add_word(struct table *words, const char *word, size_t len)
{
	while (len > 1 && word[0] == '0' && ascii_is_digit(word[1]))
		word++, len--;
	if (len > strlen("ios") && word[len - 1] == 's')
		len--;
	if (len)
		table_add(words, word, len, NULL);
}

/* "py312" is two words and "2of4" is "2", but "e2e" stays whole. */
static void add_parts(struct table *words, const struct buf *word)
{
	const char *text = word->data;
	size_t leading = 0, stem = word->len;

	while (leading < word->len && ascii_is_digit(text[leading]))
		leading++;
	while (stem && ascii_is_digit(text[stem - 1]))
		stem--;
	if (leading && stem == leading + strlen("of") && text_starts_with(text + leading, "of")) {
		add_word(words, text, leading);
		return;
	}
	add_word(words, text, stem);
	if (stem < word->len)
		add_word(words, text + stem, word->len - stem);
}

void job_words_of_name(struct table *words, const char *name)
{
	struct buf word = BUF_INIT;

	for (const char *at = text_or(name, ""); *at; at++) {
		/* "3.12" is written "312" as often as not. */
		bool in_version =
			*at == '.' && word.len && ascii_is_digit(at[-1]) && ascii_is_digit(at[1]);

		if (ascii_is_alpha(*at)) {
			buf_putc(&word, (char)(*at | 0x20));
		} else if (ascii_is_digit(*at) || (*at & 0x80)) {
			buf_putc(&word, *at);
		} else if (!in_version) {
			add_parts(words, &word);
			buf_clear(&word);
		}
	}
	add_parts(words, &word);
	buf_release(&word);
}

static const char *last_number(const char *name)
{
	const char *at = name + strlen(name);

	while (at > name && ascii_is_digit(at[-1]))
		at--;
	return at > name && strchr("-_ ", at[-1]) ? at : "";
}

void job_words_note_index(struct table *indexed, const char *artifact)
{
	struct buf name = BUF_INIT;

	artifact_name_add_logical(&name, text_or(artifact, ""));
	if (text_equals(last_number(buf_text(&name)), "0"))
		table_add(indexed, name.data, strcspn(name.data, "-_ "), NULL);
	buf_release(&name);
}

void job_words_of_report(struct table *words, const struct report_record *report,
			 bool artifact_only, const struct table *indexed)
{
	struct buf text = BUF_INIT;
	struct table all = { 0 };

	artifact_name_add_logical(&text, text_or(report->origin.artifact, ""));
	if (text.len && table_find(indexed, text.data, strcspn(text.data, "-_ ")) != TABLE_ABSENT)
		buf_truncate(&text, text.len - strlen(last_number(text.data)));
	else if (!artifact_only) {
		buf_printf(&text, " %s ", text_or(report->config, ""));
		if (report->shard)
			number_add_int(&text, report->shard);
	}
	job_words_of_name(&all, buf_text(&text));

	/* The number of shards would name the last shard's job. */
	buf_clear(&text);
	if (report->shards > report->shard)
		number_add_int(&text, report->shards);
	for (size_t i = 0; i < all.count && words->count < JOB_WORDS_MAX; i++)
		if (!text_equals(table_key(&all, i), buf_text(&text)))
			table_insert(words, table_key(&all, i));
	table_release(&all);
	buf_release(&text);
}

struct word_match job_words_match(const struct table *job, const struct table *report)
{
	struct word_match match = { 0 };

	for (size_t i = 0; i < MIN(report->count, JOB_WORDS_MAX); i++) {
		const char *word = table_key(report, i);

		if (!table_has(job, word))
			continue;
		match.shared |= UINT64_C(1) << i;
		match.count++;
		match.specific |= !texts_contain(
			(struct texts){ common_words, ARRAY_LEN(common_words) }, word);
	}
	match.whole = match.count && match.count == job->count;
	return match;
}
