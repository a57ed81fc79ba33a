// Traces a child, as a launch does.
#include <errno.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#include "backend/doctor/probes.h"

void probe_tracing(TraceFacts *facts) {
  int lifeline[2];
  const pid_t pid = pipe(lifeline) == 0 ? fork() : -1;
  if (pid < 0) {
    facts->fork_errno = errno;
    return;
  }
  if (pid == 0) {
    // The read ends when the parent does, as it will if a filter kills it for calling ptrace.
    char byte;
    close(lifeline[1]);
    if (read(lifeline[0], &byte, 1) <= 0) raise(SIGKILL);
    return;
  }
  if (ptrace(PTRACE_SEIZE, pid, NULL, (long)PTRACE_O_EXITKILL) != 0) facts->trace_errno = errno;
  kill(pid, SIGKILL);
  waitpid(pid, NULL, __WALL);
  close(lifeline[0]);
  close(lifeline[1]);
}
