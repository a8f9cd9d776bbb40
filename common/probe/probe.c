#include "probe/probe.h"

#include <dirent.h>

#include "base/env.h"
#include "cli/suggestion.h"
#include "probe/probe_output.h"
#include "process/cancel.h"
#include "process/capture.h"

#define MAX_WORDS 3
#define PYTHON_PREFIX "python3."
#define NO_SUCH_PROBE "there is no probe of that name"

/* One way to find a capability. Of several with one name, the first that finds it counts. */
struct probe {
	const char *name;
	void (*ask_kernel)(struct finding *finding);
	const char *argv[MAX_WORDS + 1];
	void (*answer)(const char *output, struct finding *finding);
	struct custom_probe *custom;
};

static const struct probe built_in[] = {
	{ "cpus", .ask_kernel = machine_cpus },
	{ "memory", .ask_kernel = machine_memory },
	{ "nvidia",
	  .argv = { "nvidia-smi", "--query-gpu=name,compute_cap", "--format=csv,noheader" },
	  .answer = probe_output_nvidia },
	/* Older drivers cannot be asked for compute_cap. */
	{ "nvidia", .argv = { "nvidia-smi", "-L" }, .answer = probe_output_nvidia },
	{ "amd", .argv = { "rocminfo" }, .answer = probe_output_amd },
	{ "amd", .argv = { "/opt/rocm/bin/rocminfo" }, .answer = probe_output_amd },
	{ "mpi", .argv = { "mpirun", "--version" }, .answer = probe_output_mpi },
	{ "mpi", .argv = { "mpiexec", "--version" }, .answer = probe_output_mpi },
	{ "ucx", .argv = { "ucx_info", "-v" }, .answer = probe_output_version },
	{ "perf", .ask_kernel = machine_perf },
	{ "ptrace", .ask_kernel = machine_ptrace },
	{ "python", .argv = { "python3", "--version" }, .answer = probe_output_version },
	{ "python", .argv = { "python", "--version" }, .answer = probe_output_version },
};

/* "gpu" is the sum of these. */
static const char *const gpu_makers[] = { "nvidia", "amd" };

struct prober {
	const struct probing *rules;
	VECTOR(struct probe) probes;
	struct table pythons;
	struct capabilities found;
};

bool probing_wants(const struct probing *probing, const char *name)
{
	return !probing->names.count || texts_contain(probing->names, name);
}

static bool is_needed(const struct probing *probing, const char *name)
{
	return probing_wants(probing, name) ||
	       (probing_wants(probing, "gpu") &&
		texts_contain((struct texts){ gpu_makers, ARRAY_LEN(gpu_makers) }, name));
}

struct custom_probe *probing_custom(const struct probing *probing, const char *name)
{
	for (size_t i = 0; i < probing->custom_count; i++)
		if (text_equals(probing->customs[i].name, name))
			return &probing->customs[i];
	return NULL;
}

static void choose(struct prober *prober, struct probe probe)
{
	if (is_needed(prober->rules, probe.name) &&
	    (probe.custom || !probing_custom(prober->rules, probe.name)))
		*VECTOR_PUSH(prober->probes) = probe;
}

static bool is_python_version(const char *name)
{
	const char *minor = text_after(name, PYTHON_PREFIX);
	int64_t number;

	return minor && number_take(&minor, &number) && !*minor;
}

static void note_if_python(struct table *pythons, const char *name)
{
	if (is_python_version(name))
		table_insert(pythons, name);
}

static void list_pythons(struct prober *prober)
{
	char *path = xstrdup(env_text("PATH"));

	for (size_t i = 0; i < prober->rules->names.count; i++)
		note_if_python(&prober->pythons, prober->rules->names.items[i]);
	for (char *rest = path; rest && !prober->rules->names.count;) {
		DIR *dir = opendir(strsep(&rest, ":"));
		const struct dirent *entry;

		while (dir && (entry = readdir(dir)))
			note_if_python(&prober->pythons, entry->d_name);
		if (dir)
			closedir(dir);
	}
	free(path);
}

