/* The RSpec reader. */
#include "report.h"

FUZZ_REPORT_FORMAT(rspec_format)
