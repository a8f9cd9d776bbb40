#include "checkout/failure_location.h"

#include <pthread.h>

#include "base/path.h"
#include "checkout/declaration.h"
#include "checkout/find_file.h"
#include "checkout/stack_trace.h"

#define MAX_SHALLOW_FOLDERS 2

struct failure_locator {
	char *root;
	pthread_mutex_t lock; /* Guards the rest. */
	struct source_tree *checkout;
	struct buf home; /* The file of the test being placed, if known. */
	struct buf path, located;
};

/* How well a frame tells where a test went wrong, from worst to best. */
enum rank { RANK_NONE, RANK_IN_CHECKOUT, RANK_IN_TESTS, RANK_AT_HOME };

struct place {
	struct buf *file;
	int64_t line;
	enum rank rank;
	bool runs_inward;
};

struct failure_locator *failure_locator_new(const char *root)
{
	struct failure_locator *locator = xcalloc(1, sizeof(*locator));

	locator->root = xstrdup(root);
	locator->checkout = source_tree_new(root);
	pthread_mutex_init(&locator->lock, NULL);
	return locator;
}

void failure_locator_free(struct failure_locator *locator)
{
	if (!locator)
		return;
	pthread_mutex_destroy(&locator->lock);
	source_tree_free(locator->checkout);
	buf_release(&locator->home);
	buf_release(&locator->path);
	buf_release(&locator->located);
	free(locator->root);
	free(locator);
}

/* Leaves path in locator->path, normalized and, if it lies under the root, relative. */
static const char *normalize(struct failure_locator *locator, const char *path)
{
	struct buf *out = &locator->path;
	const char *rest;

	path_normalize(out, path);
	rest = path_under(buf_text(out), locator->root);
	if (rest && source_tree_has(locator->checkout, rest))
		buf_remove(out, 0, (size_t)(rest - out->data));
	return buf_text(out);
}

/* The name of a class or a suite, or of a module that would not load, may be a path. */
static bool find_home_by_name(struct failure_locator *locator, const char *name,
			      const struct case_record *test)
{
	if (!name)
		return false;
	return (stack_trace_is_source(name) &&
		find_file_by_path(locator->checkout, normalize(locator, name), &locator->home)) ||
	       find_file_by_class(locator->checkout, name, test, &locator->home);
}

/* Sets locator->home, and tells whether that is the file which the report named. */
static bool find_home(struct failure_locator *locator, const struct case_record *test)
{
	const char *node_end = test->node_id ? strstr(test->node_id, "::") : NULL;

	buf_clear(&locator->home);
	if (test->file &&
	    find_file_by_path(locator->checkout, normalize(locator, test->file), &locator->home))
		return true;
	if (node_end) {
		buf_clear(&locator->located);
		buf_add(&locator->located, test->node_id, (size_t)(node_end - test->node_id));
		if (find_home_by_name(locator, buf_text(&locator->located), test))
			return false;
	}
	if (!find_home_by_name(locator, test->classname, test) &&
	    !find_home_by_name(locator, test->suite, test) && test->synthetic)
		find_home_by_name(locator, test->name, test);
	return false;
}

/* Sets locator->located. */
static bool locate_frame(struct failure_locator *locator, const char *given,
			 const struct case_record *test)
{
	const char *path = normalize(locator, given);

	/* A frame's path may be relative to any folder, and so be only the end of the file's. */
	if (locator->home.len && path_ends_with(locator->home.data, path)) {
		buf_set(&locator->located, locator->home.data);
		return true;
	}
	if (text_ends_with(given, ".go") && !strpbrk(given, "/\\"))
		return find_file_in_go_package(locator->checkout, given, test, &locator->located);
	return find_file_by_path(locator->checkout, path, &locator->located);
}

static bool locate_either(struct failure_locator *locator, const struct stack_trace *frame,
			  const struct case_record *test)
{
	const char *spaced = buf_text_or_null(&frame->spaced_path);

	if (spaced && locate_frame(locator, spaced, test))
		return true;
	/* The end of an absolute path is not a relative one. */
	return !(spaced && path_is_absolute(spaced)) &&
	       locate_frame(locator, frame->path.data, test);
}

static enum rank rank_of(struct failure_locator *locator, const struct case_record *test)
{
	const char *file = locator->located.data;

	if (text_equals(file, locator->home.data))
		return RANK_AT_HOME;
	/* Without a home, the test's own file may still be told from those of its helpers. */
	if (!locator->home.len &&
	    declaration_exists(source_tree_declarations(locator->checkout, file), test))
		return RANK_AT_HOME;
	return strcasestr(file, "test") || strcasestr(file, "spec") ? RANK_IN_TESTS
								    : RANK_IN_CHECKOUT;
}

/*
 * That "/opt/yarn/lib/index.js" ends in the name of a file at the checkout's top says little. Its
 * folder must look like a checkout: "/app", "/github/workspace", ".../REPO/REPO", or named as ours.
 */
static bool may_be_namesake(const struct failure_locator *locator)
{
	const char *path = buf_text(&locator->path), *end = path_base(path), *folder = end - 1;
	const char *own = path_base(locator->root);
	size_t len, slashes = 0;

	if (!path_is_absolute(path) || strchr(locator->located.data, '/'))
		return false;
	for (const char *at = path; at < end; at++)
		slashes += *at == '/';
	if (slashes <= MAX_SHALLOW_FOLDERS + 1)
		return false;
	while (folder[-1] != '/')
		folder--;
	len = (size_t)(end - folder);
	if (strlen(own) == len - 1 && !memcmp(own, folder, len - 1))
		return false;
	return (size_t)(folder - path) <= len || memcmp(folder - len - 1, folder - 1, len + 1) != 0;
}

