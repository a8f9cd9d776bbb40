/* go test. Its units are packages, and a test's id is "IMPORT/PATH::TestName/subtest". */
#include "runner/go/run.h"

#include "base/fs.h"
#include "base/path.h"
#include "runner/go/args.h"
#include "split/plan_read.h"

#define TESTS_FAILED 1
#define MAX_FILE_BYTES ((size_t)1024 * 1024 * 1024)
/* The package of files that the command names one by one. */
#define LOOSE_FILES "command-line-arguments"
/* For each package "+" if it has tests or will not load, else "-"; and its path. */
#define LIST_FORMAT "{{if or .TestGoFiles .XTestGoFiles .Error}}+{{else}}-{{end}}{{.ImportPath}}"
/* "+" and the path of each of its test files. */
#define FILES_FORMAT                                      \
	"{{range .TestGoFiles}}+{{$.Dir}}/{{.}}\n{{end}}" \
	"{{range .XTestGoFiles}}+{{$.Dir}}/{{.}}\n{{end}}"

/* What one invocation runs. All zeros is what the command says. */
struct go_choice {
	struct texts ids, packages;
	struct texts tests, skipped; /* Ids in its one package. */
};

/* What a try is to run of one package. Each table is a set of ids. */
struct go_part {
	const char *package;
	struct table wanted;  /* The tests that the plan or the list names. */
	struct table chosen;  /* Those that the try names. */
	struct table parents; /* Those that the chosen ones lie in. */
	struct table others;
	bool is_all_wanted;
};

static size_t detect(struct texts words)
{
	size_t at = command_find(words, "go");

	if (at && at < words.count && text_starts_with(words.items[at], "-C"))
		at += text_equals(words.items[at], "-C") ? 2 : 1;
	return at && at < words.count && text_equals(words.items[at], "test") ? at + 1 : 0;
}

static enum exit_meaning exit_means(int status)
{
	return status == TESTS_FAILED ? EXIT_TESTS_FAILED : EXIT_REFUSED;
}

bool go_id_is_within(const char *id, const char *outer)
{
	const char *rest = text_after(id, outer);

	return rest && (!*rest || text_starts_with(rest, strstr(outer, GO_JOINT) ? "/" : GO_JOINT));
}

/* The value of -C, which may stand on either side of "test"; or NULL. */
static const char *folder_of(const struct command *command, const struct go_args *args)
{
	const char *const *words = command->words.list.items;
	const char *folder = go_args_flag(args, "C");

	if (folder || command->is_wrapped)
		return folder;
	if (command->args_at > 3 && text_equals(words[command->args_at - 3], "-C"))
		return words[command->args_at - 2];
	return text_after(words[command->args_at - 2], "-C=");
}

static struct texts keep(struct try *try, struct texts list)
{
	const char **items = arena_alloc(&try->memory, (list.count + 1) * sizeof(*items));

	for (size_t i = 0; i < list.count; i++)
		items[i] = arena_strdup(&try->memory, list.items[i]);
	return (struct texts){ items, list.count };
}

/* The value of a flag in the command, else in GOFLAGS; or NULL. */
static const char *setting_of(struct try *try, const char *name)
{
	struct go_args args = go_args_split(command_args(try->command));

	return go_args_setting(&args, name, &try->memory);
}

/* Adds the rest of each line that go list starts with mark. With no package, for the command's. */
static int ask_list(struct try *try, const char *package, const char *format, char mark,
		    struct words *out, struct error *err)
{
	const struct command *command = try->command;
	struct go_args args = go_args_split(command_args(command));
	struct invocation *question = try_add_question(try, err);
	struct source_line line;
	struct source *source;
	int rc;