static void choose_probes(struct prober *prober)
{
	size_t *order;

	for (size_t i = 0; i < ARRAY_LEN(built_in); i++)
		choose(prober, built_in[i]);
	list_pythons(prober);
	order = table_sorted(&prober->pythons);
	for (size_t i = 0; i < prober->pythons.count; i++) {
		const char *name = table_key(&prober->pythons, order[i]);

		choose(prober, (struct probe){ name, .argv = { name, "--version" },
					       .answer = probe_output_version });
	}
	free(order);
	for (size_t i = 0; i < prober->rules->custom_count; i++) {
		struct custom_probe *custom = &prober->rules->customs[i];

		choose(prober,
		       (struct probe){ custom->name, .argv = CHILD_SHELL(custom->command),
				       .answer = probe_output_first_line, .custom = custom });
	}
}

static const char *match(struct patterns *patterns, const struct buf *output)
{
	patterns_feed(patterns, output->data, output->len);
	return patterns_finish(patterns);
}

/* Adds what is wrong with how a probe's command ended, if anything is. */
static void add_fault(struct buf *out, const struct probe *probe, const struct capture *capture,
		      int64_t timeout_ms)
{
	struct custom_probe *custom = probe->custom;
	const char *program = custom ? "the command" : probe->argv[0];
	bool by_pattern = custom && custom->pass.list.count && !child_fatal_signal(&capture->end) &&
			  capture->end.status != CHILD_NOT_FOUND;

	if (capture->timed_out) {
		buf_printf(out, "%s timed out after ", program);
		number_add_duration(out, (double)timeout_ms / 1000);
	} else if (custom && match(&custom->fail, &capture->output)) {
		buf_printf(out, "the output matches '%s'", custom->fail.matched);
	} else if (by_pattern && !match(&custom->pass, &capture->output)) {
		buf_puts(out, "the output does not match ");
		patterns_add_quoted(out, &custom->pass);
	} else if (!by_pattern && capture->end.status) {
		buf_printf(out, "%s ", program);
		child_add_end(out, &capture->end);
		buf_puts(out, *text_skip_space(buf_text(&capture->output)) ? ": " : NULL);
		probe_output_add_first_line(out, buf_text(&capture->output));
	}
}

static void put(struct capabilities *found, const char *name, struct finding *finding)
{
	const char *text = buf_text_or_null(&finding->text);

	capabilities_put(found, &(struct capability_record){
					.name = name,
					.present = finding->present,
					.count = finding->count,
					.value = finding->present ? text : NULL,
					.reason = finding->present ? NULL : text,
				});
	buf_release(&finding->text);
}

static void conclude(struct prober *prober, const struct probe *probe,
		     const struct capture *capture)
{
	const struct capability_record *earlier = capabilities_find(&prober->found, probe->name);
	struct finding finding = { 0 };

	if (earlier && (earlier->present || capture->end.start_error))
		return;
	if (probe->ask_kernel) {
		probe->ask_kernel(&finding);
	} else {
		add_fault(&finding.text, probe, capture, prober->rules->timeout_ms);
		if (!finding.text.len)
			probe->answer(buf_text(&capture->output), &finding);
	}
	put(&prober->found, probe->name, &finding);
}

static void run_probes(struct prober *prober)
{
	struct capture *captures = xcalloc(prober->probes.count, sizeof(*captures));
	const struct probe *probes = prober->probes.items;
	const struct capture unused = { 0 };
	sigset_t signals_before;
	size_t count = 0;

	for (size_t i = 0; i < prober->probes.count; i++)
		if (!probes[i].ask_kernel)
			captures[count++].argv = probes[i].argv;
	/* A cancellation takes effect once the probes' processes are gone. */
	signals_before = cancel_hold();
	captures_run(captures, count, prober->rules->timeout_ms, cancel_is_pending);
	sigprocmask(SIG_SETMASK, &signals_before, NULL);
	for (size_t i = 0, next = 0; i < prober->probes.count; i++)
		conclude(prober, &probes[i], probes[i].ask_kernel ? &unused : &captures[next++]);
	for (size_t i = 0; i < count; i++)
		buf_release(&captures[i].output);
	free(captures);
}

