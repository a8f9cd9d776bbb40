#include "shards/artifact_names.h"

#include <strings.h>

#include "base/path.h"
#include "shards/bazel.h"

#define MIN_JOB_ID_DIGITS 8
#define PYTORCH_PREFIX "test-reports-"

/* A marker's place in one component of a path. */
struct marker {
	size_t at, len;
	int64_t number, of;
};

static bool is_separator(char c)
{
	return c == '-' || c == '_' || c == '.' || c == ' ';
}

/* Bytes beyond ASCII count as letters. */
static bool is_word_byte(char c)
{
	return ascii_is_alnum(c) || (unsigned char)c >= 0x80;
}

static struct marker marker_between(const char *name, const char *start, const char *end)
{
	return (struct marker){ .at = (size_t)(start - name), .len = (size_t)(end - start) };
}

static bool is_shard(int64_t shard, int64_t shards)
{
	return shard >= 1 && shard <= shards && shards <= ARTIFACT_NAME_MAX_SHARDS;
}

/* Each finder gives the last marker of its kind, or one of no length. */
static struct marker find_attempt(const char *name)
{
	struct marker found = { 0 };

	for (const char *word = name; (word = strstr(word, "attempt")); word++) {
		bool is_run = word - name >= 3 && text_starts_with(word - 3, "run");
		const char *at = is_run ? word - 3 : word;
		const char *end = text_after(word, is_run ? "attempt" : "attempt-");
		int64_t attempt;

		if (end && (at == name || !is_word_byte(at[-1])) && number_take(&end, &attempt) &&
		    attempt > 0 && !is_word_byte(*end)) {
			found = marker_between(name, at, end);
			found.number = attempt;
		}
	}
	return found;
}

static struct marker find_job_id(const char *name)
{
	const char *start = strrchr(name, '_');
	const char *end = start ? start + 1 : NULL;
	struct marker found = { 0 };
	int64_t id;

	if (end && number_take(&end, &id) && !*end && end - start > MIN_JOB_ID_DIGITS) {
		found = marker_between(name, start + 1, end);
		found.number = id;
	}
	return found;
}

/* Reads "G", the joint and "N" at start. */
static struct marker read_pair(const char *name, const char *start, const char *joint)
{
	const char *end = start;
	struct marker found = { 0 };
	int64_t shard, shards;

	if (!number_take(&end, &shard))
		return found;
	end = text_after(end, joint);
	if (end && number_take(&end, &shards) && is_shard(shard, shards) && !is_word_byte(*end)) {
		found = marker_between(name, start, end);
		found.number = shard;
		found.of = shards;
	}
	return found;
}

/* PyTorch's whole pattern is test-reports-JOB-CONFIG-G-N-RUNNER_JOBID. */
static struct marker find_pytorch_shard(const char *name)
{
	const char *prefix = strstr(name, PYTORCH_PREFIX);

	if (!prefix || !find_job_id(name).len)
		return (struct marker){ 0 };
	for (const char *at = prefix + strlen(PYTORCH_PREFIX); (at = strchr(at, '-')); at++) {
		struct marker pair = read_pair(name, at + 1, "-");
		const char *runner = name + pair.at + pair.len;

		if (pair.len && runner[0] == '-' && ascii_is_alpha(runner[1]))
			return pair;
	}
	return (struct marker){ 0 };
}

static struct marker find_shard(const char *name)
{
	const char *bazel = text_after(name, BAZEL_SHARD_PREFIX);
	struct marker found = bazel ? read_pair(name, bazel, "_of_") : (struct marker){ 0 };

	if (found.len)
		return (struct marker){ 0, found.at + found.len, found.number, found.of };
	for (const char *at = name; *at; at++) {
		struct marker pair = { 0 };

		if (ascii_is_digit(*at) && (at == name || !ascii_is_digit(at[-1])))
			pair = read_pair(name, at, "of");
		if (pair.len)
			found = pair;
	}
	return found.len ? found : find_pytorch_shard(name);
}

