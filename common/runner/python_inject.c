#include "runner/python_inject.h"

#include <unistd.h>

#include "base/env.h"
#include "base/fs.h"
#include "base/outfile.h"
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

/*
 * pytest finds the plugin as it would an installed one. Had we named it with -p, a wrapper that
 * replaces PYTHONPATH would make pytest fail, rather than run without it. Only one that is
 * installed gets the last file, as pytest rewrites the assertions of what that lists, which is
 * slow.
 */
static int write_plugin(const char *folder, bool installs, struct error *err)
{
	static const struct {
		const char *name, *text;
	} files[] = {
		{ PLUGIN ".py", asset_pytest_testpipe_py },
		{ DISTRIBUTION "METADATA",
		  "Metadata-Version: 2.1\nName: testpipe\nVersion: " TESTPIPE_VERSION "\n" },
		{ DISTRIBUTION "entry_points.txt", "[pytest11]\n" PLUGIN " = " PLUGIN "\n" },
		/* What pip uninstall removes. */
		{ DISTRIBUTION "RECORD", PLUGIN ".py,,\n" DISTRIBUTION "METADATA,,\n" DISTRIBUTION
						"entry_points.txt,,\n" DISTRIBUTION "RECORD,,\n" },
	};
	int rc = 0;

	for (size_t i = 0; i < ARRAY_LEN(files) - !installs && !rc; i++) {
		char *path = xasprintf("%s/%s", folder, files[i].name);

		rc = outfile_save(path, files[i].text, strlen(files[i].text), err);
		free(path);
	}
	return rc;
}

int python_install_plugin(struct try_setting *setting, struct buf *folder, struct error *err)
{
	struct invocation *question;
	struct try try;
	int rc = -1;

	try_init(&try, setting, 0);
	question = try_add_question(&try, err);
	if (!question)
		goto out;
	words_add(&question->words, "-c");
	words_add(&question->words, "import sysconfig; print(sysconfig.get_path('purelib'))");
	if (try_ask(question, err) < 0 ||
	    fs_read_file(question->output_path, MAX_TROUBLE_BYTES, folder, err) < 0)
		goto out;
	text_trim(folder);
	rc = fs_is_dir(buf_text(folder))
		     ? write_plugin(folder->data, true, err)
		     : error_set(err,
				 "%s named no folder of packages; give a Python as the command",
				 setting->command.program);
out:
	try_release(&try);
	return rc;
}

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

	/* That of a run-tests around this one. */
	invocation_set_variable(invocation, PYTHON_RUN_VARIABLE, NULL);
	if (write_plugin(invocation->folder, false, err) < 0)
		return -1;
	if (setting->with_coverage && invocation->try->number &&
	    !invocation_write(invocation, "sitecustomize.py", asset_coverage_startup_py, err))
		return -1;
	if (setting->coverage_sources.count && write_sources(invocation, err) < 0)
		return -1;
	invocation_extend_variable(invocation, "PYTHONPATH", invocation->folder, ":");
	if (env_text("PYTEST_DISABLE_PLUGIN_AUTOLOAD"))
		invocation_extend_variable(invocation, "PYTEST_PLUGINS", PLUGIN, ",");
	name_probe_runner(invocation);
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
