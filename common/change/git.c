#include "change/git.h"

#include <unistd.h>

#include "base/base64.h"
#include "base/env.h"
#include "base/fs.h"
#include "base/text.h"
#include "process/child.h"

#define BLOCK_BYTES ((size_t)64 * 1024)
#define MAX_COMPLAINT_BYTES 300
#define SHORTEST_HASH 7
#define LONGEST_HASH 64

bool git_is_hash(const char *text)
{
	size_t len = text ? strspn(text, "0123456789abcdefABCDEF") : 0;

	return len >= SHORTEST_HASH && len <= LONGEST_HASH && !text[len];
}

static int read_back(int fd, struct buf *out, struct error *err)
{
	ssize_t got = lseek(fd, 0, SEEK_SET);

	buf_clear(out);
	while (got >= 0 && (got = fs_read(fd, buf_reserve(out, BLOCK_BYTES), BLOCK_BYTES)) > 0) {
		buf_advance(out, (size_t)got);
		if (out->len > GIT_MAX_OUTPUT_BYTES)
			return error_set(err, "git gives more than %zu bytes",
					 GIT_MAX_OUTPUT_BYTES);
	}
	return got < 0 ? error_errno(err, "cannot read what git gives") : 0;
}

static int complain(int said, const struct child_end *end, struct error *err)
{
	struct buf text = BUF_INIT;

	(void)read_back(said, &text, err);
	if (!text.len)
		child_add_end(&text, end);
	error_format(err, "git: %.*s", (int)MIN(strcspn(text.data, "\n"), MAX_COMPLAINT_BYTES),
		     text.data);
	buf_release(&text);
	return -1;
}

static int run(const char *folder, const char *const *arguments, struct buf *out, struct error *err)
{
	int printed = fs_open_scratch(err), said = fs_open_scratch(err), rc = -1;
	VECTOR(const char *) argv = { 0 };

	*VECTOR_PUSH(argv) = "git";
	*VECTOR_PUSH(argv) = "-C";
	*VECTOR_PUSH(argv) = folder;
	do
		*VECTOR_PUSH(argv) = *arguments;
	while (*arguments++);
	if (printed >= 0 && said >= 0) {
		struct child_end end = child_run_into(argv.items, printed, said);

		rc = end.status ? complain(said, &end, err) : read_back(printed, out, err);
	}
	close(printed);
	close(said);
	free(argv.items);
	return rc;
}

static const char *checkout(void)
{
	return text_or(env_text("GITHUB_WORKSPACE"), ".");
}

int git_ask(const char *const *arguments, struct buf *out, struct error *err)
{
	return run(checkout(), arguments, out, err);
}

/* Unlike git diff, diff-tree obeys none of the user's settings for display. */
static int diff_in(const char *folder, const char *from, const char *to, struct buf *diff,
		   struct error *err)
{
	return run(folder,
		   (const char *const[]){ "diff-tree", "-r", "-M", "-U0", from, to, "--", NULL },
		   diff, err);
}

int git_diff(const char *from, const char *to, struct buf *diff, struct error *err)
{
	return diff_in(checkout(), from, to, diff, err);
}

/* Other processes can read a command line, so the token goes into the private repository. */
static int configure(const char *folder, const char *server, const char *repo, const char *token,
		     struct error *err)
{
	char *login = xasprintf("x-access-token:%s", text_or(token, ""));
	char *path = xasprintf("%s/config", folder);
	struct buf config = BUF_INIT;
	int rc;

	buf_printf(&config, "[remote \"origin\"]\nurl = \"%s/%s\"\n", server, repo);
	buf_puts(&config, "[http]\nlowSpeedLimit = 1024\nlowSpeedTime = 30\n");
	if (token) {
		buf_puts(&config, "extraHeader = Authorization: Basic ");
		base64_add(&config, login, strlen(login));
		buf_putc(&config, '\n');
	}
	rc = fs_append(path, config.data, config.len, err);
	buf_release(&config);
	free(path);
	free(login);
	return rc;
}

int git_diff_remote(const char *repo, const char *token, const char *from, const char *to,
		    struct buf *diff, struct error *err)
{
	const char *const init[] = { "init", "--quiet", "--bare", NULL };
	const char *const fetch[] = {
		"fetch",  "--quiet", "--no-tags", "--depth=1", "--filter=blob:none",
		"origin", from,	     to,	  NULL
	};
	const char *server = env_text("GITHUB_SERVER_URL");
	char *folder = xasprintf("%s/testpipe-git-XXXXXX", fs_temporary_dir());
	int rc = -1;

	if (!server) {
		error_format(err, "GITHUB_SERVER_URL is not set");
	} else if (!mkdtemp(folder)) {
		error_format_errno(err, "cannot make %s", folder);
	} else {
		if (run(folder, init, diff, err) == 0 &&
		    configure(folder, server, repo, token, err) == 0 &&
		    run(folder, fetch, diff, err) == 0)
			rc = diff_in(folder, from, to, diff, err);
		fs_remove_tree(folder);
	}
	free(folder);
	return rc;
}

int git_parse_diff(struct cov_diff *diff, const struct buf *text, struct error *err)
{
	struct source *source = source_from_memory(buf_text(text), text->len);
	int rc = cov_diff_read(diff, source, err);

	if (rc < 0)
		cov_diff_release(diff);
	source_free(source);
	return rc;
}
