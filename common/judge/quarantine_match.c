#include "judge/quarantine_match.h"

#include "base/glob.h"
#include "judge/disabled_tests.h"
#include "testid/identity.h"
#include "verdict/signature.h"

struct quarantine_index {
	const struct quarantine_file *file;
	const struct tally *tally;
	struct table ids, methods; /* Both to struct tags. */
	struct table symptoms; /* From a test to places in the tally's, once they are asked for. */
	struct glob_set *globs;
	struct aliases aliases;
	struct tags found;
};

static void add_pattern(struct quarantine_index *index, size_t entry, const char *pattern)
{
	struct tags *entries;

	if (quarantine_is_glob(pattern) && !index->file->entries.items[entry].exact) {
		glob_set_add(index->globs, pattern, entry);
		return;
	}
	entries = table_put(&index->ids, pattern);
	*VECTOR_PUSH(*entries) = entry;
}

/* Adds the entry as it is written, and as a report would spell a node id. */
static void add_spellings(struct quarantine_index *index, size_t entry, const char *text)
{
	struct buf id = BUF_INIT;
	char *star;

	add_pattern(index, entry, text);
	if (identity_add_from_node_id(&id, text)) {
		add_pattern(index, entry, id.data);
		/* In "tests/a.py::*", the star may stand for a class as well. */
		star = strstr(id.data, "::*");
		if (star) {
			*star = '.';
			buf_remove(&id, (size_t)(star + 1 - id.data), 1);
			add_pattern(index, entry, id.data);
		}
	} else if (quarantine_is_glob(text) && strchr(text, '/') && !strstr(text, "::")) {
		for (const char *at = text; *at; at++)
			buf_putc(&id, (char)(*at == '/' ? '.' : *at));
		add_pattern(index, entry, id.data);
	}
	buf_release(&id);
}

struct quarantine_index *quarantine_index_new(const struct quarantine_file *file,
					      const struct tally *tally)
{
	struct quarantine_index *index = xcalloc(1, sizeof(*index));

	index->file = file;
	index->tally = tally;
	index->globs = glob_set_new();
	index->ids = index->methods = index->symptoms = (struct table)TABLE_INIT(struct tags);
	for (size_t i = 0; i < file->entries.count; i++) {
		const struct quarantine_entry *entry = &file->entries.items[i];
		struct tags *entries;

		if (!entry->method) {
			add_spellings(index, i, entry->text);
			continue;
		}
		entries = table_put(&index->methods, entry->method);
		*VECTOR_PUSH(*entries) = i;
	}
	return index;
}

static void release_lists(struct table *lists)
{
	for (size_t i = 0; i < lists->count; i++)
		free(((struct tags *)table_value(lists, i))->items);
	table_release(lists);
}

void quarantine_index_free(struct quarantine_index *index)
{
	if (!index)
		return;
	release_lists(&index->ids);
	release_lists(&index->methods);
	release_lists(&index->symptoms);
	glob_set_free(index->globs);
	buf_release(&index->aliases.text);
	free(index->found.items);
	free(index);
}

static void find_by_text(struct quarantine_index *index, const char *id, const bool *unwanted)
{
	const struct tags *entries = table_get(&index->ids, id);

	for (size_t i = 0; entries && i < entries->count; i++)
		*VECTOR_PUSH(index->found) = entries->items[i];
	glob_set_find(index->globs, id, unwanted, &index->found);
}

/* A bare id in the file has lost any blanks around it. */
static void find_by_id(struct quarantine_index *index, const char *id, const bool *unwanted)
{
	struct buf trimmed = BUF_INIT;

	find_by_text(index, id, unwanted);
	if (identity_trim(&trimmed, id))
		find_by_text(index, buf_text(&trimmed), unwanted);
	buf_release(&trimmed);
}

static void find_by_method(struct quarantine_index *index, struct test_name name, size_t len)
{
	const struct tags *entries = table_get_bytes(&index->methods, name.name, len);
	const char *class = text_or(name.classname, "");

	if (!entries)
		return;
	if (strrchr(class, '.'))
		class = strrchr(class, '.') + 1;
	for (size_t i = 0; i < entries->count; i++)
		if (text_starts_with(class,
				     index->file->entries.items[entries->items[i]].class_prefix))
			*VECTOR_PUSH(index->found) = entries->items[i];
}

