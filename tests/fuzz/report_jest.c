/* The Jest reader. */
#include "report.h"

FUZZ_REPORT_FORMAT(jest_format)
