/* The xUnit.net reader. */
#include "report.h"

FUZZ_REPORT_FORMAT(xunit_format)
