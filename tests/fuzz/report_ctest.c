/* The CTest reader. */
#include "report.h"

FUZZ_REPORT_FORMAT(ctest_format)