	if (!question)
		return -1;
	question->words.list.count = command->is_wrapped ? 0 : command->args_at - 1;
	if (command->is_wrapped)
		words_add(&question->words, "go");
	words_add(&question->words, "list");
	go_args_add_for_list(&question->words, &args);
	words_add_all(&question->words,
		      (struct texts){ (const char *[]){ "-e", "-f", format }, 3 });
	if (package && !text_equals(package, LOOSE_FILES))
		words_add(&question->words, package);
	else if (command->is_wrapped)
		words_add(&question->words, "./...");
	else
		words_add_all(&question->words, args.packages);
	if (try_ask(question, err) < 0 || !(source = source_open(question->output_path, err)))
		return -1;
	while ((rc = source_line(source, &line, err)) > 0)
		if (line.len > 1 && *line.text == mark)
			words_add(out, line.text + 1);
	source_free(source);
	return rc;
}

static int list(struct try *try, struct table *ids, struct error *err)
{
	struct words packages = { 0 };
	int rc = ask_list(try, NULL, LIST_FORMAT, '+', &packages, err);

	for (size_t i = 0; i < packages.list.count; i++)
		table_insert(ids, packages.list.items[i]);
	words_release(&packages);
	return rc;
}

bool go_may_have_main(struct try *try, const char *package)
{
	struct words files = { 0 };
	struct buf text = BUF_INIT;
	struct error err;
	bool may = ask_list(try, package, FILES_FORMAT, '+', &files, &err) < 0;

	for (size_t i = 0; !may && i < files.list.count; i++) {
		buf_clear(&text);
		may = fs_read_file(files.list.items[i], MAX_FILE_BYTES, &text, &err) < 0 ||
		      text_contains(text.data, "func TestMain(");
	}
	words_release(&files);
	buf_release(&text);
	return may;
}

/* -run and -skip match each level of a name by itself, and "|" parts whole names. */
static void add_pattern(struct buf *out, const char *id)
{
	const char *name = strstr(id, GO_JOINT) + strlen(GO_JOINT);

	buf_puts(out, out->len ? "|^" : "^");
	for (; *name; name++) {
		if (*name == '/')
			buf_puts(out, "$/^");
		else
			words_add_regex_literal(out, (char[]){ *name, '\0' });
	}
	buf_putc(out, '$');
}

static void add_filters(struct words *out, struct try *try, const struct go_choice *choice)
{
	struct buf run = BUF_INIT, skip = BUF_INIT;

	for (size_t i = 0; i < choice->tests.count; i++)
		add_pattern(&run, choice->tests.items[i]);
	buf_puts(&skip, setting_of(try, "skip"));
	/* The last ones hold the crash. Those for which there is no room run again. */
	for (size_t i = choice->skipped.count; i-- && skip.len < TRY_MAX_SELECTION_BYTES;)
		add_pattern(&skip, choice->skipped.items[i]);
	if (!run.len)
		buf_puts(&run, setting_of(try, "run"));
	if (run.len || setting_of(try, "run"))
		words_addf(out, "-run=%s", buf_text(&run));
	if (skip.len || setting_of(try, "skip"))
		words_addf(out, "-skip=%s", buf_text(&skip));
	buf_release(&run);
	buf_release(&skip);
}

/* Each go test empties its profile, so all but the first write one of their own. */
static void choose_profile(struct invocation *invocation, const struct go_args *args)
{
	const char *folders[] = { go_args_flag(args, "outputdir"),
				  folder_of(invocation->try->command, args) };
	const char *given = text_or(go_args_flag(args, "coverprofile"), NULL);
	struct go_run *run = invocation->state;

	invocation->measures_coverage |= given != NULL;
	if (given && !invocation_is_first(invocation)) {
		run->own_profile = invocation_path(invocation, "profile");
		run->profile = given;
	}
	for (size_t i = 0; run->profile && i < ARRAY_LEN(folders); i++) {
		if (folders[i] && !path_is_absolute(run->profile)) {
			char *path = xasprintf("%s/%s", folders[i], run->profile);

			run->profile = arena_strdup(&invocation->try->memory, path);
			free(path);
		}
	}
	if (given)
		words_addf(&invocation->words, "-coverprofile=%s",
			   text_or(run->own_profile, given));
}

