#include "testid/pytest_listing.h"

#include "base/glob.h"
#include "base/number.h"
#include "base/text.h"

bool pytest_listing_opens_section(const char *heading)
{
	return text_contains(heading, "= warnings summary ") ||
	       text_contains(heading, "= ERRORS =") ||
	       text_contains(heading, "= short test summary info =");
}

/* As in "... in 0.02s" and "... in 75.10s (0:01:15) ===". */
static bool ends_in_time(const char *line)
{
	const char *time = NULL;

	for (const char *at = line; (at = strstr(at, " in ")); at++)
		time = at + strlen(" in ");
	if (!time || !ascii_is_digit(*time))
		return false;
	time += strspn(time, "0123456789");
	if (*time != '.')
		return false;
	time = text_after(time + 1 + strspn(time + 1, "0123456789"), "s");
	return time && !time[strspn(time, " =():0123456789")];
}

bool pytest_listing_is_closed_by(const char *line)
{
	const char *count = line + strspn(line, "= ");
	const char *rest =
		text_starts_with(count, "no ") ? count + 2 : count + strspn(count, "0123456789/");

	return rest > count && ends_in_time(rest) &&
	       (text_starts_with(rest, " tests collected") ||
		text_starts_with(rest, " test collected") ||
		text_starts_with(rest, " tests ran in ") || glob_match(" error* in *s*", rest));
}

const char *pytest_listing_remedy(const char *line)
{
	const char *count = strstr(line, ".py: ");
	int64_t tests;

	if (count && number_parse_int(count + strlen(".py: "), &tests))
		return "pytest counted the tests and did not list them; pass --verbosity=-1 "
		       "in place of -q, which is given twice";
	if (*line == '=' && text_contains(line, " test session starts "))
		return "this is not the list that pytest --collect-only -q prints; if addopts "
		       "has -v, pass --verbosity=-1";
	if (text_starts_with(line, "ImportError while loading conftest ") ||
	    text_starts_with(line, "ERROR: usage: ") || text_starts_with(line, "INTERNALERROR> ") ||
	    text_starts_with(line, "Fatal Python error: "))
		return "pytest failed before it had listed the tests; run it alone to see why";
	return NULL;
}

bool pytest_listing_tells_of_error(const char *line)
{
	return text_contains(line,
			     pytest_listing_is_closed_by(line) ? " error" : " ERROR collecting ");
}
