#include "testid/selectors.h"

#include "testid/identity.h"

void selectors_around_id(const char *id, selector_fn *take, void *context)
{
	const char *at = strstr(id, "::");
	const char *parameters = at ? strchr(at, '[') : NULL;

	for (; at && (!parameters || at < parameters); at = strstr(at + 2, "::"))
		take(id, (size_t)(at - id), context);
	if (parameters)
		take(id, (size_t)(parameters - id), context);
}

void selectors_around_class(const char *class, selector_fn *take, void *context)
{
	for (const char *dot = class; (dot = strchr(dot, '.')); dot++)
		take(class, (size_t)(dot - class), context);
}

const char *selector_plain(const char *name)
{
	while (text_starts_with(name, "./"))
		name += strlen("./");
	return name;
}

/* "com.acme.CartTest$Empty" is also "com.acme.CartTest" and "CartTest". */
static void guess_from_class(const char *class, selector_fn *take, void *context)
{
	const char *simple = text_or(text_after(strrchr(class, '.'), "."), class);

	take(class, strlen(class), context);
	take(class, strcspn(class, "$"), context);
	take(simple, strcspn(simple, "$"), context);
}

static void guess_from_path(const char *path, size_t len, selector_fn *take, void *context)
{
	take(path, len, context);
	while (len--) {
		if (path[len] == '/') {
			take(path, len + 1, context);
			take(path, len, context);
		}
	}
}

void selectors_guess(const struct case_record *execution, selector_fn *take, void *context)
{
	static const char *const joints[] = { "::", ".", "#", " " };
	const char *class = identity_class(execution), *name = text_or(execution->name, "");
	const char *path = text_or(execution->node_id, execution->file);
	struct buf id = BUF_INIT;

	identity_add(&id, execution);
	take(buf_text(&id), id.len, context);
	for (size_t i = 0; class && i < ARRAY_LEN(joints); i++) {
		buf_set(&id, class);
		buf_printf(&id, "%s%s", joints[i], name);
		take(id.data, id.len, context);
	}
	take(name, strlen(name), context);
	if (class)
		guess_from_class(selector_plain(class), take, context);
	if (execution->suite)
		guess_from_class(selector_plain(execution->suite), take, context);
	if (text_starts_with(execution->suite, "./"))
		guess_from_path(selector_plain(execution->suite),
				strlen(selector_plain(execution->suite)), take, context);
	if (path) {
		const char *end = strstr(path = selector_plain(path), "::");

		guess_from_path(path, end ? (size_t)(end - path) : strlen(path), take, context);
	}
	buf_release(&id);
}
