#include "history/excuses.h"

#include "verdict/signature.h"

#define QUOTE_COLUMNS 100

/* The best that has been seen of a test's flakes, from the weakest up. */
enum flake_evidence { FLAKE_NONE, FLAKE_IN_OUTAGE, FLAKE_ELSEWHERE, FLAKE_LONG_AGO, FLAKE_RECENT };

/* One way in which a test fails now. */
struct failure {
	struct symptom symptom;
	uint64_t signature;
	bool has_flaked, is_on_base;
};

/* That a test, which is red in one configuration, may have an excuse there. */
struct claim {
	uint32_t number;
	const char *name, *config;
	VECTOR(struct failure) failures;
	bool failed_twice; /* In two attempts, with no pass. */

	int64_t runs_taken; /* Those that ran it and had the configuration. */
	enum flake_evidence flake;
	struct base_failure base;
	struct symptom latest_flake, latest_on_base;
};

/* The claims of one test are neighbours. */
struct claim_range {
	struct claim *first, *end;
};

struct excuses {
	struct run_list *run_list;
	struct base_branch *base_branch;
	VECTOR(struct claim) claims;
	struct table first_claims; /* From a test's number to a place in claims. */
	int64_t oldest_flake;
	struct buf refusal;
};

static struct claim_range claims_of(const struct excuses *excuses, uint32_t number)
{
	const size_t *first = table_get_bytes(&excuses->first_claims, &number, sizeof(number));
	struct claim_range range = { 0 };

	if (!first)
		return range;
	range.first = excuses->claims.items + *first;
	range.end = range.first;
	while (range.end < excuses->claims.items + excuses->claims.count &&
	       range.end->number == number)
		range.end++;
	return range;
}

/* What an earlier attempt failed with has been superseded by the latest failure. */
static void note_failures(struct claim *claim, const struct run *judged)
{
	size_t first = run_rounds_find(&judged->rounds, claim->config), attempts = 0;
	bool passed = false;

	for (size_t i = run_rounds_skip(&judged->rounds, first, claim->config); i-- > first;) {
		const struct run_round *round = judged->rounds.items[i];
		struct symptom_range range = run_round_symptoms(round, claim->number);

		passed |= test_set_has(&round->passed, claim->number);
		if (range.first == range.end || ++attempts > 1)
			continue;
		for (const struct symptom *at = range.first; at < range.end; at++)
			*VECTOR_PUSH(claim->failures) = (struct failure){
				.symptom = *at,
				.signature = signature_hash(at->line, at->frame, claim->name),
			};
	}
	claim->failed_twice |= attempts > 1 && !passed;
}

static void add_claims(struct excuses *excuses, const struct tally *tally, size_t test,
		       const struct judgement *judgement)
{
	uint32_t number = test_numbers_number(&excuses->run_list->numbers, test);
	size_t *first = table_put_bytes(&excuses->first_claims, &number, sizeof(number));

	*first = excuses->claims.count;
	for (size_t i = 0; i < judgement->faults.count; i++) {
		const char *config = judgement->faults.items[i].config;

		if (!judgement->faults.items[i].red)
			continue;
		*VECTOR_PUSH(excuses->claims) = (struct claim){
			.number = number,
			.name = test_index_name(tally->index, test).name,
			.config = config,
		};
		base_branch_ask(excuses->base_branch, number, config,
				tally->tests.items[test].synthetic);
	}
}

struct excuses *excuses_new(struct run_list *run_list, struct base_branch *base_branch,
			    const struct tally *tally, struct verdict_rules rules)
{
	struct excuses *excuses = xcalloc(1, sizeof(*excuses));
	struct sightings sightings = { 0 };
	struct judgement judgement = { 0 };
	int64_t started = 0;

	excuses->run_list = run_list;
	excuses->base_branch = base_branch;
	excuses->first_claims = (struct table)TABLE_INIT(size_t);
	for (size_t test = 0; test < tally->tests.count; test++) {
		if (!tally->tests.items[test].failed)
			continue;
		executions_list(tally->executions, tally->tests.items[test].trail, &sightings);
		verdict_judge(&judgement, &sightings, rules);
		if (judgement.red)
			add_claims(excuses, tally, test, &judgement);
	}
	for (size_t i = 0; i < run_list->runs.count; i++) {
		const struct run *run = run_list->runs.items[i];

		for (size_t c = 0; run->judged && c < excuses->claims.count; c++)
			note_failures(&excuses->claims.items[c], run);
		if (run->judged)
			started = MAX(started, run->started);
	}
	excuses->oldest_flake = started - EXCUSES_FLAKE_DAYS * RUN_SECONDS_A_DAY;
	free(sightings.items);
	free(judgement.faults.items);
	return excuses;
}

