#include "report/junit_writer.h"

#include <inttypes.h>

#include "parse/xml_write.h"
#include "report/case_pack.h"
#include "report/junit_marks.h"
#include "testid/identity.h"

/* A header needs its totals first, so a longer suite is written as several of one batch. */
#define MAX_BODY_BYTES ((size_t)1024 * 1024)
/* Beyond this, tries are written as cases of their own. */
#define MAX_TRIES_BYTES ((size_t)4 * 1024 * 1024)

void junit_totals_add(struct junit_totals *sum, const struct junit_totals *more)
{
	sum->tests += more->tests;
	sum->failures += more->failures;
	sum->errors += more->errors;
	sum->skipped += more->skipped;
	sum->micros = number_sum(sum->micros, more->micros);
}

/* The schemas' xs:decimal has no exponent. */
static void add_time(struct buf *out, int64_t micros)
{
	char fraction[] = ".000000";
	size_t len = strlen(fraction);

	for (int64_t rest = micros % 1000000, at = 6; rest; rest /= 10)
		fraction[at--] = (char)('0' + rest % 10);
	while (len > strlen(".000") && fraction[len - 1] == '0')
		len--;
	buf_puts(out, " time=\"");
	number_add_int(out, micros / 1000000);
	buf_add(out, fraction, len);
	buf_putc(out, '"');
}

void junit_totals_write(struct buf *out, const struct junit_totals *totals)
{
	buf_printf(out,
		   " tests=\"%" PRId64 "\" failures=\"%" PRId64 "\" errors=\"%" PRId64
		   "\" skipped=\"%" PRId64 "\"",
		   totals->tests, totals->failures, totals->errors, totals->skipped);
	add_time(out, totals->micros);
}

static void add_property(struct buf *out, const char *name, const char *value)
{
	buf_puts(out, "<property");
	xml_add_attr(out, "name", name);
	xml_add_attr(out, "value", text_or(value, ""));
	buf_puts(out, "/>");
}

void junit_add_suite_property(struct buf *out, const char *name, const char *value)
{
	buf_puts(out, "      ");
	add_property(out, name, value);
	buf_putc(out, '\n');
}

static void add_element(struct buf *out, const char *name, const char *text)
{
	if (!text)
		return;
	buf_printf(out, "<%s>", name);
	xml_add_text(out, text);
	buf_printf(out, "</%s>", name);
}

static void add_list(struct buf *out, const char *name, struct texts values)
{
	for (size_t i = 0; i < values.count; i++)
		add_property(out, name, values.items[i]);
}

static void add_case_properties(struct buf *out, const struct case_record *record)
{
	if (!record->project && !record->reported_class && !record->node_id && !record->synthetic &&
	    !record->by_subtests && !record->new_flake && !record->retried &&
	    !record->markers.count && !record->labels.count && !record->attachments.count &&
	    !record->properties.count)
		return;
	buf_puts(out, "<properties>");
	if (record->node_id)
		add_property(out, MARK_NODE_ID, record->node_id);
	if (record->project)
		add_property(out, MARK_PROJECT, record->project);
	if (record->reported_class)
		add_property(out, MARK_REPORTED_CLASS, record->reported_class);
	if (record->synthetic)
		add_property(out, MARK_SYNTHETIC, "true");
	if (record->by_subtests)
		add_property(out, MARK_BY_SUBTESTS, "true");
	if (record->new_flake)
		add_property(out, MARK_NEW_FLAKE, "true");
	if (record->retried)
		add_property(out, MARK_RETRIED, "true");
	add_list(out, MARK_MARKER, record->markers);
	add_list(out, MARK_LABEL, record->labels);
	add_list(out, MARK_ATTACHMENT, record->attachments);
	for (size_t i = 0; i < record->properties.count; i++)
		add_property(out, record->properties.items[i].name,
			     record->properties.items[i].value);
	buf_puts(out, "</properties>");
}

static void add_outcome_attributes(struct buf *out, const struct execution *execution)
{
	const struct case_record *record = &execution->record;
	const char *type = record->status == CASE_CRASHED ? MARK_CRASHED : execution->type;

	if (record->xfail && !text_equals(type, "pytest.xfail"))
		type = "XFAIL";
	xml_add_attr(out, "message", record->message);
	xml_add_attr(out, "type", type);
}

