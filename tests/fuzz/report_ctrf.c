/* The CTRF reader. */
#include "report.h"

FUZZ_REPORT_FORMAT(ctrf_format)
