#include "testid/id_list.h"

#include <unistd.h>

#include "base/fs.h"
#include "parse/file_head.h"
#include "stream/record_file.h"
#include "stream/records_durations.h"
#include "testid/pytest_listing.h"

/* What is known of the lines since the start, or since pytest's last closing line. */
struct listing {
	struct id_list *list;
	struct table lines;
	size_t bytes;
	bool from_pytest; /* What follows the ids has begun: warnings, tracebacks or the count. */
};

/* As in "=== warnings summary ===" and "!!! Interrupted !!!". */
static bool is_heading(const char *line)
{
	size_t rule = strspn(line, "=!_-");

	return rule >= strlen("===") && (!line[rule] || line[rule] == ' ');
}

/* A heading that no test's title would be: it ends in a rule too. */
static bool is_rule(const char *line)
{
	return is_heading(line) && line[strlen(line) - 1] == *line;
}

/* Plugins print these, and they would pass for node ids. */
static bool is_workflow_command(const char *line)
{
	static const char *const commands[] = { "::group::", "::endgroup::", "::debug::",
						"::notice",  "::warning",    "::error" };

	for (size_t i = 0; i < ARRAY_LEN(commands); i++) {
		if (text_starts_with(line, commands[i]))
			return true;
	}
	return false;
}

/* The remedy if line shows that this is no list of ids, else NULL. */
static const char *wrong_listing(const char *line)
{
	if (text_starts_with(line, RECORD_OPENING) || text_starts_with(line, "<?xml"))
		return "this is a plan or a report, not a list of test ids";
	return pytest_listing_remedy(line);
}

/* The length of the quotes at each end of it. */
static size_t count_quotes(const char *line)
{
	size_t len = strlen(line), count = 0;

	while (2 * count + 2 < len && line[count] == '"' && line[len - 1 - count] == '"')
		count++;
	return count;
}

/* Less any quotes around it, would it be skipped or changed as a line of a list? */
static bool needs_quotes(const char *id)
{
	size_t quotes = count_quotes(id);
	char *copy = quotes ? xstrndup(id + quotes, strlen(id) - 2 * quotes) : NULL;
	const char *bare = copy ? copy : id;
	bool needs = *bare &&
		     (ascii_is_space(*bare) || ascii_is_space(bare[strlen(bare) - 1]) ||
		      text_starts_with(bare, "# ") || is_workflow_command(bare) || is_rule(bare) ||
		      (is_heading(bare) && pytest_listing_opens_section(bare)) ||
		      pytest_listing_is_closed_by(bare) || wrong_listing(bare));

	free(copy);
	return needs;
}

/* Plugins and conftest files print among pytest's ids, but their lines hold no "::". */
static void end_listing(struct listing *in)
{
	for (size_t i = 0; i < in->lines.count; i++) {
		const char *line = table_key(&in->lines, i);
		size_t quotes = count_quotes(line) && needs_quotes(line);

		if (in->from_pytest ? strstr(line, "::") && !is_heading(line) : !is_rule(line))
			table_add(&in->list->ids, line + quotes, strlen(line) - 2 * quotes, NULL);
	}
	table_release(&in->lines);
	in->from_pytest = false;
}

static int take_line(struct listing *in, const char *line, struct error *err)
{
	const char *remedy;

	if (!*line || text_starts_with(line, "# ") || is_workflow_command(line))
		return 0;
	if (pytest_listing_is_closed_by(line)) {
		in->list->collection_failed |= pytest_listing_tells_of_error(line);
		in->from_pytest = true;
		end_listing(in);
		return 0;
	}
	if (is_heading(line) && pytest_listing_opens_section(line))
		in->from_pytest = true;
	if (in->from_pytest) {
		in->list->collection_failed |= pytest_listing_tells_of_error(line);
		return 0;
	}
	remedy = count_quotes(line) ? NULL : wrong_listing(line);
	if (remedy)
		return error_set(err, "%s", remedy);
	table_insert(&in->lines, line);
	in->bytes += strlen(line);
	if (in->lines.count + in->list->ids.count > IDS_MAX_COUNT || in->bytes > IDS_MAX_BYTES)
		return error_set(err, "the list has more than %d ids or %zu MiB", IDS_MAX_COUNT,
				 IDS_MAX_BYTES >> 20);
	return 0;
}

