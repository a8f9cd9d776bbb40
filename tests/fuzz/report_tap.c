/* The TAP reader. */
#include "report.h"

FUZZ_REPORT_FORMAT(tap_format)
