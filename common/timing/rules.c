#include "timing/rules.h"

#include "base/glob.h"
#include "testid/identity.h"

#define DEFAULT_RATIO 1.2
#define DEFAULT_INCREASE 15
#define DEFAULT_TOTAL_INCREASE 300
#define DEFAULT_MARKER "integration_test"
#define DEFAULT_MARKER_INCREASE 30

#define TEXTS_OF(array) ((struct texts){ array, ARRAY_LEN(array) })

static const char *const default_exempt_configs[] = { "*cpu*" };
static const char *const default_exempt_totals[] = { "*decoupled*" };
static const char *const default_exempt_new[] = { "scheduled_only" };
static const char *const default_exempt_tests[] = {
	"tests.unit.moe_test",
	"tests.unit.attention_test",
	"tests.integration.pipeline_parallelism_test",
};

void slow_rules_init(struct slow_rules *rules)
{
	*rules = (struct slow_rules){
		.ratio = known_real(DEFAULT_RATIO),
		.increase = known_real(DEFAULT_INCREASE),
		.total_ratio = known_real(DEFAULT_RATIO),
		.total_increase = known_real(DEFAULT_TOTAL_INCREASE),
	};
	*VECTOR_PUSH(rules->markers) =
		(struct marker_rule){ xstrdup(DEFAULT_MARKER), DEFAULT_MARKER_INCREASE };
}

void slow_rules_release(struct slow_rules *rules)
{
	for (size_t i = 0; i < rules->markers.count; i++)
		free(rules->markers.items[i].marker);
	free(rules->markers.items);
}

int slow_rules_add_marker(struct slow_rules *rules, const char *text, struct error *err)
{
	const char *equals = strrchr(text, '=');
	double increase;

	if (!equals || equals == text || !number_parse_real(equals + 1, &increase) || increase < 0)
		return error_set(err, "'%s' is not MARKER=SECONDS", text);
	*VECTOR_PUSH(rules->markers) =
		(struct marker_rule){ xstrndup(text, (size_t)(equals - text)), increase };
	return 0;
}

static bool is_marked(const struct case_record *execution, const char *marker)
{
	return texts_contain(execution->markers, marker) ||
	       texts_contain(execution->labels, marker);
}

static double allowed_increase(const struct slow_rules *rules, const struct case_record *execution)
{
	for (size_t i = rules->markers.count; i-- > 0;)
		if (is_marked(execution, rules->markers.items[i].marker))
			return rules->markers.items[i].increase;
	return rules->increase.value;
}

/* In whole microseconds, so that 25.1 is not found to be more than 15 above 10.1. */
static bool grew_by_more(double now, double before, double increase)
{
	return number_to_micros(now) - number_to_micros(before) > number_to_micros(increase);
}

bool slow_test_regressed(const struct slow_rules *rules, const struct case_record *execution,
			 double before)
{
	double now = execution->seconds.value;

	return before > 0 && now / before >= rules->ratio.value &&
	       grew_by_more(now, before, allowed_increase(rules, execution));
}

bool slow_total_regressed(const struct slow_rules *rules, double now, double before)
{
	return before > 0 && now / before > rules->total_ratio.value &&
	       grew_by_more(now, before, rules->total_increase.value);
}

static bool matches_flavor(struct texts patterns, const struct flavor *flavor)
{
	for (size_t i = 0; i < patterns.count; i++)
		if (glob_match_nocase(patterns.items[i], flavor->name) ||
		    text_equals(patterns.items[i], flavor->config))
			return true;
	return false;
}

static struct texts defaults(const struct slow_rules *rules, struct texts list)
{
	return rules->no_default_exemptions ? (struct texts){ 0 } : list;
}

bool slow_exempts_config(const struct slow_rules *rules, const struct flavor *flavor)
{
	return matches_flavor(rules->exempt_configs, flavor) ||
	       matches_flavor(defaults(rules, TEXTS_OF(default_exempt_configs)), flavor);
}

bool slow_exempts_total(const struct slow_rules *rules, const struct flavor *flavor)
{
	return slow_exempts_config(rules, flavor) || matches_flavor(rules->exempt_totals, flavor) ||
	       matches_flavor(defaults(rules, TEXTS_OF(default_exempt_totals)), flavor);
}

/* Is name the test itself, or a module or class that holds it? */
static bool holds_test(const char *name, const char *id)
{
	const char *rest = text_after(id, name);

	return rest && (!*rest || strchr(".:[", *rest));
}

/* Adds a node id, or the start of one, as pytest reports it if all of it is a module or class. */
static void add_dotted(struct buf *out, const char *node_id)
{
	char *parent = xasprintf("%s::", node_id);

	if (identity_add_from_node_id(out, parent))
		buf_truncate(out, out->len - strlen("::"));
	free(parent);
}

static bool matches_test(const char *pattern, const char *id)
{
	struct buf mapped = BUF_INIT, dotted = BUF_INIT;
	bool match = glob_match_id(pattern, id) || holds_test(pattern, id);

	if (identity_add_from_node_id(&mapped, pattern))
		match |= glob_match_id(mapped.data, id) || holds_test(mapped.data, id);
	add_dotted(&dotted, pattern);
	match |= dotted.len && holds_test(dotted.data, id);
	buf_release(&mapped);
	buf_release(&dotted);
	return match;
}

static bool any_matches_test(struct texts patterns, const char *id)
{
	for (size_t i = 0; i < patterns.count; i++)
		if (matches_test(patterns.items[i], id))
			return true;
	return false;
}

bool slow_exempts_test(const struct slow_rules *rules, const struct case_record *execution,
		       const char *id)
{
	return any_matches_test(rules->exempt_tests, id) ||
	       (execution->node_id && any_matches_test(rules->exempt_tests, execution->node_id)) ||
	       any_matches_test(defaults(rules, TEXTS_OF(default_exempt_tests)), id);
}

static bool has_any_marker(const struct case_record *execution, struct texts markers)
{
	for (size_t i = 0; i < markers.count; i++)
		if (is_marked(execution, markers.items[i]))
			return true;
	return false;
}

bool slow_exempts_new(const struct slow_rules *rules, const struct case_record *execution)
{
	return has_any_marker(execution, rules->exempt_new) ||
	       has_any_marker(execution, defaults(rules, TEXTS_OF(default_exempt_new)));
}
