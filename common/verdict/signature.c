#include "verdict/signature.h"

#include <inttypes.h>
#include <strings.h>

#include "base/hash.h"
#include "base/utf8.h"
#include "verdict/masking.h"

/* Lines of a comparison that are taken, and how far below the first line they are looked for. */
#define MAX_COMPARISON_LINES 4
#define MAX_COMPARISON_REACH 50

/* Of a trace's other exceptions, so many are looked at. */
#define MAX_OTHER_EXCEPTIONS 50

/* Of a Go test's log, so many last lines are looked at, and so many words of an ordinary one. */
#define MAX_LOGGED_LINES 16
#define MAX_LOGGED_WORDS 3

#define LOAD_FAILURE_MESSAGE "collection failure"

/* What Vitest's JUnit has in place of "at ". */
#define FRAME_ARROW "❯ "

/* Frames of these are the same for every failed assertion. */
static const char *const assertion_libraries[] = {
	"org.junit.",	"junit.framework.", "org.opentest4j.",	"org.testng.",
	"org.assertj.", "org.hamcrest.",    "NUnit.Framework.", "Xunit.",
	"node:",	"node_modules",	    "/unittest/",
};

/* Converters such as go-junit-report give every failure the same one of these as its message. */
static const char *const empty_messages[] = {
	"failed", "failure", "error", "test failed", "test failure",
};

/* How the lines open that say what an assertion compared. Bats quotes the command that failed. */
static const char *const compared[] = {
	"Expected", "expected", "Received", "Actual", "actual", "got:",
	"but:",	    "But was:", "Locator:", "- ",     "+ ",	"`",
};

static const char *const trouble_words[] = {
	"fail",	 "error", "exception", "assert",    "expect",
	"panic", "fatal", "timeout",   "timed out", "want",
};

/* What "go test" writes around a test's own output. */
static const char *const go_markers[] = {
	"=== RUN ",   "=== PAUSE ", "=== CONT ",  "=== NAME ",
	"--- FAIL: ", "--- PASS: ", "--- SKIP: ",
};

static bool opens_with_any(const char *line, const char *const *openings, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (text_starts_with(line, openings[i]))
			return true;
	return false;
}

static size_t line_length(const char *line)
{
	return strcspn(line, "\r\n");
}

static const char *next_line(const char *line)
{
	return text_skip_space(line + line_length(line));
}

/* "src/a.py:12: ValueError", as pytest, Go and C's assert write it. */
static bool opens_with_place(const char *line)
{
	size_t len = strcspn(line, ": \r\n");

	if (len == 1 && line[1] == ':')
		len = 2 + strcspn(line + 2, ": \r\n");
	return line[len] == ':' && ascii_is_digit(line[len + 1]) && memchr(line, '.', len);
}

/* What follows the opening of a frame of the JVM, .NET or JavaScript; else NULL. */
static const char *call_in(const char *line)
{
	return text_starts_with(line, "at ") ? line + strlen("at ") : text_after(line, FRAME_ARROW);
}

static bool is_frame(const char *line)
{
	return call_in(line) || text_starts_with(line, "File \"") || opens_with_place(line);
}

static bool is_own_frame(const char *line)
{
	return is_frame(line) && !text_contains_any(line, line_length(line), assertion_libraries,
						    ARRAY_LEN(assertion_libraries));
}

/* Python lists the innermost frame last; the JVM, .NET and JavaScript list it first. */
static const char *innermost_frame(const char *details)
{
	VECTOR(const char *) lines = { 0 };
	const char *frame = NULL;

	for (const char *line = text_skip_space(details); *line && !frame; line = next_line(line)) {
		if (!call_in(line))
			*VECTOR_PUSH(lines) = line;
		else if (is_own_frame(line))
			frame = line;
	}
	while (!frame && lines.count)
		if (is_own_frame(lines.items[--lines.count]))
			frame = lines.items[lines.count];
	free(lines.items);
	return text_or(frame, "");
}

static bool says_nothing(const char *message)
{
	size_t len = line_length(message);

	for (size_t i = 0; i < ARRAY_LEN(empty_messages) && !*next_line(message); i++)
		if (len == strlen(empty_messages[i]) &&
		    !strncasecmp(message, empty_messages[i], len))
			return true;
	return !len;
}

static bool is_go_marker(const char *line)
{
	return opens_with_any(line, go_markers, ARRAY_LEN(go_markers));
}

