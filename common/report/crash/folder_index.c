#include "report/crash/folder_index.h"

#include <pthread.h>

#include "base/path.h"
#include "report/crash/flat_id.h"
#include "report/crash/same_job.h"
#include "report/crash/test_folder.h"
#include "shards/artifact_names.h"

#define CRASH_MESSAGE "the process ended during the test, and left its " ARTIFACT_NAME_CRASH_MARKER

struct tree {
	const struct report_record *record;
	VECTOR(struct folder *) folders;
};

struct folder {
	const char *path, *name;
	const struct report_record *tree;
	struct folder *namesake;
	bool crashed, failed, superseded;

	/* What readings have found, under the lock. */
	bool taken;    /* A case has all that it says. */
	bool reported; /* A case has its outcome, but was written before it arrived. */
	bool rerun;    /* A later attempt has the test. */
	const struct case_record *identity;
};

struct namesakes {
	struct folder *newest;
	size_t count;
};

struct folder_index {
	struct table folders;	/* Of struct folder *, by path. */
	struct table namesakes; /* By run and key. */
	struct table trees;	/* By path. */
	struct buf name, key;
	pthread_mutex_t lock;
	struct arena memory;
};

struct folder_index *folder_index_new(void)
{
	struct folder_index *evidence = xcalloc(1, sizeof(*evidence));

	evidence->folders = (struct table)TABLE_INIT(struct folder *);
	evidence->namesakes = (struct table)TABLE_INIT(struct namesakes);
	evidence->trees = (struct table)TABLE_INIT(struct tree);
	pthread_mutex_init(&evidence->lock, NULL);
	return evidence;
}

static struct tree *tree_at(const struct folder_index *evidence, size_t number)
{
	return table_value(&evidence->trees, number);
}

static struct folder *folder_at(const struct folder_index *evidence, size_t number)
{
	return *(struct folder **)table_value(&evidence->folders, number);
}

void folder_index_free(struct folder_index *evidence)
{
	if (!evidence)
		return;
	for (size_t i = 0; i < evidence->trees.count; i++)
		free(tree_at(evidence, i)->folders.items);
	table_release(&evidence->folders);
	table_release(&evidence->namesakes);
	table_release(&evidence->trees);
	buf_release(&evidence->name);
	buf_release(&evidence->key);
	pthread_mutex_destroy(&evidence->lock);
	arena_release(&evidence->memory);
	free(evidence);
}

static void start_key(struct buf *key, const struct report_record *report)
{
	buf_clear(key);
	number_add_int(key, report->origin.run_id);
	buf_putc(key, '_');
}

static void index_by_name(struct folder_index *evidence, struct folder *folder)
{
	struct namesakes *namesakes;

	start_key(&evidence->key, folder->tree);
	flat_id_add_key(&evidence->key, folder->name, strlen(folder->name));
	namesakes = table_put(&evidence->namesakes, evidence->key.data);
	if (namesakes->count++ >= FOLDER_INDEX_MAX_NAMESAKES)
		return;
	folder->namesake = namesakes->newest;
	namesakes->newest = folder;
}

static void join_tree(struct folder_index *evidence, struct folder *folder,
		      const struct report_record *record)
{
	struct tree *tree = table_put(&evidence->trees, record->path);

	if (!tree->record)
		tree->record = record_copy(&report_type, record, &evidence->memory);
	folder->tree = tree->record;
	*VECTOR_PUSH(tree->folders) = folder;
}

static struct folder *add_folder(struct folder_index *evidence, const char *path, bool has_marker,
				 const struct report_record *tree)
{
	struct buf *name = &evidence->name;
	struct folder *folder;
	size_t entry;

	/* A test may be killed before its name is on the disk. */
	if (!test_folder_read_name(path, name) && has_marker) {
		path_normalize(&evidence->key, path);
		buf_set(name,
			text_or(path_base(buf_text(&evidence->key)), ARTIFACT_NAME_CRASH_MARKER));
	}
	if (!name->len)
		return NULL;
	entry = table_add(&evidence->folders, path, strlen(path), NULL);
	folder = arena_alloc(&evidence->memory, sizeof(*folder));
	*(struct folder **)table_value(&evidence->folders, entry) = folder;
	folder->path = table_key(&evidence->folders, entry);
	folder->name = arena_strdup(&evidence->memory, name->data);
	folder->failed = test_folder_has_error(path);
	join_tree(evidence, folder, tree);
	index_by_name(evidence, folder);
	return folder;
}

