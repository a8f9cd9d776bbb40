#include "checkout/trace_parts.h"

#include "base/alloc.h"
#include "base/text.h"

/* A fold takes a line itself. */
#define LEAST_FOLDED_FRAMES 2

/* How dumps of all threads open each. Where there is no crashed, the first is the one. */
static const struct dump {
	const char *thread, *crashed, *mark;
} dumps[] = {
	{ "Thread 0x", "Current thread 0x", "(most recent call first)" },
	{ "goroutine ", NULL, "]:" },
};

/* A frame is the runner's if it opens with the one text, after its indent, and holds the other. */
static const struct {
	const char *opening, *part;
} runner_frames[] = {
	{ "File \"", "/_pytest/" },
	{ "File \"", "\\_pytest\\" },
	{ "File \"", "/pluggy/" },
	{ "File \"", "\\pluggy\\" },
	{ "File \"", "-packages/pytest" },
	{ "File \"", "-packages\\pytest" },
	{ "File \"", "/pytest_testpipe.py" },
	{ "File \"", "/bin/pytest\"" },
	{ "File \"", "/xdist/" },
	{ "File \"", "/execnet/" },
	{ "File \"", "/unittest/" },
	{ "File \"", "runpy" },
	{ "at org.junit.", "" },
	{ "at org.testng.", "" },
	{ "at org.gradle.", "" },
	{ "at org.apache.maven.surefire.", "" },
	{ "at java.base/", "reflect." },
	{ "at ", "/node_modules/jest-" },
	{ "at ", "/node_modules/@vitest/" },
	{ "at ", "/node_modules/mocha/" },
	{ "at ", "node:internal/" },
	{ "testing.tRunner", "" },
	{ "created by testing.", "" },
};

struct span {
	const char *start, *end;
};

static const char *line_end(const char *line)
{
	line += strcspn(line, "\n");
	return line + (*line == '\n');
}

static bool line_holds(const char *line, const char *part)
{
	return memmem(line, strcspn(line, "\n"), part, strlen(part)) != NULL;
}

static size_t indent_of(const char *line)
{
	return strspn(line, " \t");
}

static bool is_runner_frame(const char *line)
{
	line += indent_of(line);
	for (size_t i = 0; i < ARRAY_LEN(runner_frames); i++)
		if (text_starts_with(line, runner_frames[i].opening) &&
		    line_holds(line, runner_frames[i].part))
			return true;
	return false;
}

/* A frame's source, or its file, may follow on lines that are indented further. */
static const char *frame_end(const char *frame, const char *end)
{
	const char *at = line_end(frame);

	while (at < end && indent_of(at) > indent_of(frame))
		at = line_end(at);
	return at;
}

static void add_part(struct trace_parts *parts, struct span span, enum trace_fold fold,
		     size_t count)
{
	struct trace_part *last = parts->count ? &parts->items[parts->count - 1] : NULL;
	size_t len = (size_t)(span.end - span.start);

	if (last && !fold && !last->fold && last->text + last->len == span.start)
		last->len += len;
	else if (len)
		*VECTOR_PUSH(*parts) = (struct trace_part){ span.start, len, fold, count };
}

static void add_frames(struct trace_parts *parts, struct span span)
{
	for (const char *at = span.start; at < span.end;) {
		const char *start = at;
		size_t frames = 0;

		for (; at < span.end && is_runner_frame(at); frames++)
			at = frame_end(at, span.end);
		if (!frames)
			at = line_end(at);
		if (frames < LEAST_FOLDED_FRAMES)
			add_part(parts, (struct span){ start, at }, TRACE_OPEN, 0);
		else
			add_part(parts, (struct span){ start, at }, TRACE_RUNNER_FRAMES, frames);
	}
}

static bool opens_thread(const char *line, const struct dump *dump)
{
	return (text_starts_with(line, dump->thread) ||
		(dump->crashed && text_starts_with(line, dump->crashed))) &&
	       line_holds(line, dump->mark);
}

/* A thread ends after a blank line. */
static const char *thread_end(const char *at, const struct dump *dump)
{
	do
		at = line_end(at);
	while (*at && *at != '\n' && !opens_thread(at, dump));
	return at + strspn(at, "\n");
}

/* Of the first threads that stand together. */
struct threads {
	struct span all, crashed;
	size_t before, after;
};

static struct threads find_threads(const char *at, const struct dump *dump)
{
	struct threads threads = { 0 };

	while (*at && !opens_thread(at, dump))
		at = line_end(at);
	threads.all.start = at;
	while (opens_thread(at, dump)) {
		struct span thread = { at, thread_end(at, dump) };

		if (threads.crashed.start)
			threads.after++;
		else if (!dump->crashed || text_starts_with(at, dump->crashed))
			threads.crashed = thread;
		else
			threads.before++;
		at = thread.end;
	}
	threads.all.end = at;
	return threads;
}

void trace_parts_split(struct trace_parts *parts, const char *trace)
{
	struct span rest = { trace, strchr(trace, '\0') };

	parts->count = 0;
	for (size_t i = 0; i < ARRAY_LEN(dumps); i++) {
		struct threads threads = find_threads(trace, &dumps[i]);

		if (!threads.crashed.start)
			continue;
		add_frames(parts, (struct span){ trace, threads.all.start });
		add_frames(parts, threads.crashed);
		add_part(parts, (struct span){ threads.all.start, threads.crashed.start },
			 TRACE_OTHER_THREADS, threads.before);
		add_part(parts, (struct span){ threads.crashed.end, threads.all.end },
			 TRACE_OTHER_THREADS, threads.after);
		rest.start = threads.all.end;
		break;
	}
	add_frames(parts, rest);
}

void trace_part_add_label(struct buf *out, const struct trace_part *part)
{
	buf_printf(out,
		   part->fold == TRACE_OTHER_THREADS ? "%zu other thread%s"
						     : "%zu frame%s of the test runner",
		   part->count, text_plural((long long)part->count));
}

static void add_lines(struct buf *out, const struct trace_part *part)
{
	buf_add(out, part->text, part->len);
	if (part->text[part->len - 1] != '\n')
		buf_putc(out, '\n');
}

void trace_add_folded(struct buf *out, const char *trace, struct buf *hidden)
{
	struct trace_parts parts = { 0 };

	trace_parts_split(&parts, trace);
	for (size_t i = 0; i < parts.count; i++) {
		const struct trace_part *part = &parts.items[i];

		if (!part->fold) {
			add_lines(out, part);
			continue;
		}
		buf_printf(out, "%.*s[", (int)indent_of(part->text), part->text);
		trace_part_add_label(out, part);
		buf_puts(out, "]\n");
		if (hidden)
			add_lines(hidden, part);
	}
	free(parts.items);
}