void excuses_free(struct excuses *excuses)
{
	if (!excuses)
		return;
	for (size_t i = 0; i < excuses->claims.count; i++)
		free(excuses->claims.items[i].failures.items);
	free(excuses->claims.items);
	table_release(&excuses->first_claims);
	buf_release(&excuses->refusal);
	free(excuses);
}

/* The first failure that the past has not seen the like of, or NULL. */
static const struct failure *unlike(const struct claim *claim, bool on_base)
{
	for (size_t i = 0; i < claim->failures.count; i++)
		if (!(on_base ? claim->failures.items[i].is_on_base
			      : claim->failures.items[i].has_flaked))
			return &claim->failures.items[i];
	return NULL;
}

/* Marks the claim's failures that are like the test's in an earlier round. */
static void compare(struct excuses *excuses, struct claim *claim, struct run_round *round,
		    bool on_base)
{
	struct symptom *latest = on_base ? &claim->latest_on_base : &claim->latest_flake;
	struct symptom_range range;

	run_list_need_symptoms(excuses->run_list, round);
	range = run_round_symptoms(round, claim->number);
	for (const struct symptom *then = range.first; then < range.end; then++) {
		uint64_t signature = signature_hash(then->line, then->frame, claim->name);

		if (!latest->line)
			*latest = *then;
		for (size_t i = 0; i < claim->failures.count; i++) {
			struct failure *now = &claim->failures.items[i];

			if ((then->status == CASE_CRASHED) ==
				    (now->symptom.status == CASE_CRASHED) &&
			    (!signature || signature == now->signature))
				*(on_base ? &now->is_on_base : &now->has_flaked) = true;
		}
	}
}

static enum flake_evidence weigh_flake(struct excuses *excuses, const struct claim *claim,
				       struct run *run, const struct run_round *round)
{
	if (run_list_is_outage(excuses->run_list, run))
		return FLAKE_IN_OUTAGE;
	if (strcmp(round->config, claim->config) != 0)
		return FLAKE_ELSEWHERE;
	return claim->runs_taken < EXCUSES_FLAKE_RUNS && run->started >= excuses->oldest_flake
		       ? FLAKE_RECENT
		       : FLAKE_LONG_AGO;
}

static void take_flake(struct excuses *excuses, struct run *run, struct run_round *round,
		       uint32_t number)
{
	struct claim_range range = claims_of(excuses, number);

	for (struct claim *claim = range.first; claim < range.end; claim++) {
		enum flake_evidence evidence = weigh_flake(excuses, claim, run, round);

		claim->flake = MAX(claim->flake, evidence);
		if (evidence == FLAKE_RECENT && unlike(claim, false))
			compare(excuses, claim, round, false);
	}
}

void excuses_take(struct excuses *excuses, struct run *run)
{
	if (run->judged || !run_is_trusted(run))
		return;
	for (size_t i = 0; i < run->rounds.count; i++) {
		struct run_round *round = run->rounds.items[i];

		for (size_t m = 0; m < round->mishaps.count; m++)
			if (round->mishaps.items[m].flags & MISHAP_FLAKY)
				take_flake(excuses, run, round, round->mishaps.items[m].test);
	}
	for (size_t i = 0; i < excuses->claims.count; i++) {
		struct claim *claim = &excuses->claims.items[i];
		size_t first = run_rounds_find(&run->rounds, claim->config);

		claim->runs_taken += test_set_has(&run->ran, claim->number) &&
				     run_rounds_skip(&run->rounds, first, claim->config) > first;
	}
}

static void compare_with_base_run(struct excuses *excuses, struct claim *claim, struct run *run)
{
	run_list_visit(excuses->run_list, run);
	for (size_t i = 0; i < run->rounds.count; i++) {
		struct run_round *round = run->rounds.items[i];

		if ((claim->base.elsewhere || !strcmp(round->config, claim->config)) &&
		    run_round_flags(round, claim->number) == MISHAP_FAILED)
			compare(excuses, claim, round, true);
	}
}

