#include "probe/needs.h"

#include "base/env.h"
#include "base/fs.h"
#include "probe/probe.h"

static int load(struct capabilities *found, const char *path, struct error *err)
{
	struct source *source = source_open(path, err);
	int rc = source ? capabilities_read(found, source, err) : -1;

	source_free(source);
	return rc < 0 ? error_set(err, "%s: %s", fs_display_name(path), err->message) : 0;
}

static void probe(struct capabilities *found, const struct need *needs, size_t count)
{
	const char **names = xcalloc(count, sizeof(*names));

	for (size_t i = 0; i < count; i++)
		names[i] = needs[i].name;
	probe_machine(&(struct probing){ .names = { names, count },
					 .timeout_ms = (int64_t)PROBE_TIMEOUT_SECONDS * 1000 },
		      found);
	free(names);
}

static void hand_on(const char *path)
{
	char *absolute = realpath(path, NULL);

	if (absolute)
		setenv(CAPABILITIES_VARIABLE, absolute, 1);
	free(absolute);
}

int needs_check(struct texts texts, const char *path, struct buf *why, struct buf *warning,
		struct error *err)
{
	struct need *needs = xcalloc(texts.count, sizeof(*needs));
	struct capabilities found = CAPABILITIES_INIT;
	int rc = 1;

	for (size_t i = 0; i < texts.count; i++)
		need_parse(texts.items[i], &needs[i]);
	if (!path && texts.count)
		path = env_text(CAPABILITIES_VARIABLE);
	if (path && load(&found, path, err) < 0)
		rc = -1;
	else if (path)
		hand_on(path);
	else if (texts.count)
		probe(&found, needs, texts.count);
	for (size_t i = 0; i < texts.count && rc > 0; i++)
		if (probe_is_unknown(&found, needs[i].name, warning))
			break;
	for (size_t i = 0; i < texts.count && rc > 0; i++)
		rc = need_is_met(&needs[i], &found, why);
	capabilities_release(&found);
	free(needs);
	return rc;
}