static void add_outcome(struct buf *out, const struct execution *execution)
{
	static const char *const elements[] = {
		[CASE_SKIPPED] = "skipped",
		[CASE_ERRORED] = "error",
		[CASE_FAILED] = "failure",
		[CASE_CRASHED] = "error",
	};
	const char *element = elements[execution->record.status];

	if (!element)
		return;
	buf_putc(out, '<');
	buf_puts(out, element);
	add_outcome_attributes(out, execution);
	buf_putc(out, '>');
	xml_add_text(out, execution->record.details);
	buf_puts(out, "</");
	buf_puts(out, element);
	buf_putc(out, '>');
}

static void add_output(struct buf *out, const char *captured_out, const char *captured_err)
{
	add_element(out, "system-out", captured_out);
	add_element(out, "system-err", captured_err);
}

/* Surefire calls a try flaky if the test passed in the end, and a rerun if it did not. */
static void add_tries(struct buf *out, struct buf *tries, bool passed)
{
	const char *prefix = passed ? "flaky" : "rerun";
	struct execution failed;

	for (char *at = tries->data; at < tries->data + tries->len;) {
		const char *suffix;

		case_pack_take(&at, &failed);
		suffix = failed.record.status == CASE_FAILED ? "Failure" : "Error";
		buf_printf(out, "<%s%s", prefix, suffix);
		add_outcome_attributes(out, &failed);
		if (failed.record.seconds.known)
			add_time(out, number_to_micros(failed.record.seconds.value));
		buf_putc(out, '>');
		add_element(out, "stackTrace", failed.record.details);
		add_output(out, failed.out, failed.err);
		buf_printf(out, "</%s%s>", prefix, suffix);
	}
}

static void add_case_attributes(struct buf *out, const struct case_record *record)
{
	xml_add_attr(out, "classname", record->classname);
	xml_add_attr(out, "name", text_or(record->name, ""));
	/* A place that was inferred would become part of the identity when it is read back. */
	xml_add_attr(out, "file", record->inferred ? record->reported_file : record->file);
	if (record->line > 0 && !record->inferred) {
		buf_puts(out, " line=\"");
		number_add_int(out, record->line - text_equals(record->suite, "pytest"));
		buf_putc(out, '"');
	}
	if (record->seconds.known)
		add_time(out, number_to_micros(record->seconds.value));
}

static void close_element(struct junit_writer *writer)
{
	struct buf *out = &writer->done;

	buf_puts(out, "  <testsuite");
	xml_add_attr(out, "name", buf_text(&writer->suite));
	junit_totals_write(out, &writer->totals);
	buf_printf(out, ">\n    <properties>\n%s    </properties>\n",
		   buf_text(&writer->properties));
	buf_add(out, writer->body.data, writer->body.len);
	buf_puts(out, "  </testsuite>\n");
	junit_totals_add(&writer->done_totals, &writer->totals);
	writer->totals = (struct junit_totals){ 0 };
	writer->wrote_element = true;
	buf_clear(&writer->body);
}

static void enter_suite(struct junit_writer *writer, const char *suite)
{
	bool same = text_compare(suite, buf_text(&writer->suite)) == 0;

	if (writer->body.len && (!same || writer->body.len >= MAX_BODY_BYTES))
		close_element(writer);
	if (!same)
		buf_set(&writer->suite, suite);
}

static void write_case(struct junit_writer *writer, const struct execution *execution,
		       struct buf *tries)
{
	const struct case_record *record = &execution->record;
	struct buf *out = &writer->body;
	size_t opened;

	enter_suite(writer, record->suite);
	junit_totals_add(&writer->totals, &(struct junit_totals){
						  .tests = 1,
						  .failures = record->status == CASE_FAILED,
						  .errors = record->status == CASE_ERRORED ||
							    record->status == CASE_CRASHED,
						  .skipped = record->status == CASE_SKIPPED,
						  .micros = number_to_micros(record->seconds.value),
					  });
	buf_puts(out, "    <testcase");
	add_case_attributes(out, record);
	buf_putc(out, '>');
	opened = out->len;
	add_case_properties(out, record);
	add_outcome(out, execution);
	if (tries && tries->len)
		add_tries(out, tries, record->status == CASE_PASSED);
	add_output(out, execution->out, execution->err);
	if (out->len > opened) {
		buf_puts(out, "</testcase>\n");
	} else {
		buf_truncate(out, opened - 1);
		buf_puts(out, "/>\n");
	}
}

/* Writes the tries that no execution has followed. */
static void write_lone_tries(struct junit_writer *writer)
{
	struct execution failed;

	for (size_t i = 0; i < writer->tries.count; i++) {
		struct buf *tries = table_value(&writer->tries, i);

		for (char *at = tries->data; tries->len && at < tries->data + tries->len;) {
			case_pack_take(&at, &failed);
			write_case(writer, &failed, NULL);
		}
		buf_release(tries);
	}
	table_release(&writer->tries);
	writer->tries = (struct table)TABLE_INIT(struct buf);
	writer->tries_bytes = 0;
}