static void sum_gpus(const struct capabilities *found, struct finding *sum)
{
	sum->count = known_int(0);
	for (size_t i = 0; i < ARRAY_LEN(gpu_makers); i++)
		sum->present |= capabilities_find(found, gpu_makers[i])->present;
	for (size_t i = 0; i < ARRAY_LEN(gpu_makers); i++) {
		const struct capability_record *maker = capabilities_find(found, gpu_makers[i]);
		const char *text = sum->present ? maker->value : maker->reason;

		if (maker->present)
			sum->count.value += maker->count.known ? maker->count.value : 1;
		if (text && sum->text.len)
			buf_puts(&sum->text, sum->present ? "," : "; ");
		buf_puts(&sum->text, text);
	}
}

static void hand_over(const struct prober *prober, struct capabilities *found)
{
	const struct probing *rules = prober->rules;
	bool gpu_is_due = probing_wants(rules, "gpu") && !probing_custom(rules, "gpu");

	for (size_t i = 0; i < prober->found.by_name.count; i++) {
		const struct capability_record *record = capabilities_at(&prober->found, i);

		if (gpu_is_due && text_equals(record->name, gpu_makers[0])) {
			struct finding sum = { 0 };

			sum_gpus(&prober->found, &sum);
			put(found, "gpu", &sum);
		}
		if (probing_wants(rules, record->name))
			capabilities_put(found, record);
	}
	for (size_t i = 0; i < rules->names.count; i++)
		if (!capabilities_find(found, rules->names.items[i]))
			capabilities_put(found, &(struct capability_record){
							.name = rules->names.items[i],
							.reason = NO_SUCH_PROBE,
						});
}

void probe_machine(const struct probing *probing, struct capabilities *found)
{
	struct prober prober = { .rules = probing, .found = CAPABILITIES_INIT };

	choose_probes(&prober);
	run_probes(&prober);
	hand_over(&prober, found);
	capabilities_release(&prober.found);
	table_release(&prober.pythons);
	free(prober.probes.items);
}

/* A record of every python3.N that exists says that the others do not. */
static bool is_known(const struct capabilities *found, const char *name)
{
	const struct capability_record *record = capabilities_find(found, name);

	return record ? !text_equals(record->reason, NO_SUCH_PROBE) : is_python_version(name);
}

/* Names this short are all near each other, so the first letter must be right. */
static void consider(struct suggestion *best, const char *name)
{
	if (*name == *best->typed)
		suggestion_consider(best, name);
}

static const char *nearest_name(const struct capabilities *found, const char *name)
{
	char lower[CAPABILITY_MAX_NAME_BYTES + 1] = "";
	struct suggestion best;

	for (size_t i = 0; name[i] && i < CAPABILITY_MAX_NAME_BYTES; i++)
		lower[i] = (char)(ascii_is_alpha(name[i]) ? name[i] | 0x20 : name[i]);
	if (text_equals(lower, "cuda") || text_equals(lower, "rocm"))
		return *lower == 'c' ? "nvidia" : "amd";
	best = suggestion_for(lower, strlen(lower));
	consider(&best, "gpu");
	for (size_t i = 0; i < ARRAY_LEN(built_in); i++)
		consider(&best, built_in[i].name);
	for (size_t i = 0; i < found->by_name.count; i++)
		if (is_known(found, table_key(&found->by_name, i)))
			consider(&best, table_key(&found->by_name, i));
	return text_equals(best.name, name) ? NULL : best.name;
}

bool probe_is_unknown(const struct capabilities *found, const char *name, struct buf *warning)
{
	const char *nearest;

	if (is_known(found, name))
		return false;
	nearest = nearest_name(found, name);
	buf_printf(warning, "nothing probes for '%s', so it counts as absent", name);
	if (nearest)
		buf_printf(warning, "; did you mean '%s'?", nearest);
	return true;
}
