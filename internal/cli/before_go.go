package cli

/*
#include <fcntl.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

// These run before Go's runtime starts, after which it would be too late.

// The runtime replaces a closed standard output with a writable /dev/null, which
// would swallow the result. One that is open only for reading refuses it.
__attribute__((constructor)) static void keepClosedOutputUnwritable(void) {
	if (fcntl(STDOUT_FILENO, F_GETFD) >= 0) {
		return;
	}
	int unwritable = open("/dev/null", O_RDONLY);
	if (unwritable == STDIN_FILENO) { // that was closed too
		dup2(unwritable, STDOUT_FILENO);
	}
}

// glibc reserves 64 MB of addresses for each thread's malloc, which Go hardly calls.
__attribute__((constructor)) static void spareAddresses(void) {
#ifdef __GLIBC__
	struct rlimit addresses;
	if (getrlimit(RLIMIT_AS, &addresses) == 0 && addresses.rlim_cur != RLIM_INFINITY) {
		mallopt(M_ARENA_MAX, 1);
	}
#endif
}
*/
import "C"
