/* LCOV tracefiles, of lcov 1 and 2 and of the many tools that imitate them. */
#include "base/hash.h"
#include "base/table.h"
#include "coverage/format.h"
#include "coverage/formats/lcov.h"
#include "coverage/language.h"
#include "coverage/regions.h"

/* FN and FNDA are joined by name; where a name repeats, the nth count is of the nth function. */
struct name_uses {
	int32_t declared, counted;
};

struct lcov {
	struct cov_reading *reading;
	bool open; /* Between SF and end_of_record. */
	struct buf path;
	struct table names;
	int64_t leader_line, leader_end_line; /* Of the last FNL. */
	struct cov_fork counted;	      /* The run of nameless branches being read. */
	bool claims_lines, summary_only;
};

static bool take_field(const char **text, int64_t *value)
{
	const char *at = *text;

	if (!number_take(&at, value) || *at != ',')
		return false;
	*text = at + 1;
	return true;
}

/* Ends the field at text, and gives what follows its comma, or NULL. */
static char *split_field(char *text)
{
	char *comma = text ? strchr(text, ',') : NULL;

	if (!comma)
		return NULL;
	*comma = '\0';
	return comma + 1;
}

/* Some producers leave the count out, or empty. */
static void read_odd_line(struct lcov *in, char *text)
{
	char *count = split_field(text);
	int64_t line = cov_require_count(in->reading, text);

	split_field(count);
	if (count)
		cov_add_line(in->reading, line, *count ? cov_require_count(in->reading, count) : 0);
}

static void read_line(struct lcov *in, char *text)
{
	const char *at = text;
	int64_t line, hits;

	if (take_field(&at, &line) && number_take(&at, &hits) && (!*at || *at == ','))
		cov_add_line(in->reading, line, hits);
	else
		read_odd_line(in, text);
}

static void read_function(struct lcov *in, char *text)
{
	const char *at = split_field(text);
	int64_t line = cov_parse_count(text), end_line;
	struct name_uses *uses;

	if (!at)
		return;
	if (!take_field(&at, &end_line))
		end_line = 0;
	uses = table_put(&in->names, at);
	cov_add_function(in->reading, at, line, end_line, 0)->ordinal = uses->declared++;
}

static void read_function_count(struct lcov *in, char *text)
{
	const char *name = split_field(text);
	struct name_uses *uses;

	if (!name)
		return;
	uses = table_put(&in->names, name);
	cov_add_function(in->reading, name, 0, 0, cov_parse_count(text))->ordinal = uses->counted;
	uses->counted += uses->counted + 1 < uses->declared;
}

static void read_leader(struct lcov *in, char *text)
{
	char *line = split_field(text), *end_line = split_field(line);

	in->leader_line = cov_parse_count(line);
	in->leader_end_line = cov_parse_count(end_line);
}

static void read_alias(struct lcov *in, char *text)
{
	char *hits = split_field(text), *name = split_field(hits);
	struct name_uses *uses;
	struct cov_function *function;

	if (!name)
		return;
	uses = table_put(&in->names, name);
	function = cov_add_function(in->reading, name, in->leader_line, in->leader_end_line,
				    cov_parse_count(hits));
	function->ordinal = uses->declared++;
}

static void end_counted(struct lcov *in)
{
	cov_add_counted(in->reading, in->counted.line, in->counted.total, in->counted.taken,
			in->counted.exact);
	in->counted = (struct cov_fork){ 0 };
}

static void add_numbered(struct lcov *in, int64_t line, int64_t block, int64_t id, int64_t hits)
{
	if (block == LCOV_BLOCK_JUMP || block == LCOV_BLOCK_EXIT) {
		cov_add_arc(in->reading, line, block == LCOV_BLOCK_JUMP ? id : -id, hits);
	} else if (block == LCOV_BLOCK_COUNTED || block == LCOV_BLOCK_AT_LEAST) {
		if (line != in->counted.line || !id)
			end_counted(in);
		in->counted.line = (int32_t)MIN(line, INT32_MAX);
		in->counted.total++;
		in->counted.taken += hits > 0;
		in->counted.exact = block == LCOV_BLOCK_COUNTED;
	} else {
		cov_add_numbered(in->reading, line, block, id, hits);
	}
}

