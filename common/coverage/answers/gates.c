#include "coverage/answers/gates.h"

#include <inttypes.h>
#include <math.h>

#include "base/glob.h"

/* The rounding of doubles must not make a drop of no drop. */
#define DROP_TOLERANCE 1e-9

static const char *const options[COV_GATE_KINDS] = { "fail-under", "fail-under-diff", "fail-drop" };

/* Does the gate speak of the part with that name, or of the whole if name is NULL? */
static bool speaks_of(const char *gate, const char *name, bool is_config)
{
	const char *equals = strrchr(gate, '='), *config = text_after(gate, COV_CONFIG_SCOPE);
	char *glob;
	bool speaks;

	if (!equals || !name || is_config != (config != NULL))
		return !equals && !name;
	gate = config ? config : gate;
	glob = xstrndup(gate, (size_t)(equals - gate));
	speaks = glob_match(glob, name);
	free(glob);
	return speaks;
}

static struct maybe_real figure_of(const char *gate)
{
	const char *equals = strrchr(gate, '=');
	struct maybe_real figure = { 0 };

	figure.known = number_parse_real(equals ? equals + 1 : gate, &figure.value) &&
		       figure.value >= 0 && figure.value <= 100;
	return figure;
}

static bool speaks_of_component(const char *gate, struct texts components)
{
	bool speaks = false;

	for (size_t i = 0; i < components.count && !speaks; i++) {
		char *name = xstrndup(components.items[i], strcspn(components.items[i], "="));

		speaks = speaks_of(gate, name, false);
		free(name);
	}
	return speaks;
}

int cov_gates_check(const struct cov_gates *gates, struct texts components, struct error *err)
{
	for (size_t kind = 0; kind < COV_GATE_KINDS; kind++) {
		for (size_t i = 0; i < gates->asked[kind].count; i++) {
			const char *gate = gates->asked[kind].items[i];

			if (!figure_of(gate).known)
				return error_set(err,
						 "--%s takes a number from 0 to 100, or "
						 "NAME=NUMBER, not '%s'",
						 options[kind], gate);
			if (strchr(gate, '=') && !text_starts_with(gate, COV_CONFIG_SCOPE) &&
			    !speaks_of_component(gate, components))
				return error_set(err,
						 "--%s %s names no --component; for a "
						 "configuration, write " COV_CONFIG_SCOPE "%s",
						 options[kind], gate, gate);
		}
	}
	return 0;
}

bool cov_gates_any(const struct cov_gates *gates)
{
	return gates->asked[COV_GATE_TOTAL].count || gates->asked[COV_GATE_DROP].count ||
	       cov_gates_need_diff(gates);
}

bool cov_gates_need_diff(const struct cov_gates *gates)
{
	return gates->asked[COV_GATE_DIFF].count || gates->on_unmeasured;
}

bool cov_gates_need_configs(const struct cov_gates *gates)
{
	for (size_t kind = 0; kind < COV_GATE_KINDS; kind++)
		for (size_t i = 0; i < gates->asked[kind].count; i++)
			if (text_starts_with(gates->asked[kind].items[i], COV_CONFIG_SCOPE))
				return true;
	return false;
}

static void explain_absence(const struct cov_result *result, bool found_files, struct stage *stage)
{
	if (result->unselected)
		stage_error(stage, "no-coverage", NULL,
			    "--include and --exclude leave none of the %zu measured file%s",
			    result->unselected, text_plural((long long)result->unselected));
	else if (found_files)
		stage_error(stage, "no-coverage", NULL, "no coverage file gave any lines");
	else
		stage_error(
			stage, "no-coverage", NULL,
			"no coverage data was found; note that an artifact holds .coverage files "
			"only if it is uploaded with include-hidden-files: true");
}

static void explain_traces(const struct cov_result *result, bool needed, struct stage *stage)
{
	struct problem_record problem = { .kind = "no-percentage",
					  .level = needed ? LEVEL_ERROR : LEVEL_WARNING };
	const struct cov_entry *first = result->entries;

	while (first->file->depth != COV_TRACED)
		first++;
	stage_problemf(stage, &problem,
		       "there is no percentage, as coverage.py's data files tell only which lines "
		       "ran in %" PRId64 " file%s, such as %s; give --python INTERPRETER where the "
		       "sources are, or read the output of 'coverage json'",
		       result->totals.traced_files, text_plural(result->totals.traced_files),
		       first->path);
}

static struct maybe_real asked_of(struct texts gates, const char *name, bool is_config)
{
	for (size_t i = gates.count; i--;)
		if (speaks_of(gates.items[i], name, is_config))
			return figure_of(gates.items[i]);
	return (struct maybe_real){ 0 };
}

