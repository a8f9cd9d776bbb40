/* Unpacks the output that CTest compresses into Test.xml. */
#ifndef REPORT_FORMATS_CTEST_OUTPUT_H
#define REPORT_FORMATS_CTEST_OUTPUT_H

#include <stdbool.h>

#include "base/buf.h"

#define CTEST_MAX_INFLATED_BYTES ((size_t)64 * 1024 * 1024)

/*
 * Adds, as clean text, the head and tail of what base64 holds: a zlib or gzip stream if compressed
 * is set. Of damaged data it adds what can be read.
 */
void ctest_output_add(struct buf *out, const char *base64, bool compressed);

#endif