static void find_disabled(struct quarantine_index *index, struct test_name name)
{
	struct disabled_stems stems = disabled_tests_stems(name.name);

	for (size_t i = 0; i < stems.count; i++)
		find_by_method(index, name, stems.lens[i]);
}

static int compare_numbers(const void *left, const void *right)
{
	return COMPARE(*(const size_t *)left, *(const size_t *)right);
}

struct tags quarantine_index_find(struct quarantine_index *index, size_t test, const bool *unwanted)
{
	index->found.count = 0;
	if (index->methods.count)
		find_disabled(index, test_index_name(index->tally->index, test));
	tally_aliases(index->tally, test, &index->aliases);
	for (size_t i = 0; i < index->aliases.count; i++)
		find_by_id(index, index->aliases.items[i], unwanted);
	VECTOR_SORT(index->found, compare_numbers);
	return index->found;
}

/* "win" is a word of "win2022-x64", but not of "darwin". */
static bool has_word(const char *text, const char *word)
{
	for (const char *at = text; (at = strcasestr(at, word)); at++)
		if ((at == text || !ascii_is_alpha(at[-1])) && !ascii_is_alpha(at[strlen(word)]))
			return true;
	return false;
}

bool quarantine_entry_holds_in(const struct quarantine_entry *entry, const char *config)
{
	for (size_t i = 0; i < entry->configs.count; i++)
		if (glob_match_id(entry->configs.items[i], config))
			return true;
	for (size_t i = 0; i < entry->platforms.count; i++)
		if (has_word(config, entry->platforms.items[i]))
			return true;
	return !entry->configs.count && !entry->platforms.count;
}

static struct tags symptoms_of(struct quarantine_index *index, size_t test)
{
	const struct symptoms *all = &index->tally->symptoms;
	struct tags *places;

	for (size_t i = index->symptoms.count ? all->list.count : 0; i < all->list.count; i++) {
		places = table_put_bytes(&index->symptoms, &all->list.items[i].symptom.test,
					 sizeof(test));
		*VECTOR_PUSH(*places) = i;
	}
	places = table_get_bytes(&index->symptoms, &test, sizeof(test));
	return places ? *places : (struct tags){ 0 };
}

/* Failures of an attempt that was run again are looked at only if the test has no others. */
static bool names_each_failure(struct quarantine_index *index, size_t test, const char *config,
			       struct tags entries)
{
	const char *name = test_index_name(index->tally->index, test).name;
	struct tags places = symptoms_of(index, test);
	bool seen[2] = { false, false }, unnamed[2] = { false, false };

	for (size_t p = 0; p < places.count; p++) {
		const struct batch_symptom *failure =
			&index->tally->symptoms.list.items[places.items[p]];
		struct signature_token token;
		bool named = false;

		if (failure->batch->past || strcmp(failure->batch->config, config) != 0)
			continue;
		token = signature_token(&failure->symptom, name);
		for (size_t i = 0; i < entries.count; i++)
			named |= texts_contain(
				index->file->entries.items[entries.items[i]].signatures,
				token.text);
		seen[failure->batch->superseded] = true;
		unnamed[failure->batch->superseded] |= !named;
	}
	return seen[false] ? !unnamed[false] : seen[true] && !unnamed[true];
}

bool quarantine_index_excuses(struct quarantine_index *index, size_t test,
			      const struct fault *fault, const char **link)
{
	struct tags found = quarantine_index_find(index, test, NULL);
	bool excuses_all = false;
	size_t holding = 0;

	for (size_t i = 0; i < found.count; i++) {
		const struct quarantine_entry *entry = &index->file->entries.items[found.items[i]];

		if (quarantine_entry_has_expired(entry) ||
		    (!quarantine_entry_holds_in(entry, fault->config) &&
		     !quarantine_entry_holds_in(entry, fault->report_config)))
			continue;
		found.items[holding++] = found.items[i];
		excuses_all |= !entry->signatures.count;
		*link = text_or(*link, entry->link);
	}
	found.count = holding;
	return excuses_all || (holding && names_each_failure(index, test, fault->config, found));
}