/* Does the number at start follow the name of something whose versions have two parts? */
static bool follows_product(const char *name, const char *start)
{
	static const char *const products[] = {
		"py",	 "python", "pypy",  "cpython", "go",   "golang", "ruby",
		"php",	 "perl",   "rust",  "node",    "java", "jdk",	 "dotnet",
		"swift", "gcc",	   "clang", "cuda",    "rocm", "ubuntu", "macos",
	};
	size_t end = start > name ? (size_t)(start - name) - 1 : 0, word = end;

	while (word && is_word_byte(name[word - 1]))
		word--;
	for (size_t i = 0; i < ARRAY_LEN(products); i++)
		if (strlen(products[i]) == end - word &&
		    !strncasecmp(name + word, products[i], end - word))
			return true;
	return false;
}

/* Is the number from start to end a piece of a version, as in 3.12 or the 3 of py-3-12? */
static bool is_in_version(const char *name, const char *start, const char *end)
{
	size_t next_digits = *end ? strspn(end + 1, "0123456789") : 0;
	const char *after_next = *end ? end + 1 + next_digits : end;

	if (start - name >= 2 && start[-1] == '.' && ascii_is_digit(start[-2]))
		return true;
	if (next_digits && *end == '.')
		return true;
	/* In py-2-3.12 the version is what follows. */
	return next_digits && next_digits < MIN_JOB_ID_DIGITS && !is_word_byte(*after_next) &&
	       !(*after_next == '.' && ascii_is_digit(after_next[1])) &&
	       follows_product(name, start);
}

static struct marker find_number(const char *name, int64_t wanted, bool maybe_version)
{
	struct marker found = { 0 };

	for (const char *at = name; wanted && *at; at++) {
		const char *end = at;
		int64_t number;

		if ((at == name || !is_word_byte(at[-1])) && number_take(&end, &number) &&
		    number == wanted && !is_word_byte(*end) &&
		    !(maybe_version && is_in_version(name, at, end)))
			found = marker_between(name, at, end);
	}
	return found;
}

/* Takes a marker out with one separator, and gives it. */
static struct marker cut(struct buf *name, struct marker marker)
{
	if (!marker.len)
		return marker;
	if (marker.at && is_separator(buf_text(name)[marker.at - 1]))
		buf_remove(name, marker.at - 1, marker.len + 1);
	else
		buf_remove(name, marker.at,
			   marker.len + (!marker.at && is_separator(buf_text(name)[marker.len])));
	return marker;
}

static size_t archive_extension_len(const char *name)
{
	static const char *const extensions[] = { ".zip",     ".tar.gz", ".tgz",     ".tar",
						  ".tar.xz",  ".txz",	 ".tar.zst", ".tzst",
						  ".tar.bz2", ".tbz2",	 ".tbz" };
	const char *dot = name ? strrchr(name, '.') : NULL;

	for (size_t i = 0; dot && i < ARRAY_LEN(extensions); i++)
		if (text_ends_with_nocase(name, extensions[i]))
			return strlen(extensions[i]);
	return 0;
}

size_t artifact_name_compression_len(const char *name)
{
	static const char *const extensions[] = { ".gz", ".xz", ".zst", ".bz2" };
	const char *base = path_base(name), *dot = strrchr(base, '.');

	for (size_t i = 0; dot != base && i < ARRAY_LEN(extensions); i++)
		if (text_equals_nocase(dot, extensions[i]))
			return strlen(dot);
	return 0;
}

bool artifact_name_is_archive(const char *name)
{
	return archive_extension_len(name) != 0;
}

/* Gives whether it was there. */
static bool cut_archive_extension(struct buf *name)
{
	size_t len = archive_extension_len(buf_text(name));

	buf_truncate(name, name->len - len);
	return len != 0;
}

/* "junit.xml.gz" loses both; "py3.12" and "junit.1of3" lose nothing. */
static void cut_file_extension(struct buf *name)
{
	const char *dot;

	buf_truncate(name, name->len - artifact_name_compression_len(buf_text(name)));
	dot = strrchr(buf_text(name), '.');
	if (dot && dot != name->data && ascii_is_alpha(dot[1]) && !strpbrk(dot, "0123456789"))
		buf_truncate(name, (size_t)(dot - name->data));
}