bool folder_index_add(struct folder_index *evidence, const char *path,
		      const struct report_record *tree)
{
	bool is_marker = text_equals(path_base(path), ARTIFACT_NAME_CRASH_MARKER);
	char *above = xstrndup(path, (size_t)(path_base(path) - path));
	struct folder **known = table_get(&evidence->folders, above);
	struct folder *folder = known ? *known : add_folder(evidence, above, is_marker, tree);

	free(above);
	if (!folder)
		return false;
	folder->crashed |= is_marker;
	folder->superseded |= tree->origin.superseded;
	return true;
}

bool folder_index_holds(const struct folder_index *evidence, const char *path)
{
	size_t len = (size_t)(path_base(path) - path);

	for (size_t depth = 0; evidence->folders.count && depth <= TEST_FOLDER_MAX_DEPTH; depth++) {
		if (table_find(&evidence->folders, path, len) != TABLE_ABSENT)
			return true;
		if (!len)
			break;
		for (len--; len && path[len - 1] != '/';)
			len--;
	}
	return false;
}

void folder_use_release(struct folder_use *use)
{
	buf_release(&use->key);
	case_builder_release(&use->builder);
	table_release(&use->folders_read);
}

/* How surely the folder is this execution's; 0 if it is not. */
static uint64_t rate(const struct folder *folder, const struct report_record *report,
		     const struct case_record *test)
{
	const struct report_record *tree = folder->tree;
	uint64_t agrees = case_status_is_bad(test->status) == (folder->crashed || folder->failed);
	uint64_t kin = same_job_is_shown(tree, report);

	/* One platform's crash must not be laid on another's pass. */
	if (!same_job_is_possible(tree, report) || !(kin || agrees))
		return 0;
	return kin << 62 | (uint64_t)same_job_likeness(tree, report) << 1 | agrees;
}

static int compare_identities(const struct case_record *one, const struct case_record *other)
{
	int order = text_compare(one->classname, other->classname);

	order = order ? order : text_compare(one->name, other->name);
	return order ? order : text_compare(one->file, other->file);
}

/* Any report's case shows what the test is called. The least wins, whichever thread comes first. */
static void learn(struct folder_index *evidence, struct folder *folder,
		  const struct report_record *report, const struct case_record *test)
{
	const struct case_record identity = { .name = test->name,
					      .classname = text_or(test->classname, test->suite),
					      .file = test->inferred ? NULL : test->file,
					      .status = CASE_PASSED };
	const struct report_record *tree = folder->tree;

	if (!folder->identity || compare_identities(&identity, folder->identity) < 0)
		folder->identity = record_copy(&case_type, &identity, &evidence->memory);
	folder->rerun |= tree->origin.attempt && tree->origin.attempt < report->origin.attempt &&
			 same_job_is_shown(tree, report);
}

static struct folder *claim(struct folder_use *use, struct folder *folder,
			    const struct case_record *test)
{
	struct folder *best = NULL;
	uint64_t best_rating = 0;

	pthread_mutex_lock(&use->evidence->lock);
	for (; folder; folder = folder->namesake) {
		uint64_t rating;

		if (!flat_id_has_name(folder->name, test))
			continue;
		learn(use->evidence, folder, use->report, test);
		rating = rate(folder, use->report, test);
		best = rating > best_rating ? folder : best;
		best_rating = MAX(best_rating, rating);
	}
	if (best && use->is_late)
		best->reported |= !best->crashed || test->status == CASE_CRASHED;
	else if (best)
		best->taken = true;
	pthread_mutex_unlock(&use->evidence->lock);
	return best;
}

