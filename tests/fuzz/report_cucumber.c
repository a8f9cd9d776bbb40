/* The Cucumber reader. */
#include "report.h"

FUZZ_REPORT_FORMAT(cucumber_format)