static int take_lines(struct listing *in, struct source *source, struct error *err)
{
	struct buf plain = BUF_INIT;
	struct source_line line;
	int got = 1;

	while (got > 0 && (got = source_line(source, &line, err)) > 0) {
		buf_clear(&plain);
		text_add_plain(&plain, line.text);
		buf_putc(&plain, '\0'); /* An empty line is a line too. */
		for (char *rest = plain.data; rest && got > 0;) {
			const char *text = text_skip_space(text_trim_end(strsep(&rest, "\r")));

			got = take_line(in, text, err) < 0 ? -1 : 1;
		}
	}
	buf_release(&plain);
	return got;
}

struct plan_listing {
	struct id_list *list;
	int64_t seen, shards;
};

static int take_shard(const struct record_line *line, struct arena *memory, void *context,
		      struct error *err)
{
	struct plan_listing *plan = context;
	struct shard_record shard;

	if (!text_equals(line->type, shard_type.name))
		return 0;
	if (record_decode(line, &shard_type, &shard, memory, err) < 0)
		return -1;
	for (size_t i = 0; i < shard.tests.count; i++)
		table_insert(&plan->list->ids, text_or(shard.tests.items[i], ""));
	plan->seen++;
	plan->shards = shard.shards;
	if (plan->list->ids.count > IDS_MAX_COUNT)
		return error_set(err, "the plan has more than %d ids", IDS_MAX_COUNT);
	return 0;
}

static int take_plan(struct id_list *list, struct source *source, struct error *err)
{
	struct plan_listing plan = { .list = list };

	if (record_file_read(source, take_shard, &plan, err) < 0)
		return -1;
	if (!plan.seen)
		return error_set(err, "these records are not a plan or a list of test ids");
	if (plan.seen < plan.shards)
		return error_set(err, "the plan holds only %lld of its %lld shards",
				 (long long)plan.seen, (long long)plan.shards);
	return 0;
}

/* A program such as jq -S may have moved "type" from its place at the start. */
static bool holds_records(struct source *source, struct error *err)
{
	size_t len;
	const char *text = source_head(source, &len, err);

	return text && file_head_opens_object(text) &&
	       (file_head_member(text, text + len, "type") ||
		file_head_member(text, text + len, "shards"));
}

int id_list_parse(struct id_list *list, struct source *source, struct error *err)
{
	struct listing in = { .list = list };
	int rc;

	if (list->takes_plan && holds_records(source, err))
		return take_plan(list, source, err);
	rc = take_lines(&in, source, err);
	if (rc == 0)
		end_listing(&in);
	table_release(&in.lines);
	return rc;
}

int id_list_read(struct id_list *list, const char *path, struct error *err)
{
	struct source *source = source_open(path, err);
	int rc = source ? id_list_parse(list, source, err) : -1;

	source_free(source);
	return rc < 0 ? error_set(err, "%s: %s", fs_display_name(path), err->message) : 0;
}

void id_list_release(struct id_list *list)
{
	table_release(&list->ids);
}

void id_list_add_line(struct buf *out, const char *id, bool is_inert)
{
	const char *quote = needs_quotes(id) ? "\"" : "";

	buf_puts(out, quote);
	(is_inert ? text_add_inert : buf_puts)(out, id);
	buf_puts(out, quote);
	buf_putc(out, '\n');
}

void id_list_add_lines(struct buf *out, struct texts ids)
{
	bool shown = isatty(STDOUT_FILENO);

	for (size_t i = 0; i < ids.count; i++)
		id_list_add_line(out, ids.items[i], shown);
}

size_t name_ungrouped_len(const char *name)
{
	const char *at = strrchr(name, '@');

	/* An "@" among the parameters has their closing bracket after it. */
	return at && at[1] && !strchr(at, ']') ? (size_t)(at - name) : strlen(name);
}

size_t id_ungrouped_len(const char *id)
{
	const char *name = strstr(id, "::");

	return name ? (size_t)(name - id) + name_ungrouped_len(name) : strlen(id);
}