/* Copies the next component of *path to name. */
static bool take_component(const char **path, struct buf *name)
{
	size_t len;

	*path += strspn(*path, "/");
	len = strcspn(*path, "/");
	buf_clear(name);
	buf_add(name, *path, len);
	*path += len;
	return len != 0;
}

static void add_component(struct buf *path, size_t start, const struct buf *name)
{
	if (name->len && path->len > start)
		buf_putc(path, '/');
	buf_add(path, name->data, name->len);
}

static void cut_attempt_and_job(struct buf *name)
{
	cut_archive_extension(name);
	cut(name, find_job_id(buf_text(name)));
	cut(name, find_attempt(buf_text(name)));
}

/* Leaves of name what belongs to the configuration, and gives its shard marker. */
static struct marker cut_markers(struct buf *name, int64_t run_id, int64_t own_shard)
{
	struct marker shard;

	cut_archive_extension(name);
	shard = cut(name, find_shard(buf_text(name)));
	cut_attempt_and_job(name);
	cut(name, find_number(buf_text(name), run_id, false));
	/* In gpu-2-2of4 the shard is spoken for, and the other 2 means something else. */
	if (!shard.len)
		cut(name, find_number(buf_text(name), own_shard, true));
	return shard;
}

bool artifact_name_is_test_sign(const char *path)
{
	const char *name = path_base(path);

	return text_equals(name, ARTIFACT_NAME_OF_TEST) ||
	       text_equals(name, ARTIFACT_NAME_CRASH_MARKER);
}

int64_t artifact_name_attempt(const char *name)
{
	return find_attempt(name).number;
}

int64_t artifact_name_job_id(const char *name)
{
	struct buf stem = BUF_INIT;
	int64_t id;

	buf_puts(&stem, name);
	cut_archive_extension(&stem);
	id = find_job_id(buf_text(&stem)).number;
	buf_release(&stem);
	return id;
}

void artifact_name_add_logical(struct buf *out, const char *name)
{
	struct buf component = BUF_INIT;
	size_t start = out->len;

	while (take_component(&name, &component)) {
		size_t whole = component.len;
		const char *extension = "";

		/* The job id of junit_12345678.xml stands before an extension that counts. */
		if (!cut_archive_extension(&component) && !*name) {
			cut_file_extension(&component);
			extension = name - (whole - component.len);
		}
		cut_attempt_and_job(&component);
		buf_puts(&component, extension);
		add_component(out, start, &component);
	}
	buf_release(&component);
}

int64_t artifact_name_add_set(struct buf *out, const char *name)
{
	struct buf logical = BUF_INIT;
	int64_t shards;

	artifact_name_add_logical(&logical, name);
	shards = cut(&logical, find_shard(buf_text(&logical))).of;
	buf_puts(out, buf_text(&logical));
	buf_release(&logical);
	return shards;
}

bool artifact_name_has_marker(const char *name, size_t len)
{
	struct buf copy = BUF_INIT;
	bool found;

	buf_add(&copy, name, len);
	found = find_attempt(buf_text(&copy)).len || cut_markers(&copy, 0, 0).len;
	buf_release(&copy);
	return found;
}

void artifact_name_add_config(struct buf *out, const char *folder, int64_t run_id,
			      int64_t own_shard)
{
	struct buf name = BUF_INIT;

	while (take_component(&folder, &name)) {
		cut_markers(&name, run_id, own_shard);
		if (!text_equals(name.data, BAZEL_TRIES_FOLDER))
			add_component(out, 0, &name);
	}
	buf_release(&name);
}

int64_t artifact_name_shards(const char *name)
{
	struct buf copy = BUF_INIT;
	int64_t shards;

	buf_puts(&copy, name);
	shards = cut_markers(&copy, 0, 0).of;
	buf_release(&copy);
	return shards;
}

const char *artifact_name_find_shard(const char *path)
{
	struct buf name = BUF_INIT;
	const char *found = NULL;

	while (take_component(&path, &name)) {
		const char *start = path - name.len;

		if (cut_markers(&name, 0, 0).len)
			found = start;
	}
	buf_release(&name);
	return found;
}

