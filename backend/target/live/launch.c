#include "backend/target/live/launch.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "backend/base/file.h"

bool launch_check(const char *program, Error *error) {
  AUTO_FREE char *path = path_find_program(program);
  if (path) return true;
  if (!strchr(program, '/') && access(program, F_OK) != 0)
    return FAIL(error, "There is no program or file named %s.", program);
  AUTO_CLOSE const int descriptor = file_open_regular(program, error);
  if (descriptor < 0) return false;
  if (access(program, X_OK) == 0) return FAIL(error, "%s is not on the PATH; write ./%s.", program, program);
  if (lseek(descriptor, 0, SEEK_END) == 0) return FAIL(error, "%s is empty.", program);
  return FAIL(error, "%s is neither an executable program nor a GPU core dump.", program);
}

// Runs between fork and exec in a threaded process, so it makes system calls only.
static _Noreturn void become_program(const Launch *launch, const char *path, int channel) {
  char go;
  if (read(channel, &go, 1) != 1) _exit(127);
  // In a session of its own, a hang-up of gputui's terminal does not reach it.
  if (launch->own_terminal || launch->on_fault) setsid();
  if (launch->own_terminal) ioctl(launch->terminal, TIOCSCTTY, 0);
  for (int i = 0; i < 3; i++) dup2(launch->descriptors[i], i);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, NULL);
  signal(SIGPIPE, SIG_DFL);
  execve(path, launch->arguments, launch->environment ? launch->environment : environ);
  const int cause = errno;
  write_all(channel, &cause, sizeof cause);
  _exit(127);
}

static bool trace_and_release(pid_t pid, const Launch *launch, int channel, Error *error) {
  const char *name = launch->arguments[0];
  if (ptrace(PTRACE_SEIZE, pid, NULL, TRACE_OPTIONS | (launch->on_fault ? 0 : PTRACE_O_EXITKILL)) != 0)
    return FAIL(error,
                "Cannot trace %s (%s); a container needs --cap-add=SYS_PTRACE, and kernel.yama.ptrace_scope "
                "must be below 2.",
                name, strerror(errno));
  // The channel closes on exec, or carries the reason why exec failed.
  int cause = EPIPE;
  if (write_all(channel, "g", 1) && read(channel, &cause, sizeof cause) != sizeof cause) return true;
  return FAIL(error, "Cannot run %s: %s.", name, strerror(cause));
}

pid_t launch_traced(const Launch *launch, Error *error) {
  const char *name = launch->arguments[0];
  if (!launch_check(name, error)) return -1;
  AUTO_FREE char *path = path_find_program(name);
  int channel[2] = {-1, -1};
  const pid_t pid = path && socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, channel) == 0 ? fork() : -1;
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