static struct buf *find_tries(struct junit_writer *writer, const struct case_record *record)
{
	buf_clear(&writer->key);
	identity_add(&writer->key, record);
	buf_puts(&writer->key, record->project);
	return record->retried ? table_put(&writer->tries, buf_text(&writer->key))
			       : table_get(&writer->tries, buf_text(&writer->key));
}

void junit_writer_add(struct junit_writer *writer, const struct execution *execution)
{
	bool retried = execution->record.retried && case_status_is_bad(execution->record.status);
	struct buf *tries =
		retried || writer->tries_bytes ? find_tries(writer, &execution->record) : NULL;

	writer->tries_bytes -= tries ? tries->len : 0;
	if (retried) {
		case_pack_add(tries, execution);
		writer->tries_bytes += tries->len;
	} else {
		write_case(writer, execution, tries);
		if (tries)
			buf_release(tries);
	}
	if (writer->tries_bytes > MAX_TRIES_BYTES || (!writer->tries_bytes && writer->tries.count))
		write_lone_tries(writer);
}

void junit_writer_add_output(struct junit_writer *writer, const char *suite, const char *out,
			     const char *err)
{
	enter_suite(writer, suite);
	buf_puts(&writer->body, "    ");
	add_output(&writer->body, out, err);
	buf_putc(&writer->body, '\n');
}

void junit_writer_end(struct junit_writer *writer)
{
	write_lone_tries(writer);
	if (writer->begun && (writer->body.len || !writer->wrote_element))
		close_element(writer);
	writer->begun = writer->wrote_element = false;
	buf_clear(&writer->suite);
}

static void add_mark(struct buf *out, const char *name, const char *value)
{
	if (value)
		junit_add_suite_property(out, name, value);
}

static void add_number_mark(struct buf *out, const char *name, int64_t value)
{
	char text[sizeof("-9223372036854775808")];

	snprintf(text, sizeof(text), "%" PRId64, value);
	add_mark(out, name, value ? text : NULL);
}

void junit_writer_begin(struct junit_writer *writer, const struct report_record *report,
			const char *batch, struct property_rows properties)
{
	struct buf *out = &writer->properties;

	junit_writer_end(writer);
	writer->begun = true;
	buf_clear(out);
	add_mark(out, MARK_CONFIG, text_or(report->config, writer->config_is_open ? NULL : ""));
	if (report->shards) {
		char *shard = xasprintf("%" PRId64 "/%" PRId64, report->shard, report->shards);

		add_mark(out, MARK_SHARD, shard);
		add_mark(out, MARK_SHARD_FOLDER, report->shard_folder);
		add_mark(out, MARK_SHARD_SET, report->shard_set);
		free(shard);
	}
	add_mark(out, MARK_PLAN, report->plan);
	add_mark(out, MARK_RUNNER, report->runner);
	add_mark(out, MARK_RAN_AT, report->ran_at);
	add_mark(out, MARK_TEST_RUNNER, report->test_runner);
	add_mark(out, MARK_TEST_FOLDER, report->test_folder);
	add_mark(out, MARK_TEST_TARGET, report->test_target);
	add_mark(out, MARK_BATCH, batch);
	add_number_mark(out, MARK_RUN_ID, report->origin.run_id);
	add_number_mark(out, MARK_ATTEMPT, report->origin.attempt);
	add_mark(out, MARK_SHA, report->origin.sha);
	add_mark(out, MARK_SUPERSEDED, report->origin.superseded ? "true" : NULL);
	add_mark(out, MARK_PAST, report->origin.past ? "true" : NULL);
	add_mark(out, MARK_RETRIES, "explicit");
	for (size_t i = 0; i < properties.count; i++)
		junit_add_suite_property(out, properties.items[i].name, properties.items[i].value);
}

void junit_writer_release(struct junit_writer *writer)
{
	for (size_t i = 0; i < writer->tries.count; i++)
		buf_release(table_value(&writer->tries, i));
	table_release(&writer->tries);
	buf_release(&writer->done);
	buf_release(&writer->properties);
	buf_release(&writer->suite);
	buf_release(&writer->body);
	buf_release(&writer->key);
}

void junit_writer_mark_folder(struct junit_writer *writer, const char *folder)
{
	add_mark(&writer->properties, MARK_FOLDER, folder);
}