/* coverage.py describes its arcs in words; lcov 2 allows any expression. */
static void add_described(struct lcov *in, int64_t line, int64_t block, const char *words,
			  int64_t hits)
{
	int64_t target;

	if (number_parse_int(text_after(words, "jump to line "), &target))
		cov_add_arc(in->reading, line, target, hits);
	else if (text_starts_with(words, "return from function ") ||
		 text_starts_with(words, "exit the ") ||
		 text_equals(words, "jump to the function exit"))
		cov_add_arc(in->reading, line, COV_SOME_EXIT, hits);
	else
		cov_add_numbered(in->reading, line, block,
				 (int64_t)(hash_stable(0, words, strlen(words)) & INT32_MAX), hits);
}

static void read_branch(struct lcov *in, char *text)
{
	const char *at = split_field(text);
	char *last = at ? strrchr(at, ',') : NULL;
	int64_t line = cov_require_count(in->reading, text), block, id, hits;

	if (!last) {
		in->reading->file.garbled = true;
		return;
	}
	*last = '\0';
	hits = cov_parse_count(last + 1);
	/* lcov 2 marks exceptions, fall-throughs and unreachable branches with a letter. */
	while (ascii_is_alpha(*at))
		at++;
	if (!take_field(&at, &block))
		in->reading->file.garbled = true;
	else if (number_parse_int(at, &id))
		add_numbered(in, line, block, id, hits);
	else
		add_described(in, line, block, at, hits);
}

static void read_lines_found(struct lcov *in, char *text)
{
	in->claims_lines |= cov_parse_count(text) > 0;
}

/* V8's converters give each branch a block of its own, numbered by what happened to run. */
static bool is_from_v8(const struct lcov *in)
{
	const struct cov_file *file = &in->reading->file;

	for (size_t i = 0; i < file->branches.count; i++) {
		const struct cov_branch *branch = &file->branches.items[i];

		if (branch->scheme != COV_NUMBERED || branch->id || (size_t)branch->block != i)
			return false;
	}
	return file->branches.count && text_equals(cov_language(buf_text(&in->path)), "js");
}

/* Where a line ran and lists no branch, any that starts there ran as often. */
static void add_unbranched_lines(struct cov_reading *reading, const struct table *branching)
{
	const struct cov_file *file = &reading->file;
	int64_t run[] = { 0, 0, 0, INT32_MAX };

	for (size_t i = 0; i < file->lines.count; i++) {
		const struct cov_line *line = &file->lines.items[i];

		if (!line->hits ||
		    table_find(branching, &line->number, sizeof(line->number)) != TABLE_ABSENT)
			continue;
		if (line->number != run[2] + 1 || !run[0]) {
			cov_add_region(reading, run, 1, COV_REGION_CONTEXT, true);
			run[0] = line->number;
		}
		run[2] = line->number;
	}
	cov_add_region(reading, run, 1, COV_REGION_CONTEXT, true);
}

static void turn_branches_into_regions(struct lcov *in)
{
	struct cov_file *file = &in->reading->file;
	struct table ranks = TABLE_INIT(int64_t);
	bool loaded = !table_has(&in->names, COV_NEVER_LOADED);

	for (size_t i = 0; i < file->branches.count; i++) {
		const struct cov_branch *branch = &file->branches.items[i];
		int64_t *rank = table_value(
			&ranks, table_add(&ranks, &branch->line, sizeof(branch->line), NULL));

		++*rank;
		cov_add_region(in->reading, (int64_t[]){ branch->line, *rank, branch->line, *rank },
			       branch->hits, loaded ? COV_REGION_BRANCH : COV_REGION_PLACEHOLDER,
			       true);
	}
	file->branches.count = 0;
	add_unbranched_lines(in->reading, &ranks);
	table_release(&ranks);
}

static void end_record(struct lcov *in)
{
	bool only_totals = in->claims_lines && !in->reading->file.lines.count;

	end_counted(in);
	if (is_from_v8(in))
		turn_branches_into_regions(in);
	cov_file_sum_functions(&in->reading->file);
	cov_deliver(in->reading, in->path.data, only_totals ? COV_MENTIONED : COV_ANALYSED);
	table_release(&in->names);
	in->summary_only |= only_totals;
	in->open = in->claims_lines = false;
}