/* testify writes a bare place, the callers under "Error Trace:", and only then what is wrong. */
static const char *skip_testify_trace(const char *line)
{
	if (!text_starts_with(line, "Error Trace:") &&
	    !text_starts_with(next_line(line), "Error Trace:"))
		return line;
	for (const char *at = line; *at; at = next_line(at))
		if (text_starts_with(at, "Error:"))
			return text_skip_space(text_after(at, "Error:"));
	return line;
}

/* GoogleTest gives an assertion's "FILE:LINE" a line of its own. */
static bool is_bare_location(const char *line)
{
	size_t len = line_length(line), digits = 0;

	if (len > strlen(": Failure") &&
	    text_starts_with(line + len - strlen(": Failure"), ": Failure"))
		len -= strlen(": Failure");
	while (digits < len && ascii_is_digit(line[len - 1 - digits]))
		digits++;
	return digits && digits < len && line[len - 1 - digits] == ':' && memchr(line, '.', len) &&
	       !memchr(line, ' ', len);
}

/* "E   a.b.SomeError: ...", as pytest marks the exception in a trace; else NULL. */
static const char *marked_exception(const char *line)
{
	const char *name = text_after(line, "E   "), *end = name;

	while (end && (ascii_is_alnum(*end) || *end == '.' || *end == '_'))
		end++;
	return end != name && (*end == ':' || !line_length(end)) ? name : NULL;
}

/* Of a module that would not load, the message says only that, and the trace ends with why. */
static const char *find_load_error(const char *details)
{
	const char *error = NULL;

	for (const char *line = details; *line; line = next_line(line))
		error = text_or(marked_exception(line), error);
	return error;
}

static bool tells_of_trouble(const char *line)
{
	for (const char *at = line; *at && *at != '\n' && *at != '\r'; at++)
		for (size_t i = 0; i < ARRAY_LEN(trouble_words); i++)
			if ((*at | 0x20) == *trouble_words[i] &&
			    !strncasecmp(at, trouble_words[i], strlen(trouble_words[i])))
				return true;
	return false;
}

/* The text of "a_test.go:9: TEXT", which t.Log and t.Error write alike; else NULL. */
static const char *logged_text(const char *line)
{
	const char *colon = line + strcspn(line, ": \r\n");

	if (*colon != ':' || colon - line < 3 || !text_starts_with(colon - 3, ".go"))
		return NULL;
	return text_after(colon + 1 + strspn(colon + 1, "0123456789"), ": ");
}

/* Like signature_headline(), but empty where nothing tells one failure from another. */
static const char *telling_line(const char *message, const char *details)
{
	const char *line = text_skip_space(text_or(message, ""));

	if (details && text_equals(line, LOAD_FAILURE_MESSAGE))
		line = text_or(find_load_error(details), line);
	if (says_nothing(line))
		line = text_skip_space(text_or(details, ""));
	while (is_go_marker(line) || (is_bare_location(line) && *next_line(line)))
		line = next_line(line);
	if (text_starts_with(line, "Traceback ("))
		while (*next_line(line))
			line = next_line(line);
	return says_nothing(line) ? "" : skip_testify_trace(line);
}

const char *signature_headline(const struct test_record *test)
{
	const char *line = text_or(telling_line(test->message, test->details),
				   text_skip_space(text_or(test->message, "")));

	if (logged_text(line) && !tells_of_trouble(logged_text(line)))
		for (const char *at = text_or(test->details, ""); *at; at = next_line(at))
			if (logged_text(at) && tells_of_trouble(logged_text(at)))
				return at;
	return *line ? line : NULL;
}

/* Adds as much of a line as there is room for. */
static void add_line(char *part, const char *joint, const char *line)
{
	size_t used = strlen(part), len = line_length(line);

	if (!len || used + strlen(joint) >= SIGNATURE_MAX_LINE_BYTES)
		return;
	memcpy(part + used, joint, strlen(joint) + 1);
	used += strlen(joint);
	memcpy(part + used, line, utf8_floor(line, MIN(len, SIGNATURE_MAX_LINE_BYTES - used)));
}

static bool is_same_line(const char *a, const char *b)
{
	return line_length(a) == line_length(b) && !memcmp(a, b, line_length(a));
}

