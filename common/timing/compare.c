#include "timing/compare.h"

#include <math.h>

#include "testid/identity.h"
#include "timing/ranking.h"

/* New tests, and grown tests, named for a flavor that got slower. */
#define CAUSES_SHOWN 10
#define RATIO_PRECISION 1e4

struct total {
	int64_t now_micros, before_micros;
	struct ranking added, increased;
};

struct slow_record slow_record_of(const struct case_record *execution, struct buf *id)
{
	buf_clear(id);
	identity_add(id, execution);
	return (struct slow_record){
		.kind = SLOW_SLOWEST,
		.id = buf_text(id),
		.config = execution->config,
		.file = execution->file,
		.line = execution->line,
		.seconds = execution->seconds,
	};
}

static void set_baseline(struct slow_record *finding, enum slow_kind kind, double before)
{
	double ratio = round(finding->seconds.value / before * RATIO_PRECISION) / RATIO_PRECISION;

	finding->kind = kind;
	finding->baseline = known_real(before);
	finding->ratio = (struct maybe_real){ isfinite(ratio), ratio };
}

/* A test that ran several times is one finding, with its longest time. */
static void keep_finding(struct comparison *comparison, const struct slow_record *finding)
{
	char *key = xasprintf("%s\n%s", text_or(finding->config, ""), finding->id);
	size_t entry = table_add(&comparison->found, key, strlen(key), NULL);
	struct slow_record *kept = entry == comparison->findings.count
					   ? VECTOR_PUSH(comparison->findings)
					   : &comparison->findings.items[entry];

	if (finding->seconds.value > kept->seconds.value)
		*kept = *(struct slow_record *)record_copy(&slow_type, finding,
							   &comparison->memory);
	free(key);
}

void comparison_add_pass(struct comparison *comparison, const struct flavor *flavor,
			 const struct case_record *execution, struct baseline_entry *entry)
{
	const struct slow_rules *rules = comparison->rules;
	struct slow_record finding;
	struct buf id = BUF_INIT;

	if (flavor != comparison->latest) {
		comparison->latest = flavor;
		comparison->latest_exempt = slow_exempts_config(rules, flavor);
	}
	if (comparison->latest_exempt)
		return;
	if (!entry->recorded) {
		entry->occasional |= slow_exempts_new(rules, execution);
		return;
	}
	comparison->compared++;
	if (!slow_test_regressed(rules, execution, entry->before))
		return;
	finding = slow_record_of(execution, &id);
	set_baseline(&finding, SLOW_SLOWER_TEST, entry->before);
	finding.exempt = slow_exempts_test(rules, execution, finding.id);
	keep_finding(comparison, &finding);
	buf_release(&id);
}

static void add_to_total(struct total *total, const char *key, const struct baseline_entry *entry)
{
	int64_t now = number_to_micros(entry->now), before = number_to_micros(entry->before);
	struct ranking *causes = entry->recorded ? &total->increased : &total->added;
	struct slow_record cause = {
		.id = baseline_key_test(key),
		.seconds = known_real(number_from_micros(now - before)),
		.baseline = { entry->recorded, entry->before },
	};

	total->now_micros = number_sum(total->now_micros, now);
	total->before_micros = number_sum(total->before_micros, before);
	causes->limit = CAUSES_SHOWN;
	if (now > before)
		ranking_offer(causes, &cause);
}

static struct slow_cause_rows list_causes(struct ranking *ranking, struct arena *memory)
{
	size_t count;
	const struct slow_record *ranked = ranking_sorted(ranking, &count);
	struct slow_cause_row *rows = arena_alloc(memory, count * sizeof(*rows));

	for (size_t i = 0; i < count; i++)
		rows[i] = (struct slow_cause_row){ arena_strdup(memory, ranked[i].id),
						   ranked[i].seconds, ranked[i].baseline };
	return (struct slow_cause_rows){ rows, count };
}

static void judge_total(struct comparison *comparison, const struct flavor *flavor,
			struct total *total)
{
	double now = number_from_micros(total->now_micros);
	double before = number_from_micros(total->before_micros);
	struct slow_record finding = { .config = flavor->config, .seconds = known_real(now) };

	/* Reports with no configuration may be any mix of suites. */
	if (!flavor->config || slow_exempts_total(comparison->rules, flavor) ||
	    !slow_total_regressed(comparison->rules, now, before))
		return;
	set_baseline(&finding, SLOW_SLOWER_CONFIG, before);
	finding.added = list_causes(&total->added, &comparison->memory);
	finding.increased = list_causes(&total->increased, &comparison->memory);
	*VECTOR_PUSH(comparison->findings) = finding;
}

static int compare_findings(const void *left, const void *right)
{
	const struct slow_record *a = left, *b = right;
	int order = COMPARE(a->kind, b->kind);

	if (!order)
		order = COMPARE(b->seconds.value - b->baseline.value,
				a->seconds.value - a->baseline.value);
	if (!order)
		order = text_compare(a->id, b->id);
	return order ? order : text_compare(a->config, b->config);
}

void comparison_finish(struct comparison *comparison, const struct baseline *baseline,
		       const struct flavors *flavors)
{
	const struct flavor **list = flavors_sorted(flavors);
	struct total *totals = xcalloc(flavors->by_name.count, sizeof(*totals));

	for (size_t i = 0; i < baseline->entries.count; i++) {
		const struct baseline_entry *entry = table_value(&baseline->entries, i);
		const char *key = table_key(&baseline->entries, i);
		const struct flavor *flavor = baseline_key_flavor(key, flavors);

		if (flavor && entry->passed && !entry->occasional)
			add_to_total(&totals[flavor->index], key, entry);
	}
	for (const struct flavor **flavor = list; *flavor; flavor++) {
		struct total *total = &totals[(*flavor)->index];

		if (flavor_is_complete(flavors, *flavor))
			judge_total(comparison, *flavor, total);
		ranking_release(&total->added);
		ranking_release(&total->increased);
	}
	VECTOR_SORT(comparison->findings, compare_findings);
	free(totals);
	free(list);
}

void comparison_release(struct comparison *comparison)
{
	free(comparison->findings.items);
	table_release(&comparison->found);
	arena_release(&comparison->memory);
}
