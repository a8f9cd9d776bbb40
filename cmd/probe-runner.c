/* probe-runner: says what this machine can run. */
#include <inttypes.h>
#include <unistd.h>

#include "base/env.h"
#include "base/term.h"
#include "cli/grid.h"
#include "probe/probe.h"
#include "stream/stage.h"

/* pytest's markers, and what the tests that carry them need. */
static const char *const default_markers[] = {
	"gpu=gpu",  "multi_gpu=gpu>=2", "nvidia=nvidia", "cuda=nvidia", "amd=amd",
	"rocm=amd", "mpi=mpi",		"ucx=ucx",	 "perf=perf",	"ptrace=ptrace",
};

struct request {
	struct probing probing;
	struct table markers; /* Of struct need. */
	VECTOR(struct need) required;
};

/* Copies the NAME of "NAME=VALUE" and gives the VALUE. */
static const char *split_pair(const char *option, const char *pair, const char *value_name,
			      char name[CAPABILITY_MAX_NAME_BYTES + 1])
{
	size_t len = capability_name_len(pair);

	if (!len || pair[len] != '=' || !pair[len + 1])
		cli_fail("--%s takes NAME=%s, with a NAME of letters, digits and _.+-, not '%s'",
			 option, value_name, pair);
	memcpy(name, pair, len);
	name[len] = '\0';
	return pair + len + 1;
}

static void add_customs(struct probing *probing, struct texts pairs)
{
	if (pairs.count > PROBE_MAX_CUSTOM)
		cli_fail("--probe may be given at most %d times", PROBE_MAX_CUSTOM);
	probing->customs = xcalloc(pairs.count, sizeof(*probing->customs));
	for (size_t i = 0; i < pairs.count; i++) {
		struct custom_probe *custom = &probing->customs[i];

		custom->command = split_pair("probe", pairs.items[i], "COMMAND", custom->name);
		if (probing_custom(probing, custom->name))
			cli_fail("--probe is given twice for '%s'", custom->name);
		probing->custom_count++;
	}
}

static void add_patterns(struct probing *probing, struct texts pairs, bool pass)
{
	const char *option = pass ? "pass-regex" : "fail-regex";
	char name[CAPABILITY_MAX_NAME_BYTES + 1];
	struct error err;

	for (size_t i = 0; i < pairs.count; i++) {
		const char *expression = split_pair(option, pairs.items[i], "REGEX", name);
		struct custom_probe *custom = probing_custom(probing, name);

		if (!custom)
			cli_fail("--%s: no --probe is named '%s'", option, name);
		if (patterns_add(pass ? &custom->pass : &custom->fail, expression, &err) < 0)
			cli_fail("--%s: %s", option, err.message);
	}
}

static void parse_need(const char *option, const char *text, struct need *need)
{
	if (!need_parse(text, need))
		cli_fail("--%s: '%s' is not a need such as gpu or 'gpu>=2'", option, text);
}

static void add_markers(struct table *markers, struct texts pairs)
{
	char name[CAPABILITY_MAX_NAME_BYTES + 1];

	for (size_t i = 0; i < pairs.count; i++) {
		const char *need = split_pair("marker", pairs.items[i], "NEED", name);

		parse_need("marker", need, table_put(markers, name));
	}
}

/* A marker whose capability was not asked for is left alone. */
static void add_expression(struct buf *out, const struct request *request,
			   const struct capabilities *found)
{
	for (size_t i = 0; i < request->markers.count; i++) {
		const struct need *need = table_value(&request->markers, i);

		if (probing_wants(&request->probing, need->name) && !need_is_met(need, found, NULL))
			buf_printf(out, "%snot %s", out->len ? " and " : "",
				   table_key(&request->markers, i));
	}
}

static void add_table(struct buf *out, const struct capabilities *found)
{
	const struct palette *palette = term_palette(STDOUT_FILENO);
	struct grid *grid = grid_new("Capability|Present|>Count|Details");

	for (size_t i = 0; i < found->by_name.count; i++) {
		const struct capability_record *each = capabilities_at(found, i);

		grid_text(grid, each->name);
		grid_text(grid, each->present ? "yes" : "no");
		grid_colour(grid, each->present ? palette->green : palette->dim);
		/* Its size in bytes would only repeat the details. */
		if (each->present && each->count.known && !text_equals(each->name, "memory"))
			grid_printf(grid, "%" PRId64, each->count.value);
		else
			grid_text(grid, NULL);
		grid_text(grid, each->present ? each->value : each->reason);
	}
	grid_render(grid, out);
	grid_free(grid);
}

/* An expression in a workflow cannot name an output that has a dot or a plus. */
static int set_output(const char *name, const char *suffix, const char *value, struct error *err)
{
	char *output = xasprintf("%s%s", name, suffix);
	int rc;

	for (char *at = output; (at = strpbrk(at, ".+"));)
		*at = '_';
	rc = env_set_output(output, value, err);
	free(output);
	return rc;
}

static int set_outputs(const struct capabilities *found, const char *expression, struct error *err)
{
	for (size_t i = 0; i < found->by_name.count; i++) {
		const struct capability_record *each = capabilities_at(found, i);
		char count[sizeof("-9223372036854775808")];

		snprintf(count, sizeof(count), "%" PRId64,
			 each->count.known ? each->count.value : each->present);
		if (set_output(each->name, "", each->present ? "true" : "false", err) < 0 ||
		    set_output(each->name, "-count", count, err) < 0 ||
		    set_output(each->name, "-value", text_or(each->value, ""), err) < 0)
			return -1;
	}
	return env_set_output("markers", expression, err);
}

