#include "checkout/failure_location.h"

#include <pthread.h>

#include "base/path.h"
#include "checkout/declaration.h"
#include "checkout/find_file.h"
#include "checkout/stack_trace.h"

#define MAX_SHALLOW_FOLDERS 2

struct places {
	char *root;
	pthread_mutex_t lock; /* Guards the rest. */
	struct checkout *checkout;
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

struct places *places_new(const char *root)
{
	struct places *places = xcalloc(1, sizeof(*places));

	places->root = xstrdup(root);
	places->checkout = checkout_new(root);
	pthread_mutex_init(&places->lock, NULL);
	return places;
}

void places_free(struct places *places)
{
	if (!places)
		return;
	pthread_mutex_destroy(&places->lock);
	checkout_free(places->checkout);
	buf_release(&places->home);
	buf_release(&places->path);
	buf_release(&places->located);
	free(places->root);
	free(places);
}

/* Leaves path in places->path, normalized and, if it lies under the root, relative. */
static const char *normalize(struct places *places, const char *path)
{
	struct buf *out = &places->path;
	const char *rest;

	path_normalize(out, path);
	rest = path_under(buf_text(out), places->root);
	if (rest && checkout_has(places->checkout, rest))
		buf_remove(out, 0, (size_t)(rest - out->data));
	return buf_text(out);
}

/* The name of a class or a suite, or of a module that would not load, may be a path. */
static bool find_home_by_name(struct places *places, const char *name,
			      const struct case_record *test)
{
	if (!name)
		return false;
	return (trace_is_source(name) &&
		locate_path(places->checkout, normalize(places, name), &places->home)) ||
	       locate_class(places->checkout, name, test, &places->home);
}

/* Sets places->home, and tells whether that is the file which the report named. */
static bool find_home(struct places *places, const struct case_record *test)
{
	const char *node_end = test->node_id ? strstr(test->node_id, "::") : NULL;

	buf_clear(&places->home);
	if (test->file &&
	    locate_path(places->checkout, normalize(places, test->file), &places->home))
		return true;
	if (node_end) {
		buf_clear(&places->located);
		buf_add(&places->located, test->node_id, (size_t)(node_end - test->node_id));
		if (find_home_by_name(places, buf_text(&places->located), test))
			return false;
	}
	if (!find_home_by_name(places, test->classname, test) &&
	    !find_home_by_name(places, test->suite, test) && test->synthetic)
		find_home_by_name(places, test->name, test);
	return false;
}

/* A frame's path may be relative to any folder, and so be only the end of the file's. */
static bool is_end_of(const char *file, const char *path)
{
	size_t before = strlen(file) - strlen(path);

	return text_ends_with(file, path) && (!before || file[before - 1] == '/');
}

/* Sets places->located. */
static bool locate_frame(struct places *places, const char *given, const struct case_record *test)
{
	const char *path = normalize(places, given);

	if (places->home.len && is_end_of(places->home.data, path)) {
		buf_set(&places->located, places->home.data);
		return true;
	}
	if (text_ends_with(given, ".go") && !strpbrk(given, "/\\"))
		return locate_in_go_package(places->checkout, given, test, &places->located);
	return locate_path(places->checkout, path, &places->located);
}

static bool locate_either(struct places *places, const struct trace *frame,
			  const struct case_record *test)
{
	const char *spaced = buf_text_or_null(&frame->spaced_path);

	if (spaced && locate_frame(places, spaced, test))
		return true;
	/* The end of an absolute path is not a relative one. */
	return !(spaced && path_is_absolute(spaced)) &&
	       locate_frame(places, frame->path.data, test);
}

static enum rank rank_of(struct places *places, const struct case_record *test)
{
	const char *file = places->located.data;

	if (text_equals(file, places->home.data))
		return RANK_AT_HOME;
	/* Without a home, the test's own file may still be told from those of its helpers. */
	if (!places->home.len && declaration_exists(checkout_text(places->checkout, file), test))
		return RANK_AT_HOME;
	return strcasestr(file, "test") || strcasestr(file, "spec") ? RANK_IN_TESTS
								    : RANK_IN_CHECKOUT;
}

/*
 * That "/opt/yarn/lib/index.js" ends in the name of a file at the checkout's top says little. Its
 * folder must look like a checkout: "/app", "/github/workspace", ".../REPO/REPO", or named as ours.
 */
static bool may_be_namesake(const struct places *places)
{
	const char *path = buf_text(&places->path), *end = path_base(path), *folder = end - 1;
	const char *own = path_base(places->root);
	size_t len, slashes = 0;

	if (!path_is_absolute(path) || strchr(places->located.data, '/'))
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
static void choose_frame(struct places *places, const char *text, const struct case_record *test,
			 struct place *best)
{
	const char *teardown = text ? strstr(text, "\n\n" PYTEST_TEARDOWN_MESSAGE) : NULL;
	struct trace frame = { .at = text };

	while (trace_next(&frame)) {
		enum rank rank;

		if (teardown && frame.at > teardown && best->rank)
			break;
		if (!locate_either(places, &frame, test))
			continue;
		rank = rank_of(places, test);
		if (rank == RANK_IN_CHECKOUT && may_be_namesake(places))
			continue;
		if (rank < best->rank || (rank == best->rank && !best->runs_inward) ||
		    !checkout_has_line(places->checkout, places->located.data, frame.line))
			continue;
		buf_set(best->file, places->located.data);
		*best = (struct place){ best->file, frame.line, rank, frame.runs_inward };
	}
	trace_release(&frame);
}

static void choose_place(struct places *places, const struct case_record *test, struct place *best)
{
	bool reported = find_home(places, test);
	const char *home = buf_text_or_null(&places->home);
	int64_t line = test->line;

	if (!reported || !checkout_has_line(places->checkout, home, line)) {
		choose_frame(places, test->details, test, best);
		if (best->rank < RANK_AT_HOME)
			choose_frame(places, test->message, test, best);
		if (best->rank == RANK_AT_HOME || !home)
			return;
		line = declaration_line(checkout_text(places->checkout, home), test);
		/* An inherited test is declared elsewhere, and its trace says where. */
		if (!line && best->rank && !reported)
			return;
	}
	buf_set(best->file, home);
	best->line = line;
}

void places_find(struct places *places, struct case_record *record, struct buf *file)
{
	struct place best = { .file = file };

	buf_clear(file);
	pthread_mutex_lock(&places->lock);
	choose_place(places, record, &best);
	pthread_mutex_unlock(&places->lock);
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

/* Tries a slash for each "_" from name on that ends the name of a folder. */
static bool restore_slashes(struct checkout *checkout, char *path, char *name)
{
	if (checkout_has(checkout, path))
		return true;
	for (char *at = name; *at && (at = strchr(at + 1, '_'));) {
		bool is_folder;

		*at = '\0';
		is_folder = checkout_has_folder(checkout, path);
		*at = '/';
		if (is_folder && restore_slashes(checkout, path, at + 1))
			return true;
		*at = '_';
	}
	return false;
}

bool places_add_module(struct places *places, const char *name, size_t len, struct buf *out)
{
	char *path = xasprintf("%.*s.py", (int)len, name);
	bool found;

	pthread_mutex_lock(&places->lock);
	found = *path != '.' && !strchr(path, '/') && restore_slashes(places->checkout, path, path);
	pthread_mutex_unlock(&places->lock);
	if (found)
		buf_add(out, path, len);
	free(path);
	return found;
}
