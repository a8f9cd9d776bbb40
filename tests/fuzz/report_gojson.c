/* The go test -json reader. */
#include "report.h"

FUZZ_REPORT_FORMAT(gojson_format)
