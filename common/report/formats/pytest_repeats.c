#include "report/formats/pytest_repeats.h"

#include "base/hash.h"
#include "base/table.h"
#include "report/case_pack.h"

#define FILTER_BITS_PER_ELEMENT 16

/* An element has these in its low byte and, once repeats are looked for, its test's hash above. */
enum {
	STATUS_BITS = 0x07,
	IS_TRY = 0x08, /* The dialect itself says that it was retried. */
	HAS_TRIES = 0x10,
	IS_TEARDOWN = 0x20,
	IS_HALF = 0x40, /* A failure or the teardown error that belongs to it. */
	FLAG_BITS = 8,
};

/* A test that may have several elements. */
struct copies {
	size_t last; /* Its last execution's element, from 1. */
	bool any_bad, real;
	struct buf failure; /* Packed, while it waits for its teardown error. */
};

struct replay {
	struct report *report;
	const uint64_t *elements;
	size_t next;
	struct table tests;
	bool all_real;
};

void pytest_repeats_release(struct pytest_repeats *repeats)
{
	case_spool_release(&repeats->held);
	free(repeats->elements.items);
}

void pytest_repeats_add(struct pytest_repeats *repeats, const struct execution *execution,
			bool has_tries)
{
	const struct case_record *record = &execution->record;
	bool is_teardown = record->status == CASE_ERRORED && !record->retried &&
			   text_starts_with(record->message, PYTEST_TEARDOWN_MESSAGE);

	*VECTOR_PUSH(repeats->elements) = record->status | (record->retried ? IS_TRY : 0) |
					  (has_tries ? HAS_TRIES : 0) |
					  (is_teardown ? IS_TEARDOWN : 0);
	repeats->cases += !record->retried;
	repeats->teardown_errors += is_teardown;
	case_spool_add(&repeats->held, execution, 0);
}

struct hashing {
	uint64_t *next;
	struct buf key;
};

static void add_hash(struct execution *execution, uint64_t tag, void *context)
{
	const struct case_record *record = &execution->record;
	struct hashing *hashing = context;
	struct buf *key = &hashing->key;

	(void)tag;
	buf_set(key, record->classname);
	buf_putc(key, '\0');
	buf_puts(key, record->name);
	buf_putc(key, '\0');
	buf_puts(key, record->inferred ? record->reported_file : record->file);
	*hashing->next++ |= hash_secret(key->data, key->len) << FLAG_BITS;
}

/* Gives how many elements could be read back. Why the rest could not, the replay tells. */
static size_t add_hashes(struct pytest_repeats *repeats)
{
	struct hashing hashing = { repeats->elements.items, BUF_INIT };
	struct error ignored;

	(void)case_spool_visit(&repeats->held, add_hash, &hashing, &ignored);
	buf_release(&hashing.key);
	return (size_t)(hashing.next - repeats->elements.items);
}

static enum case_status status_of(uint64_t element)
{
	return (enum case_status)(element & STATUS_BITS);
}

static struct copies *find_copies(const struct table *tests, uint64_t element)
{
	uint64_t hash = element >> FLAG_BITS;
	size_t entry = tests->count ? table_find(tests, &hash, sizeof(hash)) : TABLE_ABSENT;

	return entry == TABLE_ABSENT ? NULL : table_value(tests, entry);
}

/* Enters every repeated test, and by chance a few others. A table of all would be far larger. */
static void find_repeated(const uint64_t *elements, size_t count, struct table *tests)
{
	size_t bits = count * FILTER_BITS_PER_ELEMENT;
	unsigned char *seen = xcalloc(bits / 8, 1);

	for (size_t i = 0; i < count; i++) {
		uint64_t hash = elements[i] >> FLAG_BITS;
		size_t bit = hash % bits;

		if (seen[bit / 8] >> bit % 8 & 1)
			table_add(tests, &hash, sizeof(hash), NULL);
		seen[bit / 8] |= (unsigned char)(1U << bit % 8);
	}
	free(seen);
}

/* Gives the number of teardown errors that belong to a failure. */
static int64_t study_copies(uint64_t *elements, size_t count, const struct table *tests)
{
	int64_t halves = 0;

	for (size_t i = 0; i < count; i++) {
		struct copies *copies = find_copies(tests, elements[i]);
		uint64_t *before;

		if (!copies || elements[i] & IS_TRY)
			continue;
		before = copies->last ? &elements[copies->last - 1] : NULL;
		if (elements[i] & IS_TEARDOWN && before && status_of(*before) == CASE_FAILED &&
		    !(*before & IS_HALF)) {
			*before |= IS_HALF;
			elements[i] |= IS_HALF;
			halves++;
			continue;
		}
		copies->real |= copies->any_bad && status_of(elements[i]) == CASE_PASSED;
		copies->any_bad |= case_status_is_bad(status_of(elements[i]));
		copies->last = i + 1;
	}
	return halves;
}

/* teardown is NULL if it was lost. */
static void add_failure(struct report *report, struct copies *copies,
			const struct execution *teardown)
{
	char *at = copies->failure.data;
	struct buf details = BUF_INIT;
	struct execution whole;

	case_pack_take(&at, &whole);
	if (teardown) {
		buf_printf(&details, "%s\n\n%s\n%s", text_or(whole.record.details, ""),
			   teardown->record.message, text_or(teardown->record.details, ""));
		whole.record.details = details.data;
		whole.record.seconds.value += teardown->record.seconds.value;
		whole.out = text_or(teardown->out, whole.out);
		whole.err = text_or(teardown->err, whole.err);
	}
	report_add(report, &whole);
	buf_release(&details);
	buf_release(&copies->failure);
}

static void replay_one(struct execution *execution, uint64_t tag, void *context)
{
	struct replay *replay = context;
	uint64_t element = replay->elements[replay->next++];
	struct copies *copies = find_copies(&replay->tests, element);
	struct case_record *record = &execution->record;

	(void)tag;
	if (copies && element & IS_HALF) {
		if (element & IS_TEARDOWN)
			add_failure(replay->report, copies, execution);
		else
			case_pack_add(&copies->failure, execution);
		return;
	}
	if (copies && record->status == CASE_PASSED && replay->next < copies->last &&
	    !copies->real && !replay->all_real) {
		enum case_status last = status_of(replay->elements[copies->last - 1]);

		if (element & HAS_TRIES)
			return;
		record->status = case_status_is_bad(last) ? last : CASE_FAILED;
		record->retried = true;
	}
	report_add(replay->report, execution);
}

int pytest_repeats_finish(struct pytest_repeats *repeats, struct maybe_int counted,
			  struct report *report, struct error *err)
{
	struct replay replay = { report, repeats->elements.items, 0, TABLE_INIT(struct copies),
				 counted.known && counted.value == repeats->cases };
	size_t count = !replay.all_real || repeats->teardown_errors ? add_hashes(repeats) : 0;
	int rc;

	if (count) {
		int64_t halves;

		find_repeated(repeats->elements.items, count, &replay.tests);
		halves = study_copies(repeats->elements.items, count, &replay.tests);
		replay.all_real |= counted.known && counted.value == repeats->cases - halves;
	}
	rc = case_spool_replay(&repeats->held, replay_one, &replay, err);
	for (size_t i = 0; i < replay.tests.count; i++) {
		struct copies *copies = table_value(&replay.tests, i);

		if (copies->failure.len)
			add_failure(report, copies, NULL);
	}
	table_release(&replay.tests);
	repeats->elements.count = 0;
	repeats->cases = repeats->teardown_errors = 0;
	return rc;
}
