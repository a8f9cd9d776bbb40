#include "runner/python_inject.h"

#include "base/fs.h"
#include "runner/assets.h"

/* coverage_startup.py knows these names too. */
#define COVERAGE_SOURCES_FILE "coverage-sources"
#define COVERAGE_STARTED_FILE "coverage-started"
#define COVERAGE_TROUBLE_FILE "coverage-trouble"

#define MAX_TROUBLE_BYTES ((size_t)64 * 1024)

/* A name is a package even beside a folder of that name, which may be its unbuilt source. */
static int write_sources(struct invocation *invocation, struct error *err)
{
	struct texts given = invocation->try->setting->coverage_sources;
	struct words sources = { 0 };
	const char *path;

	for (size_t i = 0; i < given.count; i++) {
		const char *source = given.items[i];
		char *folder =
			strchr(source, '/') || *source == '.' ? realpath(source, NULL) : NULL;

		words_add(&sources, folder ? folder : source);
		free(folder);
	}
	path = invocation_write_lines(invocation, COVERAGE_SOURCES_FILE, words_list(&sources), err);
	words_release(&sources);
	return path ? 0 : -1;
}

int python_inject(struct invocation *invocation, struct error *err)
{
	const struct try_setting *setting = invocation->try->setting;

	if (setting->with_coverage && invocation->try->number &&
	    !invocation_write(invocation, "sitecustomize.py", asset_coverage_startup_py, err))
		return -1;
	if (setting->coverage_sources.count && write_sources(invocation, err) < 0)
		return -1;
	invocation_extend_variable(invocation, "PYTHONPATH", invocation->folder, ":");
	return 0;
}

void python_inject_check_coverage(struct invocation *invocation)
{
	struct try_setting *setting = invocation->try->setting;
	struct buf trouble = BUF_INIT;
	struct error none;

	if (!setting->with_coverage || !invocation->folder)
		return;
	if (!setting->python.len)
		(void)fs_read_file(invocation_path(invocation, COVERAGE_STARTED_FILE),
				   MAX_TROUBLE_BYTES, &setting->python, &none);
	if (invocation->ending.stop || invocation->ending.child.start_error)
		return;
	if (fs_read_file(invocation_path(invocation, COVERAGE_TROUBLE_FILE), MAX_TROUBLE_BYTES,
			 &trouble, &none) < 0 &&
	    !fs_is_file(invocation_path(invocation, COVERAGE_STARTED_FILE)))
		buf_set(&trouble, "no coverage was measured: no Python process heeded PYTHONPATH");
	try_warn(invocation->try, "%s", buf_text(&trouble));
	buf_release(&trouble);
}