static void hold_to(struct stage *stage, const char *name, const char *what, const char *of,
		    struct maybe_real least, struct maybe_real percent)
{
	/* Rounded down, so that the message never says that 80% is under 80%. */
	if (least.known && percent.known && percent.value < least.value)
		stage_gate(stage, name, "%.2f%% of %s%s are covered, and --%s asks for %g%%",
			   MIN(percent.value, floor(least.value * 100 - 0.5) / 100), what, of, name,
			   least.value);
}

/* The whole is the part with no name. */
static void judge_part(const struct cov_gates *gates, const struct coverage_part_row *part,
		       bool is_config, bool compared, struct stage *stage)
{
	char *of = part->name ? xasprintf(" of the %s %s",
					  is_config ? "configuration" : "component", part->name)
			      : xstrdup("");
	struct problem_record empty = { .kind = "empty-part", .level = LEVEL_WARNING };
	struct maybe_real asked[COV_GATE_KINDS];

	for (size_t kind = 0; kind < COV_GATE_KINDS; kind++) {
		asked[kind] = asked_of(gates->asked[kind], part->name, is_config);
		empty.level = asked[kind].known ? LEVEL_ERROR : empty.level;
	}
	if (part->name && !part->percent.known &&
	    (empty.level == LEVEL_ERROR || (!is_config && part->lines.known)))
		stage_problemf(stage, &empty, "no executable line%s is known", of);
	else if (is_config && compared && asked[COV_GATE_DROP].known && !part->base_percent.known)
		stage_warn(stage, "bad-base", NULL,
			   "--base has no figure%s, so --fail-drop is not judged for it; export "
			   "the base with --by-config",
			   of);
	hold_to(stage, options[COV_GATE_TOTAL], "the lines", of, asked[COV_GATE_TOTAL],
		part->percent);
	hold_to(stage, options[COV_GATE_DIFF], "the changed lines", of, asked[COV_GATE_DIFF],
		part->diff_percent);
	if (asked[COV_GATE_DROP].known && part->change.known &&
	    -part->change.value > asked[COV_GATE_DROP].value + DROP_TOLERANCE)
		stage_gate(
			stage, options[COV_GATE_DROP],
			"coverage%s fell by %.2f points, from %.2f%%, and --fail-drop allows %g",
			of,
			MAX(-part->change.value, floor(asked[COV_GATE_DROP].value * 100 + 1) / 100),
			part->base_percent.value, asked[COV_GATE_DROP].value);
	free(of);
}

/* A job that left no coverage must not pass its gate. */
static void require_configs(struct texts gates, struct coverage_part_rows configs,
			    struct stage *stage)
{
	for (size_t i = 0; i < gates.count; i++) {
		bool met = !text_starts_with(gates.items[i], COV_CONFIG_SCOPE);

		for (size_t n = 0; n < configs.count && !met; n++)
			met = speaks_of(gates.items[i], configs.items[n].name, true);
		if (!met)
			stage_error(stage, "empty-part", NULL,
				    "the gate %s names no configuration that has coverage; "
				    "--by-config lists them",
				    gates.items[i]);
	}
}

void cov_judge(const struct cov_gates *gates, const struct cov_gathered *gathered,
	       const struct coverage_summary_record *summary, struct stage *stage)
{
	const struct cov_result *result = &gathered->result;
	const struct coverage_part_row whole = { .percent = summary->percent,
						 .base_percent = summary->base_percent,
						 .change = summary->change,
						 .diff_percent = summary->diff_percent };
	bool compared = summary->base_percent.known;

	if (!result->count) {
		if (result->unselected || !gates->allow_empty || cov_gates_any(gates))
			explain_absence(result, gathered->shard_count, stage);
		return;
	}
	if (result->totals.traced_files)
		explain_traces(
			result,
			gates->asked[COV_GATE_TOTAL].count || gates->asked[COV_GATE_DROP].count ||
				(gates->asked[COV_GATE_DIFF].count && !summary->diff_lines.known),
			stage);
	else if (!result->totals.lines && cov_gates_any(gates))
		stage_error(
			stage, "no-coverage", NULL,
			"no measured file has an executable line, so there is nothing to judge");
	judge_part(gates, &whole, false, compared, stage);
	if (gates->on_unmeasured && summary->unmeasured.count)
		stage_gate(stage, "fail-on-unmeasured",
			   "nothing measured %zu changed source file%s, such as %s; have a test "
			   "load each, or --exclude it",
			   summary->unmeasured.count,
			   text_plural((long long)summary->unmeasured.count),
			   summary->unmeasured.items[0]);
	for (size_t i = 0; i < summary->components.count; i++)
		judge_part(gates, &summary->components.items[i], false, compared, stage);
	for (size_t i = 0; i < summary->configs.count; i++)
		judge_part(gates, &summary->configs.items[i], true, compared, stage);
	for (size_t kind = 0; kind < COV_GATE_KINDS; kind++)
		require_configs(gates->asked[kind], summary->configs, stage);
}
