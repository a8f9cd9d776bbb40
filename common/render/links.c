#include "render/links.h"

#include <inttypes.h>

#include "base/env.h"
#include "base/path.h"

#define MAX_ADDRESS_BYTES 2048

#define KEPT_IN_PATH "-._/"
#define KEPT_IN_ADDRESS KEPT_IN_PATH ":?#=&%+,;@~"

void link_to_web(struct buf *url, const char *address)
{
	buf_clear(url);
	if ((text_starts_with(address, "https://") || text_starts_with(address, "http://")) &&
	    strlen(address) <= MAX_ADDRESS_BYTES)
		text_add_percent_encoded(url, address, KEPT_IN_ADDRESS);
}

bool path_is_in_repository(const char *path)
{
	return path && !path_is_absolute(path) && !text_starts_with(path, "../") &&
	       !text_contains(path, "/../") && strlen(path) <= MAX_ADDRESS_BYTES;
}

/* Starts the address of one of the repository's pages, if the rest is known too. */
static bool start_link(struct buf *url, const struct origin *run, const char *page, bool known)
{
	link_to_web(url, text_or(env_text("GITHUB_SERVER_URL"), "https://github.com"));
	if (!known || !url->len || !path_is_in_repository(run->repo)) {
		buf_clear(url);
		return false;
	}
	if (url->data[url->len - 1] != '/')
		buf_putc(url, '/');
	text_add_percent_encoded(url, run->repo, KEPT_IN_PATH);
	buf_printf(url, "/%s/", page);
	return true;
}

void link_to_run(struct buf *url, const struct origin *run)
{
	if (!start_link(url, run, "actions/runs", run->run_id > 0))
		return;
	number_add_int(url, run->run_id);
	if (run->attempt > 1)
		buf_printf(url, "/attempts/%" PRId64, run->attempt);
}

void link_to_commit(struct buf *url, const struct origin *run, const char *sha)
{
	if (start_link(url, run, "commit", path_is_in_repository(sha)))
		text_add_percent_encoded(url, sha, "");
}

void link_to_lines(struct buf *url, const struct origin *run, const char *path,
		   struct line_range lines)
{
	if (!start_link(url, run, "blob",
			path_is_in_repository(run->sha) && path_is_in_repository(path)))
		return;
	text_add_percent_encoded(url, run->sha, "");
	buf_putc(url, '/');
	text_add_percent_encoded(url, path, KEPT_IN_PATH);
	if (lines.first > 0)
		buf_printf(url, "#L%" PRId64, lines.first);
	if (lines.last > lines.first)
		buf_printf(url, "-L%" PRId64, lines.last);
}

bool line_range_take(const char **list, struct line_range *range)
{
	if (!*list || !number_take(list, &range->first))
		return false;
	range->last = range->first;
	if (**list == '-') {
		++*list;
		number_take(list, &range->last);
	}
	*list += strspn(*list, ", ");
	return true;
}
