/* What every libFuzzer target shares. */
#ifndef TESTS_FUZZ_H
#define TESTS_FUZZ_H

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* A promise that must hold for every input. */
#define FUZZ_REQUIRE(test)                                                         \
	do {                                                                       \
		if (!(test)) {                                                     \
			fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, #test); \
			abort();                                                   \
		}                                                                  \
	} while (0)

#endif
