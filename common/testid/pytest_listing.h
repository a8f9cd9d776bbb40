/* The lines other than ids that `pytest --collect-only -q` prints. */
#ifndef TESTID_PYTEST_LISTING_H
#define TESTID_PYTEST_LISTING_H

#include <stdbool.h>

/* Do the ids end at this heading? Others may be anyone's decoration, with ids after them. */
bool pytest_listing_opens_section(const char *heading);

/* As by "3/31 tests collected (28 deselected), 1 error in 0.02s". */
bool pytest_listing_is_closed_by(const char *line);

/* Does this line, which follows the ids, say that a file would not load? */
bool pytest_listing_tells_of_error(const char *line);

/* What to do if line shows that pytest printed something else than its ids; or NULL. */
const char *pytest_listing_remedy(const char *line);

#endif
