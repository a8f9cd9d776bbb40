#include "coverage.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	return fuzz_coverage(&cov_opencover_format, data, size);
}
