#include "runner/python_inject.h"

#include <unistd.h>

#include "base/env.h"
#include "base/fs.h"
#include "base/path.h"
#include "base/version.h"
#include "runner/assets.h"

/* The two scripts know these names too. */
#define PROBE_VARIABLE "TESTPIPE_PROBE_RUNNER"
#define COVERAGE_SOURCES_FILE "coverage-sources"
#define COVERAGE_STARTED_FILE "coverage-started"
#define COVERAGE_TROUBLE_FILE "coverage-trouble"

#define PLUGIN "pytest_testpipe"
#define DISTRIBUTION "testpipe-" TESTPIPE_VERSION ".dist-info/"
#define MAX_TROUBLE_BYTES ((size_t)64 * 1024)

/* It stands beside this program, or both are the one program that holds every tool. */
static void name_probe_runner(struct invocation *invocation)
{
	char *self = os_own_program(), *sibling;

	if (!self)
		return;
	sibling = xasprintf("%.*sprobe-runner", (int)(path_base(self) - self), self);
	if (access(sibling, X_OK) == 0)
		invocation_set_variable(invocation, PROBE_VARIABLE, sibling);
	else if (!text_equals(path_base(self), "run-tests"))
		invocation_set_variable(invocation, PROBE_VARIABLE, self);
	free(sibling);
	free(self);
}

int python_inject(struct invocation *invocation, struct error *err)
{
	const struct try_setting *setting = invocation->try->setting;
	/*
	 * pytest finds the plugin as it would an installed one. Had we named it with -p, a wrapper
	 * that replaces PYTHONPATH would make pytest fail, rather than run without it.
	 */
	const struct {
		const char *name, *text;
	} files[] = {
		{ PLUGIN ".py", asset_pytest_testpipe_py },
		{ DISTRIBUTION "METADATA",
		  "Metadata-Version: 2.1\nName: testpipe\nVersion: " TESTPIPE_VERSION "\n" },
		{ DISTRIBUTION "entry_points.txt", "[pytest11]\n" PLUGIN " = " PLUGIN "\n" },
		{ "sitecustomize.py", setting->with_coverage && invocation->try->number
					      ? asset_coverage_startup_py
					      : NULL },
	};

	/* That of a run-tests around this one. */
	invocation_set_variable(invocation, PYTHON_RUN_VARIABLE, NULL);
	for (size_t i = 0; i < ARRAY_LEN(files); i++)
		if (files[i].text &&
		    !invocation_write(invocation, files[i].name, files[i].text, err))
			return -1;
	if (setting->coverage_sources.count &&
	    !invocation_write_lines(invocation, COVERAGE_SOURCES_FILE, setting->coverage_sources,
				    err))
		return -1;
	invocation_extend_variable(invocation, "PYTHONPATH", invocation->folder, ":");
	if (env_text("PYTEST_DISABLE_PLUGIN_AUTOLOAD"))
		invocation_extend_variable(invocation, "PYTEST_PLUGINS", PLUGIN, ",");
	name_probe_runner(invocation);
	return 0;
}

void python_inject_check_coverage(struct invocation *invocation)
{
	struct buf trouble = BUF_INIT;
	struct error none;

	if (!invocation->try->setting->with_coverage || !invocation->folder ||
	    invocation->ending.stop || invocation->ending.child.start_error)
		return;
	if (fs_read_file(invocation_path(invocation, COVERAGE_TROUBLE_FILE), MAX_TROUBLE_BYTES,
			 &trouble, &none) < 0 &&
	    !fs_is_file(invocation_path(invocation, COVERAGE_STARTED_FILE)))
		buf_set(&trouble, "no coverage was measured: no Python process heeded PYTHONPATH");
	try_warn(invocation->try, "%s", buf_text(&trouble));
	buf_release(&trouble);
}
