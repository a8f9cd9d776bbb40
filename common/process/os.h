/* What starting a child needs of Linux. Supervising one needs more, and has no stand-ins. */
#ifndef PROCESS_OS_H
#define PROCESS_OS_H

#ifdef __linux__
#include <sys/prctl.h>

#define os_die_with_parent() prctl(PR_SET_PDEATHSIG, SIGKILL)
#define os_private_pipe(ends) pipe2(ends, O_CLOEXEC)
#else
#define os_die_with_parent() ((void)0)
#define os_private_pipe(ends) \
	(pipe(ends) < 0       \
		 ? -1         \
		 : fcntl((ends)[0], F_SETFD, FD_CLOEXEC) | fcntl((ends)[1], F_SETFD, FD_CLOEXEC))
#endif

#endif
