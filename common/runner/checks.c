#include "runner/checks.h"

#include <time.h>

#include "base/clock.h"
#include "base/os.h"
#include "parse/source.h"

/* The kernel stamps files by a clock that ticks at least this often. */
#define FILE_CLOCK_TICK_MS 12
#define READ_BYTES (64 * 1024)

int checks_add_file(struct checks *checks, const char *pair, struct error *err)
{
	const char *equals = strchr(pair, '=');
	struct file_check *file;

	if (!equals || equals == pair)
		return error_set(err, "'%s' is not PATH=REGEX", pair);
	file = VECTOR_PUSH(checks->files);
	file->path = xstrndup(pair, (size_t)(equals - pair));
	return patterns_add(&file->patterns, equals + 1, err);
}

void checks_release(struct checks *checks)
{
	patterns_release(&checks->pass);
	patterns_release(&checks->fail);
	patterns_release(&checks->skip);
	for (size_t i = 0; i < checks->files.count; i++) {
		free(checks->files.items[i].path);
		patterns_release(&checks->files.items[i].patterns);
	}
	free(checks->files.items);
}

bool checks_is_fresh(const struct stat *info)
{
	return info->st_ctim.tv_sec >= time(NULL) - 1;
}

void checks_let_clock_tick(void)
{
	clock_sleep_ms(FILE_CLOCK_TICK_MS);
}

void checks_begin(struct checks *checks)
{
	bool any_is_fresh = false;

	patterns_restart(&checks->pass);
	patterns_restart(&checks->fail);
	patterns_restart(&checks->skip);
	for (size_t i = 0; i < checks->files.count; i++) {
		struct file_check *file = &checks->files.items[i];

		patterns_restart(&file->patterns);
		if (stat(file->path, &file->before) == 0)
			any_is_fresh |= checks_is_fresh(&file->before);
	}
	if (any_is_fresh)
		checks_let_clock_tick();
}

void checks_feed(struct checks *checks, const char *data, size_t len)
{
	patterns_feed(&checks->pass, data, len);
	patterns_feed(&checks->fail, data, len);
	patterns_feed(&checks->skip, data, len);
}

bool checks_is_untouched(const struct stat *before, const struct stat *after)
{
	return before->st_ino == after->st_ino && before->st_size == after->st_size &&
	       before->st_ctim.tv_sec == after->st_ctim.tv_sec &&
	       before->st_ctim.tv_nsec == after->st_ctim.tv_nsec;
}

static int feed_file(struct file_check *file, struct error *err)
{
	struct source *source = source_open(file->path, err);
	char data[READ_BYTES];
	ssize_t got = -1;

	while (source && (got = source_read(source, data, sizeof(data), err)) > 0 &&
	       !file->patterns.matched)
		patterns_feed(&file->patterns, data, (size_t)got);
	source_free(source);
	return got < 0 ? -1 : 0;
}

/* Adds what is wrong with the file, if anything is. */
static void add_file_fault(struct buf *why, struct file_check *file)
{
	struct stat after;
	struct error err;

	if (stat(file->path, &after) < 0 || !S_ISREG(after.st_mode)) {
		buf_printf(why, "the command made no file %s", file->path);
	} else if (checks_is_untouched(&file->before, &after)) {
		buf_printf(why, "%s is older than this run", file->path);
	} else if (feed_file(file, &err) < 0) {
		buf_printf(why, "%s: %s", file->path, err.message);
	} else if (!patterns_finish(&file->patterns)) {
		buf_printf(why, "%s does not match ", file->path);
		patterns_add_quoted(why, &file->patterns);
	}
}

enum checks_answer checks_finish(struct checks *checks, struct buf *why)
{
	size_t len = why->len;

	if (patterns_finish(&checks->skip)) {
		buf_printf(why, "the output matches '%s'", checks->skip.matched);
		return CHECKS_SKIP;
	}
	if (patterns_finish(&checks->fail)) {
		buf_printf(why, "the output matches '%s'", checks->fail.matched);
	} else if (checks->pass.list.count && !patterns_finish(&checks->pass)) {
		buf_puts(why, "the output does not match ");
		patterns_add_quoted(why, &checks->pass);
	}
	for (size_t i = 0; i < checks->files.count && why->len == len; i++)
		add_file_fault(why, &checks->files.items[i]);
	if (why->len > len)
		return CHECKS_FAIL;
	return checks->pass.list.count ? CHECKS_PASS : CHECKS_SILENT;
}