static struct invocation *add_invocation(struct try *try, const struct go_choice *choice,
					 struct error *err)
{
	struct go_args args = go_args_split(command_args(try->command));
	bool shows_events = go_flag_is_on(go_args_flag(&args, "json"));
	/* -json implies -v, which would take the marks out of what the test binary prints. */
	const char *replaced =
		shows_events ? " coverprofile json run skip " : " coverprofile json run skip v ";
	struct invocation *invocation = try_add(try, err);
	struct go_run *run = arena_alloc(&try->memory, sizeof(*run));
	struct texts packages = choice->packages;

	if (!invocation)
		return NULL;
	if (!packages.count || text_equals(packages.items[0], LOOSE_FILES))
		packages = args.packages;
	invocation->state = run;
	invocation->ids = keep(try, choice->ids);
	invocation->is_filtered = true;
	run->session.folder = folder_of(try->command, &args);
	run->session.target = text_or(go_args_flag(&args, "tags"), NULL);
	run->skipped = keep(try, choice->skipped);
	run->fails_fast = go_flag_is_on(setting_of(try, "failfast"));
	run->shows_events = shows_events;
	run->is_verbose = go_flag_is_on(go_args_flag(&args, "v"));
	run->is_local = !args.packages.count && !try->command->is_wrapped;
	run->streams = run->is_local || (run->is_verbose && packages.count == 1 &&
					 !text_contains(packages.items[0], "..."));

	invocation->words.list.count = try->command->args_at;
	go_args_add_without(&invocation->words, args.before, replaced);
	words_add(&invocation->words, "-json");
	/* Any -count keeps go from answering out of its cache. */
	if ((try->number > 1 || try->setting->is_repeated) && !go_args_flag(&args, "count"))
		words_add(&invocation->words, "-count=1");
	add_filters(&invocation->words, try, choice);
	choose_profile(invocation, &args);
	words_add_all(&invocation->words, packages);
	go_args_add_without(&invocation->words, args.after, replaced);
	return invocation;
}

/* Does set have a test that the test id is a subtest of? */
static bool has_parent_in(const struct table *set, const char *id)
{
	for (const char *at = strstr(id, GO_JOINT); at && (at = strchr(at + 1, '/'));)
		if (table_find(set, id, (size_t)(at - id)) != TABLE_ABSENT)
			return true;
	return false;
}

/* Adds to set the tests of package that list has. */
static void gather(struct table *set, struct texts list, const char *package)
{
	for (size_t i = 0; i < list.count; i++)
		if (go_id_is_within(list.items[i], package) && !text_equals(list.items[i], package))
			table_insert(set, list.items[i]);
}

static void add_outermost(struct words *out, const struct table *set)
{
	for (size_t i = 0; i < set->count; i++)
		if (!has_parent_in(set, table_key(set, i)))
			words_add(out, table_key(set, i));
}

/*
 * A subtest that failed may have kept its parent from starting others, of which nobody knows. So
 * the outermost test that the job is meant to run takes its place.
 */
static void add_widened(struct table *out, struct go_part *part, const char *id)
{
	size_t len = strlen(id);

	for (const char *at = strstr(id, GO_JOINT); (at = strchr(at + 1, '/'));) {
		size_t parent = (size_t)(at - id);

		table_add(&part->parents, id, parent, NULL);
		if (part->is_all_wanted || table_find(&part->wanted, id, parent) != TABLE_ABSENT)
			len = MIN(len, parent);
	}
	table_add(out, id, len, NULL);
}

