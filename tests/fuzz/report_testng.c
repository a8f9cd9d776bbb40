/* The TestNG reader. */
#include "report.h"

FUZZ_REPORT_FORMAT(testng_format)