/* A name may start with a space. Before a folder or a file that is known, one was only typed. */
static size_t stray_space(const struct lcov *in, const char *path)
{
	const struct cov_paths *paths = cov_set_paths(in->reading->set);
	const char *name = text_skip_space(path);

	if (name == path || cov_paths_exists(paths, path))
		return 0;
	return *path != ' ' || strpbrk(name, "/\\") || cov_paths_exists(paths, name)
		       ? (size_t)(name - path)
		       : 0;
}

static void begin_record(struct lcov *in, const char *path)
{
	if (in->open) {
		/* As where a file that was cut off is joined to another. */
		if (in->reading->file.lines.count || in->reading->file.functions.count)
			cov_note_flaw(in->reading, "a record is cut off: it has no end_of_record");
		end_record(in);
	}
	buf_set(&in->path, path + stray_space(in, path));
	in->open = true;
}

/* clang-format off */
#define TAG(name, read) { name, sizeof(name) - 1, read }
static const struct {
	const char *name;
	size_t len;
	void (*read)(struct lcov *in, char *text);
} tags[] = {
	TAG("BRDA:", read_branch),
	TAG("FN:", read_function),
	TAG("FNDA:", read_function_count),
	TAG("FNL:", read_leader),
	TAG("FNA:", read_alias),
	TAG("LF:", read_lines_found),
};
/* clang-format on */

static void read_row(struct lcov *in, char *text)
{
	while (ascii_is_space(*text))
		text++;
	/* Nearly every row is one of these. */
	if (in->open && text[0] == 'D' && text[1] == 'A' && text[2] == ':') {
		read_line(in, text + strlen("DA:"));
		return;
	}
	text_trim_end(text);
	if (text_starts_with(text, "SF:") || text_starts_with(text, "KF:")) {
		begin_record(in, text + strlen("SF:"));
	} else if (in->open && text_starts_with(text, "end_of_record")) {
		end_record(in);
		/* Files that lack a last newline run together when they are concatenated. */
		if (text_starts_with(text, "end_of_recordSF:"))
			begin_record(in, text + strlen("end_of_recordSF:"));
	} else if (!in->open && text_starts_with(text, "DA:")) {
		cov_note_flaw(in->reading, "it gives lines without the name of their file");
	} else if (in->open) {
		for (size_t i = 0; i < ARRAY_LEN(tags); i++)
			if (!strncmp(text, tags[i].name, tags[i].len))
				tags[i].read(in, text + tags[i].len);
	}
}

static int lcov_read(struct cov_reading *reading, struct error *err)
{
	struct lcov in = { .reading = reading, .names = TABLE_INIT(struct name_uses) };
	struct source_line line;
	bool bare_returns = false;
	int rc;

	while ((rc = source_line(reading->source, &line, err)) > 0) {
		bare_returns = line.number == 1 && strchr(line.text, '\r');
		read_row(&in, line.text);
	}
	if (rc == 0 && bare_returns)
		rc = error_set(err, SOURCE_BARE_RETURNS);
	if (rc == 0 && in.open)
		rc = error_set(err, "it is cut off in the record of %s", buf_text(&in.path));
	if (rc == 0 && in.summary_only)
		rc = cov_fail_summary_only(reading, err);
	table_release(&in.names);
	buf_release(&in.path);
	return rc;
}

static bool lcov_detect(const struct file_head *head)
{
	const char *at = text_skip_space(head->text);

	while (*at == '#')
		at = text_skip_space(at + strcspn(at, "\n"));
	if (text_starts_with(at, "TN:") || text_starts_with(at, "SF:"))
		return true;
	/* Behind other text, only the name tells a tracefile from a page that quotes one. */
	return (text_ends_with_nocase(head->name, ".info") ||
		text_ends_with_nocase(head->name, ".lcov")) &&
	       strstr(at, "\nSF:");
}

const struct cov_format cov_lcov_format = {
	.name = "lcov",
	.detect = lcov_detect,
	.read = lcov_read,
};
