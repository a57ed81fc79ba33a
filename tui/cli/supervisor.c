#include "tui/cli/supervisor.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "backend/base/memory.h"

// Not "gputui", so that killing by that name reaches the supervisor alone.
#define DEBUGGER_NAME "warp-debugger"

static pid_t supervisor;

// The shell is to see the signal that ended the debugger.
static int die_of(int signal) {
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, signal);
  // The debugger has left the core dump that matters.
  prctl(PR_SET_DUMPABLE, 0);
  sigaction(signal, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
  raise(signal);
  sigprocmask(SIG_UNBLOCK, &only, NULL);
  return EXIT_FAILURE;
}

// Passes signals on until the debugger ends, or sends its status early with SIGRTMIN. Returns that status.
static int supervise(pid_t debugger, const sigset_t *watched) {
  for (siginfo_t info;;) {
    const int signal = sigwaitinfo(watched, &info);
    int status;
    if (waitpid(debugger, &status, WNOHANG) == debugger)
      return WIFEXITED(status) ? WEXITSTATUS(status) : die_of(WTERMSIG(status));
    if (signal == SIGRTMIN && info.si_pid == debugger) return info.si_value.sival_int;
    // What the terminal sends reaches the debugger by itself, but for the hang-up of a session's leader.
    if (signal > 0 && signal != SIGCHLD && signal != SIGRTMIN &&
        (info.si_code != SI_KERNEL || signal == SIGHUP))
      kill(debugger, signal);
  }
}

bool supervisor_split(int *status) {
  const int signals[] = {SIGCHLD, SIGRTMIN, SIGHUP, SIGINT, SIGTERM, SIGQUIT, SIGWINCH};
  sigset_t watched, before;
  sigemptyset(&watched);
  for (size_t i = 0; i < COUNT_OF(signals); i++) sigaddset(&watched, signals[i]);
  sigprocmask(SIG_BLOCK, &watched, &before);
  signal(SIGCHLD, SIG_DFL);
  const pid_t self = getpid(), debugger = fork();
  if (debugger > 0) {
    *status = supervise(debugger, &watched);
    return true;
  }
  // These stay blocked, since signals_open is about to take them.
  sigaddset(&before, SIGHUP);
  sigaddset(&before, SIGTERM);
  sigaddset(&before, SIGINT);
  // Once the supervisor has gone this is a background job, which must not be stopped for restoring the
  // terminal.
  sigaddset(&before, SIGTTOU);
  sigprocmask(SIG_SETMASK, &before, NULL);
  if (debugger < 0) return false;
  supervisor = self;
  prctl(PR_SET_NAME, DEBUGGER_NAME);
  prctl(PR_SET_PDEATHSIG, SIGHUP);
  // It may have gone before that took effect.
  if (getppid() != supervisor) raise(SIGHUP);
  return false;
}

bool supervisor_release(int status) {
  if (!supervisor) return false;
  const int nowhere = open("/dev/null", O_RDWR);
  for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++) dup2(nowhere, stream);
  if (getppid() == supervisor) sigqueue(supervisor, SIGRTMIN, (union sigval){.sival_int = status});
  return true;
}