/* Adds the known tests that need not run: those within tests, or all if that is NULL. */
static void add_done(struct words *out, const struct try *try, const struct go_part *part,
		     const struct table *tests)
{
	struct table done = { 0 };

	for (size_t i = 0; i < part->others.count; i++) {
		const char *id = table_key(&part->others, i);
		/* A test that failed by itself may need all its subtests to do so again. */
		bool is_needed = table_has(&part->parents, id) ||
				 (!try->selection.goes_on && has_parent_in(&part->chosen, id));

		if (!is_needed && (!tests || has_parent_in(tests, id)))
			table_insert(&done, id);
	}
	add_outermost(out, &done);
	table_release(&done);
}

static int add_tests(struct try *try, const struct go_part *part, const struct table *tests,
		     struct error *err)
{
	struct words outermost = { 0 }, skipped = { 0 };
	int rc = 0;

	add_outermost(&outermost, tests);
	add_done(&skipped, try, part, tests);
	for (struct texts rest = words_list(&outermost); rest.count && rc == 0;) {
		struct texts some = try_take_ids(&rest);
		struct go_choice choice = {
			some, { &part->package, 1 }, some, words_list(&skipped)
		};

		rc = add_invocation(try, &choice, err) ? 0 : -1;
	}
	words_release(&outermost);
	words_release(&skipped);
	return rc;
}

/* Runs the package by the command's own -run, less the tests that are done. */
static int add_rest(struct try *try, const struct go_part *part, struct words *whole,
		    struct error *err)
{
	struct texts one = { &part->package, 1 };
	struct words skipped = { 0 };
	int rc = 0;

	add_done(&skipped, try, part, NULL);
	if (!skipped.list.count)
		words_add(whole, part->package);
	else if (!add_invocation(try,
				 &(struct go_choice){ one, one, .skipped = words_list(&skipped) },
				 err))
		rc = -1;
	words_release(&skipped);
	return rc;
}

/*
 * A package of which only some tests are to run needs an invocation of its own, or their namesakes
 * in other packages would run too. Any other is added to whole.
 */
static int add_package(struct try *try, const char *package, struct words *whole, struct error *err)
{
	const struct selection *selection = &try->selection;
	struct texts first = selection->plan ? selection->plan->tests : selection->first_ids;
	struct go_part part = { package,
				.is_all_wanted = !first.count || texts_contain(first, package) };
	bool is_chosen = texts_contain(selection->ids, package);
	/* A -run of ours would bring in the subtests that the command's leaves out. */
	bool keeps_run = part.is_all_wanted && text_contains(setting_of(try, "run"), "/");
	struct table tests = { 0 };
	int rc;

	if (is_chosen && !selection->goes_on) {
		words_add(whole, package);
		return 0;
	}
	gather(&part.wanted, first, package);
	gather(&part.chosen, selection->ids, package);
	gather(&part.others, selection->others, package);
	for (size_t i = 0; i < part.chosen.count; i++)
		add_widened(&tests, &part, table_key(&part.chosen, i));
	/* The rest of a package holds the rest of its tests. */
	rc = is_chosen || keeps_run ? add_rest(try, &part, whole, err)
				    : add_tests(try, &part, &tests, err);
	table_release(&tests);
	table_release(&part.wanted);
	table_release(&part.chosen);
	table_release(&part.parents);
	table_release(&part.others);
	return rc;
}

static int add_selection(struct try *try, struct error *err)
{
	const struct selection *selection = &try->selection;
	struct table packages = { 0 };
	struct words whole = { 0 };
	int rc = 0;

	for (size_t i = 0; i < selection->ids.count && rc == 0; i++) {
		const char *id = selection->ids.items[i], *end = strstr(id, GO_JOINT);

		table_add(&packages, id, end ? (size_t)(end - id) : strlen(id), NULL);
		if (*id == '-' || end == id)
			rc = error_set(err, "'%s' is no Go package, nor PACKAGE::TEST", id);
	}
	for (size_t i = 0; i < packages.count && rc == 0; i++)
		rc = add_package(try, table_key(&packages, i), &whole, err);
	/* Packages with no tests are not dealt, yet they must build and count in the coverage. */
	if (rc == 0 && try->number == 1 && selection->plan && selection->plan->shard == 1)
		rc = ask_list(try, NULL, LIST_FORMAT, '-', &whole, err);
	for (struct texts rest = words_list(&whole); rest.count && rc == 0;) {
		struct texts part = try_take_ids(&rest);
		struct go_choice choice = { .ids = part, .packages = part };

		rc = add_invocation(try, &choice, err) ? 0 : -1;
	}
	table_release(&packages);
	words_release(&whole);
	return rc;
}

