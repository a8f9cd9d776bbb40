/* The Makefile includes this in every file, so that unbounded and unchecked calls do not compile.
 */
#ifndef BASE_BANNED_H
#define BASE_BANNED_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#undef strcpy
#undef strcat
#undef strncat
#undef sprintf
#undef vsprintf
#pragma GCC poison strcpy strcat strncat strtok sprintf vsprintf atoi atol atoll atof

/* The static release's allocator does not replace musl's aligned_alloc(); use posix_memalign(). */
#pragma GCC poison aligned_alloc

#endif
