#include "backend/target/live/ptrace/launch.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "backend/base/file.h"
#include "backend/target/host/launch_check.h"
#include "backend/target/host/process.h"
#include "backend/target/live/ptrace/host_signals.h"

// What was sent to gputui's job, such as a Ctrl-Z, is not meant for a program that has left it.
static void leave_job(void) {
  setsid();
  sigset_t stale;
  sigemptyset(&stale);
  const int of_job[] = {SIGINT, SIGQUIT, SIGHUP, SIGTERM, SIGTSTP, SIGTTIN, SIGTTOU, SIGWINCH};
  for (size_t at = 0; at < COUNT_OF(of_job); at++) sigaddset(&stale, of_job[at]);
  while (sigtimedwait(&stale, NULL, &(struct timespec){0}) > 0) continue;
}

// Runs between fork and exec in a threaded process, so it makes system calls only.
//
// Every signal stays blocked through the exec, and gputui clears the mask after it. So none runs one of
// gputui's handlers here, or stops the child while gputui waits for the exec, and each still reaches the
// program.
static _Noreturn void become_program(const Launch *launch, const char *path, int channel) {
  char go;
  if (read(channel, &go, 1) != 1) _exit(127);
  // In a session of its own, a hang-up of gputui's terminal does not reach it.
  if (launch->own_terminal || launch->on_fault) leave_job();
  if (launch->own_terminal) ioctl(launch->terminal, TIOCSCTTY, 0);
  for (int i = 0; i < 3; i++) dup2(launch->descriptors[i], i);
  signal(SIGPIPE, SIG_DFL);
  execve(path, launch->arguments, launch->environment ? launch->environment : environ);
  const int cause = errno;
  write_all(channel, &cause, sizeof cause);
  _exit(127);
}

// Leaves the report of the exec, or of the child's end, to be collected. SIGSTOP cannot be blocked, so it is
// put off.
static bool await_exec(pid_t pid) {
  enum { EXEC_STOP = SIGTRAP | PTRACE_EVENT_EXEC << 8 };
  bool owes_stop = false;
  for (siginfo_t info;;) {
    if (waitid(P_PID, (id_t)pid, &info, WEXITED | WSTOPPED | WNOWAIT | __WALL) != 0) {
      if (errno == EINTR) continue;
      return false;
    }
    if (info.si_code != CLD_TRAPPED && info.si_code != CLD_STOPPED) return false;
    if (info.si_status == EXEC_STOP) break;
    owes_stop |= info.si_status == SIGSTOP;
    const bool is_signal = info.si_status < NSIG && info.si_status != SIGSTOP;
    ptrace(PTRACE_CONT, pid, NULL, is_signal ? (long)info.si_status : 0L);
  }
  if (owes_stop && !(process_status(pid, "ShdPnd", 16) & signal_bit(SIGCONT))) kill(pid, SIGSTOP);
  return host_signals_set_mask(pid, 0);
}

static pid_t fork_with_signals_blocked(void) {
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  const pid_t pid = fork();
  if (pid != 0) pthread_sigmask(SIG_SETMASK, &before, NULL);
  return pid;
}

static bool trace_and_release(pid_t pid, const Launch *launch, int channel, Error *error) {
  const char *name = launch->arguments[0];
  if (ptrace(PTRACE_SEIZE, pid, NULL, TRACE_OPTIONS | (launch->on_fault ? 0 : PTRACE_O_EXITKILL)) != 0)
    return FAIL(error,
                "Cannot trace %s (%s); a container needs --cap-add=SYS_PTRACE, and kernel.yama.ptrace_scope "
                "must be below 2.",
                name, strerror(errno));
  if (write_all(channel, "g", 1) && await_exec(pid)) return true;
  int cause;
  if (recv(channel, &cause, sizeof cause, MSG_DONTWAIT) != sizeof cause)
    return FAIL(error, "%s was killed as it started.", name);
  return FAIL(error, "Cannot run %s: %s.", name, strerror(cause));
}

pid_t launch_traced(const Launch *launch, Error *error) {
  const char *name = launch->arguments[0];
  if (!launch_check(name, error)) return -1;
  AUTO_FREE char *path = path_find_program(name);
  int channel[2] = {-1, -1};
  const pid_t pid = path && socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, channel) == 0
                        ? fork_with_signals_blocked()
                        : -1;
  if (pid == 0) {
    close(channel[0]);
    become_program(launch, path, channel[1]);
  }
  if (pid < 0) error_set(error, "Cannot start %s: %s.", name, strerror(errno));
  AUTO_CLOSE const int ours = channel[0];
  close_pointee(&channel[1]);
  if (pid < 0 || trace_and_release(pid, launch, ours, error)) return pid;
  kill(pid, SIGKILL);
  waitpid(pid, NULL, __WALL);
  return -1;
}