static void check_required(struct stage *stage, const struct request *request,
			   const struct capabilities *found)
{
	struct buf why = BUF_INIT;

	for (size_t i = 0; i < request->required.count; i++) {
		buf_clear(&why);
		if (!need_is_met(&request->required.items[i], found, &why))
			stage_gate(stage, "require", "this job %s", buf_text(&why));
	}
	buf_release(&why);
}

static void warn_of_unknown(struct stage *stage, const struct request *request,
			    const struct capabilities *found)
{
	struct texts operands = request->probing.names;
	struct buf warning = BUF_INIT;
	struct table names = { 0 };

	for (size_t i = 0; i < operands.count; i++)
		table_insert(&names, operands.items[i]);
	for (size_t i = 0; i < request->markers.count && !operands.count; i++)
		table_insert(&names,
			     ((const struct need *)table_value(&request->markers, i))->name);
	for (size_t i = 0; i < request->required.count; i++)
		table_insert(&names, request->required.items[i].name);
	for (size_t i = 0; i < names.count; i++, buf_clear(&warning))
		if (probe_is_unknown(found, table_key(&names, i), &warning))
			stage_warn(stage, "unknown-capability", NULL, "%s", warning.data);
	table_release(&names);
	buf_release(&warning);
}

static void answer(struct stage *stage, const struct request *request, bool only_markers)
{
	struct capabilities found = CAPABILITIES_INIT;
	struct buf expression = BUF_INIT, text = BUF_INIT;
	struct error err;

	probe_machine(&request->probing, &found);
	add_expression(&expression, request, &found);
	for (size_t i = 0; i < found.by_name.count; i++)
		stage_emit(stage, &capability_type, capabilities_at(&found, i));
	if (only_markers)
		buf_printf(&text, "%s\n", buf_text(&expression));
	else
		add_table(&text, &found);
	stage_print(stage, &text);
	warn_of_unknown(stage, request, &found);
	check_required(stage, request, &found);
	if (set_outputs(&found, buf_text(&expression), &err) < 0)
		stage_error(stage, "write-failed", NULL, "%s", err.message);
	buf_release(&expression);
	buf_release(&text);
	capabilities_release(&found);
}

static void choose_markers(struct request *request, struct texts pairs)
{
	const struct probing *probing = &request->probing;

	add_markers(&request->markers,
		    (struct texts){ default_markers, ARRAY_LEN(default_markers) });
	for (size_t i = 0; i < probing->custom_count; i++)
		parse_need("probe", probing->customs[i].name,
			   table_put(&request->markers, probing->customs[i].name));
	add_markers(&request->markers, pairs);
}

static void check_names(struct request *request, struct texts required)
{
	struct texts names = request->probing.names;

	for (size_t i = 0; i < names.count; i++)
		if (!*names.items[i] || names.items[i][capability_name_len(names.items[i])])
			cli_fail("'%s' is not the name of a capability", names.items[i]);
	for (size_t i = 0; i < required.count; i++) {
		struct need *need = VECTOR_PUSH(request->required);

		parse_need("require", required.items[i], need);
		if (!probing_wants(&request->probing, need->name))
			cli_fail("--require %s: '%s' is not among the operands", need->text,
				 need->name);
	}
}

static void request_release(struct request *request)
{
	for (size_t i = 0; i < request->probing.custom_count; i++) {
		patterns_release(&request->probing.customs[i].pass);
		patterns_release(&request->probing.customs[i].fail);
	}
	free(request->probing.customs);
	free(request->required.items);
	table_release(&request->markers);
}

int main(int argc, char **argv)
{
	struct request request = { .markers = TABLE_INIT(struct need) };
	struct texts probes = { 0 }, pass = { 0 }, fail = { 0 }, markers = { 0 }, required = { 0 };
	struct maybe_real timeout = known_real(PROBE_TIMEOUT_SECONDS);
	struct stage_options output = { 0 };
	bool only_markers = false;
	const struct cli_option options[] = {
		CLI_FLAG("markers", &only_markers,
			 "print only the pytest -m expression for what can run here"),
		CLI_LIST("marker", &markers, "NAME=NEED",
			 "tests with the marker NAME have this need"),
		CLI_LIST("require", &required, "NEED", "exit 1 unless the need, as gpu>=2, is met"),
		CLI_LIST("probe", &probes, "NAME=COMMAND",
			 "NAME is present if the command succeeds"),
		CLI_LIST("pass-regex", &pass, "NAME=REGEX",
			 "it is present only if its output matches"),
		CLI_LIST("fail-regex", &fail, "NAME=REGEX", "it is absent if its output matches"),
		CLI_REAL("timeout", &timeout, "SECONDS", 0, PROBE_TIMEOUT_SECONDS,
			 "give up on a probe after this long (10)"),
		STAGE_SOURCE_OPTIONS(&output),
		CLI_END,
	};
	const struct cli cli = {
		.name = "probe-runner",
		.usage = "[options] [CAPABILITY...]",
		.summary = "Report what this machine can run: CPUs, memory, GPUs, MPI and more.",
		.notes = "Capabilities: cpus, memory, gpu, nvidia, amd, mpi, ucx, perf, ptrace, "
			 "python,\n"
			 "python3.N, and the name of each --probe.\n",
		.options = options,
	};
	struct stage *stage;

	request.probing.names = cli_parse(&cli, argc, argv);
	request.probing.timeout_ms = (int64_t)(timeout.value * 1000);
	add_customs(&request.probing, probes);
	add_patterns(&request.probing, pass, true);
	add_patterns(&request.probing, fail, false);
	choose_markers(&request, markers);
	check_names(&request, required);
	if (only_markers)
		output.format = FORMAT_TEXT;
	stage = stage_new(&output);
	answer(stage, &request, only_markers);
	request_release(&request);
	return stage_finish(stage);
}
