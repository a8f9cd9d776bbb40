/* The Mocha reader. */
#include "report.h"

FUZZ_REPORT_FORMAT(mocha_format)
