/* The NUnit reader. */
#include "report.h"

FUZZ_REPORT_FORMAT(nunit3_format)
