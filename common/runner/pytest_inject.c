#include "runner/pytest_inject.h"

#include <unistd.h>

#include "base/env.h"
#include "base/fs.h"
#include "base/outfile.h"
#include "base/path.h"
#include "base/version.h"
#include "runner/assets.h"

/* The plugin knows this name too. */
#define PROBE_VARIABLE "TESTPIPE_PROBE_RUNNER"

#define PLUGIN "pytest_testpipe"
#define DISTRIBUTION "testpipe-" TESTPIPE_VERSION ".dist-info/"
#define MAX_ANSWER_BYTES ((size_t)64 * 1024)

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

int pytest_install_plugin(struct try_setting *setting, struct buf *folder, struct error *err)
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
	    fs_read_file(question->output_path, MAX_ANSWER_BYTES, folder, err) < 0)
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

int pytest_inject(struct invocation *invocation, struct error *err)
{
	/* That of a run-tests around this one. */
	invocation_set_variable(invocation, PYTEST_RUN_VARIABLE, NULL);
	if (env_text("PYTEST_DISABLE_PLUGIN_AUTOLOAD"))
		invocation_extend_variable(invocation, "PYTEST_PLUGINS", PLUGIN, ",");
	name_probe_runner(invocation);
	return write_plugin(invocation->folder, false, err);
}
