/* The Playwright reader. */
#include "report.h"

FUZZ_REPORT_FORMAT(playwright_format)
