/* The Dart reader. */
#include "report.h"

FUZZ_REPORT_FORMAT(dart_format)
