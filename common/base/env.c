#include "base/env.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/buf.h"
#include "base/fs.h"
#include "base/number.h"
#include "base/outfile.h"
#include "base/text.h"

const char *env_text(const char *name)
{
	const char *value = getenv(name);

	return value && *value ? value : NULL;
}

int64_t env_number(const char *name)
{
	int64_t value;

	return number_parse_int(env_text(name), &value) && value > 0 ? value : 0;
}

bool env_in_workflow(void)
{
	return text_equals(env_text("GITHUB_ACTIONS"), "true");
}

int env_set_output(const char *name, const char *value, struct error *err)
{
	const char *path = env_text("GITHUB_OUTPUT");
	struct buf entry = BUF_INIT;
	struct buf fence = BUF_INIT;
	int rc;

	if (!path)
		return 0;
	if (strpbrk(value, "\r\n")) {
		/* Doubling finds a line that the value does not hold in few passes. */
		buf_puts(&fence, "testpipe_end");
		while (strstr(value, buf_text(&fence)))
			buf_repeat(&fence, '_', fence.len);
		buf_printf(&entry, "%s<<%s\n%s\n%s\n", name, fence.data, value, fence.data);
	} else {
		buf_printf(&entry, "%s=%s\n", name, value);
	}
	rc = fs_append(path, entry.data, entry.len, err);
	buf_release(&entry);
	buf_release(&fence);
	return rc;
}

char *env_checkout(void)
{
	const char *workspace = env_text("GITHUB_WORKSPACE");
	char *path = workspace ? xstrdup(workspace) : getcwd(NULL, 0);

	return path ? path : xstrdup("/");
}

char *env_work_dir(const char *chosen)
{
	const char *runner_temp = env_text("RUNNER_TEMP");

	if (chosen || !runner_temp)
		return xstrdup(chosen ? chosen : ENV_LOCAL_WORK_DIR);
	return xasprintf("%s/testpipe", runner_temp);
}

char *env_make_work_dir(const char *chosen, struct error *err)
{
	static const char ignore_file[] = ENV_LOCAL_WORK_DIR "/.gitignore";
	bool local = !chosen && !env_text("RUNNER_TEMP");
	char *dir = env_work_dir(chosen);

	if (fs_make_dirs(dir, err) < 0 || (local && access(ignore_file, F_OK) < 0 &&
					   outfile_save(ignore_file, "*\n", 2, err) < 0)) {
		free(dir);
		return NULL;
	}
	return dir;
}
