/* The Failsafe reader. */
#include "report.h"

FUZZ_REPORT_FORMAT(failsafe_format)