static int prepare(struct try *try, struct error *err)
{
	static const char *const other_jobs[] = { "bench", "c", "fuzz", "h", "help", "list", "n" };
	struct go_args args = go_args_split(command_args(try->command));
	struct words packages = { 0 };
	struct invocation *invocation;
	struct go_run *run;
	int rc;

	for (size_t i = 0; i < ARRAY_LEN(other_jobs); i++)
		if (go_args_flag(&args, other_jobs[i]))
			return try_add_as_other(try, err);
	if (try->selection.ids.count)
		return add_selection(try, err);
	invocation = add_invocation(try, &(struct go_choice){ 0 }, err);
	if (!invocation)
		return -1;
	run = invocation->state;
	rc = run->fails_fast ? ask_list(try, NULL, LIST_FORMAT, '+', &packages, err) : 0;
	run->packages = keep(try, words_list(&packages));
	words_release(&packages);
	return rc;
}

/* Whoever reads a profile adds up the lines of one block. */
static int join_profile(const struct go_run *run, struct error *err)
{
	struct buf text = BUF_INIT;
	int rc = fs_read_file(run->own_profile, MAX_FILE_BYTES, &text, err);
	const char *blocks = strchr(buf_text(&text), '\n');

	if (rc == 0 && blocks) {
		blocks = fs_is_file(run->profile) ? blocks + 1 : text.data;
		rc = fs_append(run->profile, blocks, strlen(blocks), err);
	}
	buf_release(&text);
	return rc;
}

static bool collect(struct invocation *invocation, struct results *results)
{
	struct go_run *run = invocation->state;
	struct error err;

	go_show_end(run);
	if (run->profile && fs_is_file(run->own_profile) && join_profile(run, &err) < 0)
		try_warn(invocation->try, "some coverage is lost: %s", err.message);
	if (!go_read_events(invocation, results))
		return false;
	for (size_t i = 0; i < run->packages.count; i++)
		results_expect(results, run->packages.items[i]);
	if (!invocation->ending.stop && !invocation->ending.child.signal)
		results_expect_no_more(results);
	return true;
}

static bool is_one_package(const char *path)
{
	static const char *const sets[] = { "all", "cmd", "std", "tool", "work", LOOSE_FILES };

	return runner_stays_inside(path) && !text_contains(path, "...") && !strchr(path, '@') &&
	       !texts_contain((struct texts){ sets, ARRAY_LEN(sets) }, path);
}

/* The session's target is its build tags. */
static bool reproduce(const char *id, const char *tags, struct words *out)
{
	const char *end = strstr(id, GO_JOINT);
	char *package = end ? xstrndup(id, (size_t)(end - id)) : xstrdup(id);
	bool is_sure = is_one_package(package);
	struct buf pattern = BUF_INIT;

	words_add_all(out, (struct texts){ (const char *[]){ "go", "test", "-count=1" }, 3 });
	if (tags)
		words_addf(out, "-tags=%s", tags);
	if (end) {
		add_pattern(&pattern, id);
		words_add(out, "-run");
		words_add(out, pattern.data);
	}
	words_add(out, package);
	buf_release(&pattern);
	free(package);
	return is_sure;
}

const struct runner go_runner = {
	.name = "go",
	.detect = detect,
	.list = list,
	.prepare = prepare,
	.filter = go_show,
	.collect = collect,
	.exit_means = exit_means,
	.reproduce = reproduce,
	.nesting = IDS_IN_UNITS,
	.load_verb = "build",
};
