/* What only Linux or its C libraries have, and what stands in for it on macOS. */
#ifndef BASE_OS_H
#define BASE_OS_H

#include <sys/mman.h>

#ifdef __linux__
#include <endian.h>
#include <malloc.h>
#include <sys/syscall.h>

/* With a descriptor's number after it, a path to that open file, where /proc is mounted. */
#define OS_OWN_DESCRIPTORS "/proc/self/fd/"
/* The path of this program, to be freed; or NULL. */
#define os_own_program() realpath("/proc/self/exe", NULL)
#define os_open_nameless(dir) open(dir, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666)
/* Has two paths change places. musl lacks renameat2(), and its RENAME_EXCHANGE of 2. */
#define os_exchange(a, b) syscall(SYS_renameat2, AT_FDCWD, a, AT_FDCWD, b, 2)
#else
#include <libkern/OSByteOrder.h>

#define OS_OWN_DESCRIPTORS "/dev/fd/"
#define os_own_program() NULL
#define os_open_nameless(dir) (-1)
#define os_exchange(a, b) renamex_np(a, b, RENAME_SWAP)
#define st_ctim st_ctimespec
#define st_mtim st_mtimespec
#define MADV_HUGEPAGE MADV_NORMAL
#define htole64 OSSwapHostToLittleInt64
#define le64toh OSSwapLittleToHostInt64

static inline void *memrchr(const void *data, int byte, size_t len)
{
	while (len--)
		if (((const unsigned char *)data)[len] == (unsigned char)byte)
			return (char *)data + len;
	return NULL;
}
#endif

#endif
