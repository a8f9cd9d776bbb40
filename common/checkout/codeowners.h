/* Who owns a file, by GitHub's rules for CODEOWNERS. */
#ifndef CHECKOUT_CODEOWNERS_H
#define CHECKOUT_CODEOWNERS_H

#include "base/error.h"
#include "stream/records_verdicts.h"

/* GitHub ignores a file of this size or more. */
#define CODEOWNERS_MAX_BYTES ((size_t)3 * 1024 * 1024)

struct codeowners;

/* Reads the file of the checkout (env_checkout()). Without one nothing has an owner. */
struct codeowners *codeowners_open(void);

/* The same from a file's text. Bad lines are skipped. */
struct codeowners *codeowners_parse(const char *text);
void codeowners_free(struct codeowners *owners);

/* Why the checkout's file could not be read, with its name; or NULL. */
const char *codeowners_flaw(const struct codeowners *owners);

/* The owners of a path that is relative to the checkout. They live as long as owners. */
struct texts codeowners_of_path(const struct codeowners *owners, const char *path);

/* Those of a test's file, which is looked for in the checkout if the record names none. */
struct texts codeowners_of_test(struct codeowners *owners, const struct test_record *test);

#endif