bool artifact_name_is_all_markers(const char *folder, size_t len)
{
	char *copy = xstrndup(folder, len);
	struct buf left = BUF_INIT;
	bool empty;

	artifact_name_add_config(&left, copy, 0, 0);
	empty = !left.len;
	buf_release(&left);
	free(copy);
	return empty;
}

bool artifact_name_parse_shard(const char *text, int64_t *shard, int64_t *shards)
{
	struct marker pair = read_pair(text, text, "/");

	if (!pair.len || text[pair.len])
		return false;
	*shard = pair.number;
	*shards = pair.of;
	return true;
}

/*
 * The innermost shard marker counts. What is left of the name that holds it is put in set if that
 * is the file's own or an inner archive's, as it then tells one set of shards from another.
 */
static void find_innermost_shard(struct placement *placement, const char *path, bool is_member,
				 int64_t run_id, struct buf *set)
{
	struct buf name = BUF_INIT;

	while (take_component(&path, &name)) {
		struct marker shard;
		bool names_set = is_member && (cut_archive_extension(&name) || !*path);

		if (is_member && !*path)
			cut_file_extension(&name);
		shard = cut_markers(&name, run_id, 0);
		if (!shard.len)
			continue;
		placement->shard = shard.number;
		placement->shards = shard.of;
		buf_set(set, names_set ? buf_text(&name) : "");
	}
	buf_release(&name);
}

void artifact_name_place(struct placement *placement, const struct file_record *file)
{
	struct buf home = BUF_INIT, path = BUF_INIT, set = BUF_INIT;
	int64_t run_id = file->origin.run_id;
	const char *inside;

	path_normalize(&path, text_or(file->member, text_or(file->label, text_or(file->path, ""))));
	inside = buf_text(&path);
	if (file->origin.artifact) {
		buf_puts(&home, file->origin.artifact);
		inside = file->member ? inside : path_base(inside);
		/* An artifact that is a bare report has the report's name. */
		if (text_equals(home.data, inside))
			cut_file_extension(&home);
	} else {
		buf_add(&home, inside, (size_t)(path_base(inside) - inside));
		inside = path_base(inside);
	}
	placement->shard = placement->shards = 0;
	if (file->origin.artifact && file->label)
		find_innermost_shard(placement, file->label, false, run_id, &set);
	find_innermost_shard(placement, buf_text(&home), false, run_id, &set);
	find_innermost_shard(placement, inside, true, run_id, &set);

	buf_clear(&placement->config);
	artifact_name_add_config(&placement->config, buf_text(&home), run_id, placement->shard);
	if (!text_equals(buf_text(&set), path_base(buf_text(&placement->config))))
		add_component(&placement->config, 0, &set);
	buf_release(&home);
	buf_release(&path);
	buf_release(&set);
}

static size_t archive_folder_len(const struct file_record *file)
{
	return file->origin.artifact && file->label ? (size_t)(path_base(file->label) - file->label)
						    : 0;
}

const char *artifact_name_archive_folder(const struct file_record *file, struct arena *memory)
{
	size_t len = archive_folder_len(file);

	return len ? arena_strndup(memory, file->label, len) : NULL;
}

void artifact_name_add_display(struct buf *out, const struct file_record *file)
{
	if (file->member && archive_folder_len(file))
		buf_add(out, file->label, archive_folder_len(file));
	artifact_name_add_path(out, file);
}

void artifact_name_add_path(struct buf *out, const struct file_record *file)
{
	if (file->member && file->origin.artifact &&
	    !text_equals(file->member, file->origin.artifact))
		buf_printf(out, "%s/%s", file->origin.artifact, file->member);
	else
		buf_puts(out, text_or(file->member, file->path));
}

void *artifact_name_put_logical(struct table *table, const char *name)
{
	struct buf logical = BUF_INIT;
	void *value;

	artifact_name_add_logical(&logical, name);
	value = table_put(table, buf_text(&logical));
	buf_release(&logical);
	return value;
}