/* Among frames of one rank, the nearest to the failure wins. */
static void choose_frame(struct failure_locator *locator, const char *text,
			 const struct case_record *test, struct place *best)
{
	const char *teardown = text ? strstr(text, "\n\n" PYTEST_TEARDOWN_MESSAGE) : NULL;
	struct stack_trace frame = { .at = text };

	while (stack_trace_next(&frame)) {
		enum rank rank;

		if (teardown && frame.at > teardown && best->rank)
			break;
		if (!locate_either(locator, &frame, test))
			continue;
		rank = rank_of(locator, test);
		if (rank == RANK_IN_CHECKOUT && may_be_namesake(locator))
			continue;
		if (rank < best->rank || (rank == best->rank && !best->runs_inward) ||
		    !source_tree_has_line(locator->checkout, locator->located.data, frame.line))
			continue;
		if (!test->synthetic &&
		    declaration_is_anothers(
			    source_tree_declarations(locator->checkout, locator->located.data),
			    frame.line, test))
			continue;
		buf_set(best->file, locator->located.data);
		*best = (struct place){ best->file, frame.line, rank, frame.runs_inward };
	}
	stack_trace_release(&frame);
}

/* GoogleTest names the test's line in an attribute, and opens the message with the assertion's. */
static int64_t assertion_line(struct failure_locator *locator, const struct case_record *test)
{
	struct stack_trace frame = { .at = test->message };
	const char *home = buf_text(&locator->home);
	int64_t line = test->line;

	if (stack_trace_next(&frame) &&
	    (*frame.at == '\n' || text_starts_with(frame.at, ": Failure")) &&
	    (text_starts_with(test->message, frame.path.data) ||
	     text_starts_with(test->message, text_or(frame.spaced_path.data, frame.path.data))) &&
	    locate_either(locator, &frame, test) && text_equals(locator->located.data, home) &&
	    source_tree_has_line(locator->checkout, home, frame.line) &&
	    !declaration_is_anothers(source_tree_declarations(locator->checkout, home), frame.line,
				     test))
		line = frame.line;
	stack_trace_release(&frame);
	return line;
}

static void choose_place(struct failure_locator *locator, const struct case_record *test,
			 struct place *best)
{
	bool reported = find_home(locator, test);
	const char *home = buf_text_or_null(&locator->home);
	int64_t line = reported && test->line ? assertion_line(locator, test) : test->line;
	bool has_line = reported && source_tree_has_line(locator->checkout, home, line);

	/* The line beside a node id is only that of the test's declaration. */
	if (has_line && test->node_id) {
		choose_frame(locator, test->details, test, best);
		if (best->rank == RANK_AT_HOME)
			return;
	} else if (!has_line) {
		choose_frame(locator, test->details, test, best);
		if (best->rank < RANK_AT_HOME)
			choose_frame(locator, test->message, test, best);
		if (best->rank == RANK_AT_HOME || !home)
			return;
		line = declaration_line(source_tree_declarations(locator->checkout, home), test);
		/* An inherited test is declared elsewhere, and its trace says where. */
		if (!line && best->rank && !reported)
			return;
	}
	buf_set(best->file, home);
	best->line = line;
}

static void look_from(struct failure_locator *locator, const char *report)
{
	path_from_checkout(&locator->path, text_or(report, ""), locator->root);
	source_tree_look_from(locator->checkout, buf_text(&locator->path));
}

void failure_locator_find(struct failure_locator *locator, struct case_record *record,
			  const char *report, struct buf *file)
{
	struct place best = { .file = file };

	buf_clear(file);
	pthread_mutex_lock(&locator->lock);
	look_from(locator, report);
	choose_place(locator, record, &best);
	pthread_mutex_unlock(&locator->lock);
	if (!file->len)
		return;
	record->line = best.line;
	if (text_equals(record->file, file->data))
		return;
	if (!record->inferred)
		record->reported_file = record->file;
	record->inferred = true;
	record->file = file->data;
}

void failure_locator_find_file(struct failure_locator *locator, const char *path,
			       const char *report, const char *folder, struct buf *file)
{
	pthread_mutex_lock(&locator->lock);
	look_from(locator, report);
	buf_clear(file);
	if (folder) {
		buf_printf(file, "%s/%s", folder, path);
		buf_set(file, normalize(locator, file->data));
	}
	if (!folder || !source_tree_has(locator->checkout, buf_text(file)))
		find_file_by_path(locator->checkout, normalize(locator, path), file);
	pthread_mutex_unlock(&locator->lock);
}

bool failure_locator_add_module(struct failure_locator *locator, const char *name, size_t len,
				struct buf *out)
{
	char *path = xstrndup(name, len);
	bool found;

	pthread_mutex_lock(&locator->lock);
	buf_clear(&locator->path);
	found = *path != '.' &&
		source_tree_find_module(locator->checkout, path, '_', &locator->path);
	if (found)
		buf_add(out, locator->path.data, len);
	pthread_mutex_unlock(&locator->lock);
	free(path);
	return found;
}
