/* The Vitest reader. */
#include "report.h"

FUZZ_REPORT_FORMAT(vitest_format)
