/* The JUnit reader. */
#include "report.h"

FUZZ_REPORT_FORMAT(junit_format)
