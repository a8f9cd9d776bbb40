/* The TRX reader. */
#include "report.h"

FUZZ_REPORT_FORMAT(trx_format)