/* The line after headline, in the details where the message has only that one. */
static const char *line_after(const char *headline, const char *details)
{
	const char *again = *next_line(headline) ? NULL
						 : memmem(details, strlen(details), headline,
							  line_length(headline));

	return next_line(again ? again : headline);
}

/*
 * Many a first line is the same for every assertion of its kind, as
 * "expect(received).toBe(expected)" and "Not equal:" are. What was compared follows it.
 */
static void add_comparison(char *part, const char *headline, const char *details)
{
	size_t len = line_length(headline), added = 0, seen = 0;
	bool announces;

	/* Chai's first line has both sides, and only some reporters repeat them. */
	if (text_starts_with(headline, "AssertionError: expected "))
		return;
	while (len && ascii_is_space(headline[len - 1]))
		len--;
	announces = len && headline[len - 1] == ':';
	for (const char *line = line_after(headline, details);
	     *line && !is_frame(line) && !text_starts_with(line, "Call log:") &&
	     added < MAX_COMPARISON_LINES && seen++ < MAX_COMPARISON_REACH;
	     line = next_line(line))
		if (announces || opens_with_any(line, compared, ARRAY_LEN(compared)))
			add_line(part, added++ || !announces ? "; " : " ", line);
}

/* Output opens with the same greeting whatever goes wrong later. */
static const char *find_trouble(const char *output)
{
	const char *last = output;

	for (const char *line = output; *line; line = next_line(line)) {
		if (is_go_marker(line))
			continue;
		if (tells_of_trouble(line))
			return skip_testify_trace(is_bare_location(line) && *next_line(line)
							  ? next_line(line)
							  : line);
		last = line;
	}
	return last;
}

/* The last statement that the trace marks: ">   assert x" in pytest, "> 12 | expect(x)" in Node. */
static const char *marked_statement(const char *details)
{
	const char *statement = "";

	for (const char *line = text_skip_space(details); *line; line = next_line(line))
		if (text_starts_with(line, "> "))
			statement = text_skip_space(line + 1);
	return statement;
}

/* A JUnit reporter may leave out of the message the "TypeError: " that the JSON beside it keeps. */
static const char *with_error_class(const char *headline, const char *details)
{
	for (const char *line = text_skip_space(details); *line; line = next_line(line)) {
		const char *end = line;

		while (ascii_is_alnum(*end))
			end++;
		if ((size_t)(end - line) >= strlen("Error") &&
		    text_starts_with(end - strlen("Error"), "Error: ") &&
		    is_same_line(end + strlen(": "), headline))
			return line;
	}
	return headline;
}

/* "at f (/w/a.js:2:9)" and "❯ f a.js:2:9" are one frame, and both become "f a.js:2:9". */
static void add_frame(char *part, const char *frame)
{
	const char *call = call_in(frame);
	const char *end = frame + line_length(frame), *word, *file, *colon;
	char *plain;

	end -= end > frame && end[-1] == ')';
	for (word = end; word > frame && !strchr(" (", word[-1]);)
		word--;
	for (file = end; file > word && !strchr("/\\", file[-1]);)
		file--;
	colon = memchr(file, ':', (size_t)(end - file));
	if (!call || word < call || !colon || !memchr(colon + 1, ':', (size_t)(end - colon - 1))) {
		add_line(part, "", frame);
		return;
	}
	plain = xasprintf("%.*s%.*s", (int)(word - call) - (word[-1] == '('), call,
			  (int)(end - file), file);
	add_line(part, "", plain);
	free(plain);
}

/* pytest marks each line of an exception with an "E". */
static bool is_marked(const char *line)
{
	return text_starts_with(line, "E   ") || (*line == 'E' && line_length(line) == 1);
}

/* The exception that starts on this line, if it is a cause or pytest marks it; else NULL. */
static const char *exception_at(const char *line, const char *previous)
{
	const char *next = next_line(line);

	if (is_marked(line))
		return is_marked(previous) || line_length(line) == 1 ? NULL
								     : text_skip_space(line + 1);
	if (text_starts_with(next, "The above exception was") ||
	    text_starts_with(next, "During handling of the above"))
		return is_marked(previous) ? NULL : line;
	return text_after(line, "Caused by: ");
}

static void add_if_new(char *part, const char *line)
{
	struct buf known = BUF_INIT, masked = BUF_INIT;

	masking_add_line(&known, part, "");
	masking_add_line(&masked, line, "");
	if (!memmem(known.data, known.len, masked.data, masked.len - 1))
		add_line(part, "; ", line);
	buf_release(&known);
	buf_release(&masked);
}

