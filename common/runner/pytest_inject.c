#include "runner/pytest_inject.h"

#include <dirent.h>
#include <unistd.h>

#include "base/env.h"
#include "base/fs.h"
#include "base/outfile.h"
#include "base/path.h"
#include "base/version.h"
#include "runner/assets.h"

/* The two scripts know these names too. */
#define FOLDER_PREFIX "run-tests-"
#define RUN_VARIABLE "TESTPIPE_RUN"
#define PROBE_VARIABLE "TESTPIPE_PROBE_RUNNER"
#define PLAN_FILE "plan.json"
#define JOURNAL_PREFIX "journal-"
#define COVERAGE_STARTED_FILE "coverage-started"
#define COVERAGE_TROUBLE_FILE "coverage-trouble"

#define PLUGIN "pytest_testpipe"
#define DISTRIBUTION "testpipe-" TESTPIPE_VERSION ".dist-info/"
#define MAX_TROUBLE_BYTES ((size_t)64 * 1024)

static int write_files(const char *folder, const char *plan, bool with_coverage, struct error *err)
{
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
		{ PLAN_FILE, plan },
		{ "sitecustomize.py", with_coverage ? asset_coverage_startup_py : NULL },
	};
	int rc = 0;

	for (size_t i = 0; i < ARRAY_LEN(files) && !rc; i++) {
		char *path = xasprintf("%s/%s", folder, files[i].name);

		if (files[i].text)
			rc = outfile_save(path, files[i].text, strlen(files[i].text), err);
		free(path);
	}
	return rc;
}

static void put_first(const char *variable, const char *value, const char *separator)
{
	const char *old = env_text(variable);
	char *joined = xasprintf("%s%s%s", value, old ? separator : "", text_or(old, ""));

	setenv(variable, joined, 1);
	free(joined);
}

/* It stands beside this program, or both are the one program that holds every tool. */
static void name_probe_runner(void)
{
	char *self = os_own_program(), *sibling;

	if (!self)
		return;
	sibling = xasprintf("%.*sprobe-runner", (int)(path_base(self) - self), self);
	if (access(sibling, X_OK) == 0)
		setenv(PROBE_VARIABLE, sibling, 1);
	else if (!text_equals(path_base(self), "run-tests"))
		setenv(PROBE_VARIABLE, self, 1);
	free(sibling);
	free(self);
}

int pytest_inject_prepare(struct pytest_inject *python, const char *plan, bool with_coverage,
			  struct error *err)
{
	char *parent = realpath(fs_temporary_dir(), NULL);
	char *folder =
		xasprintf("%s/" FOLDER_PREFIX "XXXXXX", parent ? parent : fs_temporary_dir());

	free(parent);
	/* That of a run-tests around this one. */
	unsetenv(RUN_VARIABLE);
	if (!mkdtemp(folder)) {
		error_format_errno(err, "cannot make a folder in %s (TMPDIR)", fs_temporary_dir());
		free(folder);
		return -1;
	}
	python->folder = folder;
	if (write_files(folder, plan, with_coverage, err) < 0)
		return -1;
	setenv(RUN_VARIABLE, folder, 1);
	put_first("PYTHONPATH", folder, ":");
	if (env_text("PYTEST_DISABLE_PLUGIN_AUTOLOAD"))
		put_first("PYTEST_PLUGINS", PLUGIN, ",");
	name_probe_runner();
	return 0;
}

void pytest_inject_remove_folder(struct pytest_inject *python)
{
	if (python->folder)
		fs_remove_tree(python->folder);
}

void pytest_inject_release(struct pytest_inject *python)
{
	for (size_t i = 0; i < python->journals.count; i++)
		free((char *)python->journals.items[i]);
	free(python->journals.items);
	free(python->folder);
}

struct texts pytest_inject_journals(struct pytest_inject *python)
{
	DIR *dir = python->folder ? opendir(python->folder) : NULL;
	const struct dirent *entry;

	while (dir && (entry = readdir(dir)))
		if (text_starts_with(entry->d_name, JOURNAL_PREFIX))
			*VECTOR_PUSH(python->journals) =
				xasprintf("%s/%s", python->folder, entry->d_name);
	if (dir)
		closedir(dir);
	/* A name starts with the time. */
	VECTOR_SORT(python->journals, text_compare_indirect);
	return (struct texts){ python->journals.items, python->journals.count };
}

void pytest_inject_add_coverage_trouble(struct buf *out, const struct pytest_inject *python)
{
	char *trouble = xasprintf("%s/" COVERAGE_TROUBLE_FILE, python->folder);
	char *started = xasprintf("%s/" COVERAGE_STARTED_FILE, python->folder);
	struct error none;

	if (fs_read_file(trouble, MAX_TROUBLE_BYTES, out, &none) < 0 && !fs_is_file(started))
		buf_puts(out, "no coverage was measured: no Python process heeded PYTHONPATH");
	free(trouble);
	free(started);
}