static void mark_crashed(struct case_record *test)
{
	if (!case_status_is_bad(test->status) || !test->message)
		test->message = CRASH_MESSAGE;
	test->status = CASE_CRASHED;
	test->xfail = false;
}

/* What the report itself says stands. */
static void add_contents(const struct folder *folder, struct case_builder *builder,
			 struct execution *execution)
{
	struct case_record *test = &execution->record;
	const struct execution *found;

	case_builder_reset(builder);
	for (size_t i = 0; i < test->attachments.count; i++)
		case_builder_add_item(builder, BUILDER_ATTACHMENTS, test->attachments.items[i]);
	test_folder_attach(folder->path, builder);
	if (folder->failed && case_status_is_bad(test->status))
		test_folder_read_error(folder->path, builder);
	found = case_builder_complete(builder);
	test->attachments = found->record.attachments;
	test->message = text_or(test->message, found->record.message);
	test->details = text_or(test->details, found->record.details);
	execution->out = text_or(execution->out, found->out);
	execution->err = text_or(execution->err, found->err);
}

/* A test that is repeated gets its files once where it went wrong, and once where it did not. */
static bool is_first_use(struct folder_use *use, const struct folder *folder,
			 const struct case_record *test)
{
	buf_set(&use->key, case_status_is_bad(test->status) ? "bad " : "good ");
	buf_puts(&use->key, folder->path);
	return table_insert(&use->folders_read, use->key.data);
}

void folder_index_apply(struct folder_use *use, struct execution *execution)
{
	struct case_record *test = &execution->record;
	const struct namesakes *namesakes;
	const struct folder *folder;

	if (test->retried || test->synthetic)
		return;
	start_key(&use->key, use->report);
	flat_id_add_key_of(&use->key, test);
	namesakes = table_get(&use->evidence->namesakes, use->key.data);
	folder = namesakes ? claim(use, namesakes->newest, test) : NULL;
	if (!folder || use->is_late)
		return;
	if (folder->crashed)
		mark_crashed(test);
	if (is_first_use(use, folder, test))
		add_contents(folder, &use->builder, execution);
}

bool folder_index_has_unclaimed(const struct folder_index *evidence)
{
	for (size_t i = 0; i < evidence->folders.count; i++)
		if (!folder_at(evidence, i)->taken)
			return true;
	return false;
}

size_t folder_index_tree_count(const struct folder_index *evidence)
{
	return evidence->trees.count;
}

const struct report_record *folder_index_tree(const struct folder_index *evidence, size_t tree)
{
	return tree_at(evidence, tree)->record;
}

static void drain_folder(const struct folder *folder, struct case_builder *builder,
			 const struct folder_sink *sink)
{
	bool is_case = !folder->reported && (folder->crashed || folder->failed);
	struct case_builder names = { 0 };
	struct execution *execution = &names.execution;

	if (folder->identity)
		execution->record = *folder->identity;
	else
		flat_id_restore(folder->name, sink->locator, &names);
	execution->record.status = is_case ? CASE_FAILED : CASE_PASSED;
	if (is_case && folder->crashed)
		mark_crashed(&execution->record);
	add_contents(folder, builder, execution);
	if (is_case)
		sink->add_case(execution, sink->context);
	else
		sink->add_files(&execution->record, sink->context);
	case_builder_release(&names);
}

void folder_index_drain_tree(const struct folder_index *evidence, size_t tree,
			     const struct folder_sink *sink)
{
	const struct tree *own = tree_at(evidence, tree);
	struct case_builder builder = { 0 };

	for (size_t i = 0; i < own->folders.count; i++) {
		const struct folder *folder = own->folders.items[i];

		if (!folder->taken && (folder->superseded || folder->rerun) == sink->superseded)
			drain_folder(folder, &builder, sink);
	}
	case_builder_release(&builder);
}
