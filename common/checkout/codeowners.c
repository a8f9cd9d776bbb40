#include "checkout/codeowners.h"

#include <stdlib.h>

#include "base/env.h"
#include "base/fs.h"
#include "base/glob.h"
#include "base/path.h"
#include "base/table.h"
#include "checkout/failure_location.h"
#include "parse/source.h"

#define ANY_FOLDERS "**"

struct words {
	const char **items;
	size_t count, room;
};

/* The pattern has a glob for each part of a whole path. */
struct rule {
	struct words pattern, owners;
};

struct codeowners {
	VECTOR(struct rule) rules;
	struct table by_file; /* Of struct texts, since a file has many tests. */
	struct arena memory;
	struct failure_locator *locator;
	struct error flaw;
};

/* Takes the next word, in which a backslash keeps a blank. False at the line's end or a comment. */
static bool take_word(const char **at, const char *end, struct buf *word)
{
	buf_clear(word);
	while (*at < end && ascii_is_space(**at))
		++*at;
	if (*at == end || **at == '#' || text_starts_with(*at, "\\#"))
		return false;
	for (; *at < end && !ascii_is_space(**at); ++*at) {
		*at += **at == '\\' && *at + 1 < end;
		buf_putc(word, **at);
	}
	return true;
}

/* @user, @org/team or an e-mail address. */
static bool is_owner(const char *word)
{
	const char *sign = strchr(word, '@');

	if (!sign || !ascii_is_alnum(sign[1]) || strchr(sign + 1, '@'))
		return false;
	for (const char *at = word; *at; at++)
		if (!ascii_is_alnum(*at) && !strchr(sign == word ? "@-_./" : "@-_.+'", *at))
			return false;
	return sign == word || strchr(sign, '.');
}

static void split_path(struct words *parts, const char *path, struct arena *memory)
{
	for (size_t len; *(path += strspn(path, "/")); path += len) {
		len = strcspn(path, "/");
		*VECTOR_PUSH(*parts) = arena_strndup(memory, path, len);
	}
}

static void set_pattern(struct words *parts, const char *pattern, struct arena *memory)
{
	const char *slash = strchr(pattern, '/');

	if (!slash || (slash != pattern && !slash[1]))
		*VECTOR_PUSH(*parts) = ANY_FOLDERS;
	split_path(parts, pattern, memory);
	if (text_ends_with(pattern, "/") || text_ends_with(pattern, "/" ANY_FOLDERS))
		*VECTOR_PUSH(*parts) = "*";
	/* Unlike in gitignore, a last lone star owns a folder's files and not its subfolders. */
	if (!text_ends_with(pattern, "/*"))
		*VECTOR_PUSH(*parts) = ANY_FOLDERS;
}

static void rule_release(struct rule *rule)
{
	free(rule->pattern.items);
	free(rule->owners.items);
}

static void add_line(struct codeowners *owners, const char *at, const char *end, struct buf *word)
{
	struct rule rule = { 0 };

	if (!take_word(&at, end, word) || *buf_text(word) == '!')
		return;
	set_pattern(&rule.pattern, buf_text(word), &owners->memory);
	while (take_word(&at, end, word)) {
		if (!is_owner(buf_text(word))) {
			rule_release(&rule);
			return;
		}
		*VECTOR_PUSH(rule.owners) = arena_strdup(&owners->memory, word->data);
	}
	*VECTOR_PUSH(owners->rules) = rule;
}

struct codeowners *codeowners_parse(const char *text)
{
	struct codeowners *owners = xcalloc(1, sizeof(*owners));
	struct buf word = BUF_INIT;

	owners->by_file = (struct table)TABLE_INIT(struct texts);
	for (size_t len; *(text += strspn(text, "\r\n")); text += len) {
		len = strcspn(text, "\r\n");
		add_line(owners, text, text + len, &word);
	}
	buf_release(&word);
	return owners;
}

struct codeowners *codeowners_open(void)
{
	static const char *const places[] = { ".github/", "", "docs/" };
	struct buf path = BUF_INIT, text = BUF_INIT;
	struct error flaw = ERROR_INIT;
	char *root = env_checkout();
	struct codeowners *owners;

	for (size_t i = 0; i < ARRAY_LEN(places); i++) {
		buf_clear(&path);
		buf_printf(&path, "%s/%sCODEOWNERS", root, places[i]);
		if (!fs_is_file(path.data))
			continue;
		if (source_read_file(path.data, CODEOWNERS_MAX_BYTES - 1, &text, &flaw) < 0)
			buf_clear(&text);
		break;
	}
	owners = codeowners_parse(buf_text(&text));
	owners->flaw = flaw;
	if (owners->rules.count)
		owners->locator = failure_locator_new(root);
	buf_release(&path);
	buf_release(&text);
	free(root);
	return owners;
}

void codeowners_free(struct codeowners *owners)
{
	if (!owners)
		return;
	for (size_t i = 0; i < owners->rules.count; i++)
		rule_release(&owners->rules.items[i]);
	free(owners->rules.items);
	table_release(&owners->by_file);
	arena_release(&owners->memory);
	failure_locator_free(owners->locator);
	free(owners);
}

const char *codeowners_flaw(const struct codeowners *owners)
{
	return text_or(owners->flaw.message, NULL);
}

/* Only the last ANY_FOLDERS is given more, so the time is at most the product of the counts. */
static bool matches(const struct words *pattern, const struct words *path)
{
	size_t want = 0, after_any = 0, resume = 0;

	for (size_t have = 0; have < path->count;) {
		const char *glob = want < pattern->count ? pattern->items[want] : NULL;

		if (text_equals(glob, ANY_FOLDERS)) {
			after_any = ++want;
			resume = have;
		} else if (glob && glob_match_id(glob, path->items[have])) {
			want++;
			have++;
		} else if (after_any) {
			want = after_any;
			have = ++resume;
		} else {
			return false;
		}
	}
	while (want < pattern->count && text_equals(pattern->items[want], ANY_FOLDERS))
		want++;
	return want == pattern->count;
}

struct texts codeowners_of_path(const struct codeowners *owners, const char *path)
{
	size_t rule = owners->rules.count;
	struct arena memory = { 0 };
	struct words parts = { 0 };

	if (!rule || path_is_absolute(path) || text_starts_with(path, "../"))
		return (struct texts){ 0 };
	split_path(&parts, path, &memory);
	while (rule && !matches(&owners->rules.items[rule - 1].pattern, &parts))
		rule--;
	free(parts.items);
	arena_release(&memory);
	if (!rule)
		return (struct texts){ 0 };
	return (struct texts){ owners->rules.items[rule - 1].owners.items,
			       owners->rules.items[rule - 1].owners.count };
}

struct texts codeowners_of_test(struct codeowners *owners, const struct test_record *test)
{
	struct case_record sought = { .name = test->name,
				      .classname = test->classname,
				      .file = test->file };
	struct buf file = BUF_INIT;
	struct texts found = { 0 };

	if (!sought.file && sought.name && owners->locator)
		failure_locator_find(owners->locator, &sought, NULL, &file);
	if (sought.file && owners->rules.count) {
		if (table_insert(&owners->by_file, sought.file))
			*(struct texts *)table_get(&owners->by_file, sought.file) =
				codeowners_of_path(owners, sought.file);
		found = *(struct texts *)table_get(&owners->by_file, sought.file);
	}
	buf_release(&file);
	return found;
}
