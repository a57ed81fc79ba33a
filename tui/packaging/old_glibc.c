// What gputui calls that glibc 2.28 lacks. Only the portable binary has this.
//
// An older glibc could be made to link, but before 2.26 posix_spawn cannot give the guardian its own session.
#include <sys/syscall.h>
#include <unistd.h>

// The GPU driver is loaded into this process, and must get the C library's own.
__attribute__((visibility("hidden"))) pid_t gettid(void) { return (pid_t)syscall(SYS_gettid); }