/*
 * One message can stand for several errors: those that an exception wraps, those of later subtests
 * and that of a teardown. Each that reads differently is added.
 */
static void add_other_exceptions(char *part, const char *details)
{
	const char *found[MAX_OTHER_EXCEPTIONS], *previous = "";
	size_t count = 0, marked = 0;

	for (const char *line = text_skip_space(details); *line && count < ARRAY_LEN(found);
	     previous = line, line = next_line(line))
		if ((found[count] = exception_at(line, previous))) {
			marked += is_marked(line);
			count++;
		}
	/* The message's own, which may be worded differently there. */
	if (count == 1 && marked)
		return;
	for (size_t i = 0; i < count; i++)
		add_if_new(part, found[i]);
}

/*
 * Any line that a Go test logged may be its error, the later the likelier. One that does not read
 * like an error counts by its first words, since names that differ by chance come after them.
 */
static void add_logged_lines(char *part, const char *output)
{
	const char *last[MAX_LOGGED_LINES];
	size_t count = 0;

	for (const char *line = text_skip_space(output); *line; line = next_line(line))
		if (logged_text(line))
			last[count++ % ARRAY_LEN(last)] = logged_text(line);
	for (size_t i = 1; i <= MIN(count, ARRAY_LEN(last)); i++) {
		const char *text = last[(count - i) % ARRAY_LEN(last)];
		size_t len = 0;
		char *opening;

		for (int words = 0; words < MAX_LOGGED_WORDS; words++) {
			len += strspn(text + len, " ");
			len += strcspn(text + len, " \r\n");
		}
		opening = xstrndup(text, tells_of_trouble(text) ? line_length(text) : len);
		add_if_new(part, opening);
		free(opening);
	}
}

struct signature_parts signature_parts(const char *message, const char *details, bool is_output)
{
	struct signature_parts parts = { 0 };
	const char *headline = telling_line(message, details), *trouble;

	if (!*headline)
		return parts;
	details = text_or(details, "");
	is_output |= logged_text(headline) != NULL;
	trouble = headline = with_error_class(headline, details);
	add_line(parts.line, "", headline);
	if (is_output && !tells_of_trouble(headline) && *text_skip_space(details))
		trouble = find_trouble(text_skip_space(details));
	if (!is_same_line(trouble, headline))
		add_line(parts.line, "; ", trouble);
	add_comparison(parts.line, trouble, details);
	if (is_output)
		add_logged_lines(parts.line, details);
	else
		add_other_exceptions(parts.line, details);
	add_frame(parts.frame, innermost_frame(details));
	if (!is_output)
		add_line(parts.frame, " > ", marked_statement(details));
	return parts;
}

uint64_t signature_hash(const char *line, const char *frame, const char *name)
{
	struct buf masked = BUF_INIT;
	uint64_t hash;

	if (!*line)
		return 0;
	masking_add_line(&masked, line, text_or(name, ""));
	masking_add_line(&masked, frame, text_or(name, ""));
	masking_join_times(&masked);
	masking_add_codes(&masked, line, frame);
	hash = hash_stable(0, masked.data, masked.len);
	buf_release(&masked);
	return MAX(hash, 1);
}

struct signature_token signature_token(const struct symptom *symptom, const char *name)
{
	const char *prefix = symptom->status == CASE_CRASHED ? "crash-" : "";
	uint64_t hash = signature_hash(symptom->line, symptom->frame, name);
	struct signature_token token;

	if (hash)
		snprintf(token.text, sizeof(token.text), "%s%016" PRIx64, prefix, hash);
	else
		snprintf(token.text, sizeof(token.text), "%snone", prefix);
	return token;
}

bool signature_is_token(const char *text)
{
	const size_t digits = 2 * sizeof(uint64_t);

	text = text_or(text_after(text, "crash-"), text);
	return text_equals(text, "none") ||
	       (strspn(text, "0123456789abcdef") == digits && !text[digits]);
}

void signature_make(struct buf *out, const struct test_record *test)
{
	struct signature_parts parts =
		signature_parts(test->message, test->details, test->details_are_output);

	buf_clear(out);
	if (*parts.line)
		buf_printf(out, "%016" PRIx64, signature_hash(parts.line, parts.frame, test->name));
}
