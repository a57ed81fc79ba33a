#include "tui/process/signals.h"

#include <signal.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "backend/base/progress.h"

int signals_open(bool has_screen) {
  sigset_t ours;
  sigemptyset(&ours);
  sigaddset(&ours, SIGINT);
  sigaddset(&ours, SIGTERM);
  sigaddset(&ours, SIGHUP);
  if (has_screen) {
    sigaddset(&ours, SIGWINCH);
    sigaddset(&ours, SIGTSTP);
  }
  sigset_t blocked = ours;
  sigaddset(&blocked, SIGCHLD);
  pthread_sigmask(SIG_BLOCK, &blocked, NULL);
  // A parent may have left SIGCHLD ignored, and then children vanish unreported.
  signal(SIGCHLD, SIG_DFL);
  signal(SIGPIPE, SIG_IGN);
  return signalfd(-1, &ours, SFD_CLOEXEC | SFD_NONBLOCK);
}

int signals_next(int descriptor) {
  // One that is sent to the whole job comes twice: by itself, and passed on by the supervisor.
  enum { ECHO_MS = 50 };
  static int64_t interrupted_ms;
  for (struct signalfd_siginfo info; read(descriptor, &info, sizeof info) == sizeof info;) {
    if (info.ssi_signo == SIGINT && now_ms() - interrupted_ms < ECHO_MS) continue;
    if (info.ssi_signo == SIGINT) interrupted_ms = now_ms();
    return (int)info.ssi_signo;
  }
  return 0;
}

bool signals_end_is_pending(void) {
  sigset_t pending;
  return sigpending(&pending) == 0 && (sigismember(&pending, SIGHUP) || sigismember(&pending, SIGTERM));
}