void excuses_compare_with_base(struct excuses *excuses)
{
	struct claim *claims = excuses->claims.items;

	for (size_t c = 0; c < excuses->claims.count; c++)
		claims[c].base = base_branch_failure(excuses->base_branch, claims[c].number,
						     claims[c].config);
	for (size_t i = 0; i < excuses->run_list->runs.count; i++) {
		struct run *run = excuses->run_list->runs.items[i];

		for (size_t c = 0; c < excuses->claims.count; c++)
			if (claims[c].base.latest == run)
				compare_with_base_run(excuses, &claims[c], run);
		run_list_leave(run);
	}
}

static bool is_broken_on_base(const struct claim *claim)
{
	return claim->base.latest && !unlike(claim, true);
}

static bool is_known_flake(const struct claim *claim)
{
	return claim->flake == FLAKE_RECENT && !claim->failed_twice && !unlike(claim, false);
}

static void add_symptom(struct buf *out, const struct symptom *symptom, const char *otherwise)
{
	bool crashed = symptom->status == CASE_CRASHED;

	if (!symptom->line || !*symptom->line) {
		buf_puts(out, crashed ? "a crash" : otherwise);
		return;
	}
	buf_puts(out, crashed ? "the crash \"" : "\"");
	text_add_fitted(out, symptom->line, QUOTE_COLUMNS);
	buf_putc(out, '"');
}

static void add_difference(struct buf *out, const struct claim *claim, bool on_base)
{
	const struct symptom *then = on_base ? &claim->latest_on_base : &claim->latest_flake;
	const struct failure *now = unlike(claim, on_base);

	buf_puts(out, "with ");
	add_symptom(out, then, "another failure");
	if (then->line && then->status == now->symptom.status &&
	    signature_hash(then->line, now->symptom.frame, claim->name) == now->signature) {
		buf_puts(out, " from another place in the code");
		return;
	}
	buf_puts(out, "; this is ");
	add_symptom(out, &now->symptom, "a failure with no message");
}

static void add_not_here(struct buf *out, const struct claim *claim)
{
	buf_printf(out, "not in %s", text_or(claim->config, "this configuration"));
}

static void refuse_base(struct buf *out, const struct claim *claim)
{
	buf_puts(out, "fails on the base branch, but ");
	if (claim->base.latest)
		add_difference(out, claim, true);
	else
		add_not_here(out, claim);
}

static void refuse_flake(struct buf *out, const struct claim *claim)
{
	buf_puts(out, "known to flake, but ");
	if (claim->flake == FLAKE_IN_OUTAGE)
		buf_puts(out, "only in an outage, when most tests went wrong");
	else if (claim->flake == FLAKE_ELSEWHERE)
		add_not_here(out, claim);
	else if (claim->flake == FLAKE_LONG_AGO)
		buf_printf(out, "not within its last %d runs and %d days", EXCUSES_FLAKE_RUNS,
			   EXCUSES_FLAKE_DAYS);
	else if (unlike(claim, false))
		add_difference(out, claim, false);
	else
		buf_puts(out, "it failed in two attempts of this run and passed in none");
}

void excuses_describe(struct excuses *excuses, size_t test, struct test_record *record)
{
	struct claim_range range =
		claims_of(excuses, test_numbers_number(&excuses->run_list->numbers, test));
	const struct claim *not_on_base = NULL, *no_flake = NULL;
	const struct run *since = NULL;

	record->cause = CAUSE_NEW;
	for (const struct claim *claim = range.first; claim < range.end; claim++) {
		if (!not_on_base && !is_broken_on_base(claim))
			not_on_base = claim;
		if (!no_flake && !is_known_flake(claim))
			no_flake = claim;
		if (claim->base.since && (!since || run_compare_age(claim->base.since, since) > 0))
			since = claim->base.since;
	}
	buf_clear(&excuses->refusal);
	if (since && !not_on_base) {
		record->cause = CAUSE_BROKEN_ON_BASE;
		record->since = since->sha;
	} else if (range.first && !no_flake) {
		record->cause = CAUSE_KNOWN_FLAKY;
	} else if (not_on_base && not_on_base->base.anywhere) {
		refuse_base(&excuses->refusal, not_on_base);
	} else if (no_flake && no_flake->flake) {
		refuse_flake(&excuses->refusal, no_flake);
	}
	record->refusal = buf_text_or_null(&excuses->refusal);
}
