#include "backend/doctor/child.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "backend/base/progress.h"
#include "backend/base/text.h"

// The shared file is the report, and then one byte that is set when that is whole.
enum { REPORT_DESCRIPTOR = 3, LOOK_EVERY_MS = 2, DYING_PATIENCE_MS = 1000 };
// They tell a report from a file of the user's that happens to be open.
enum { SEALS = F_SEAL_GROW | F_SEAL_SHRINK | F_SEAL_SEAL };

static int spawn(const char *job, int shared, pid_t *pid) {
  char name[] = "gputui";
  Label argument = label_format(CHILD_ARGUMENT "%s", job);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, shared, REPORT_DESCRIPTOR);
  // The driver prints, and a child that cannot be killed must not hold a pipe of ours open.
  for (int i = 0; i < 3; i++) posix_spawn_file_actions_addopen(&actions, i, "/dev/null", O_RDWR, 0);
  const int failure =
      posix_spawn(pid, CHILD_PROGRAM, &actions, NULL, (char *const[]){name, argument.text, NULL}, environ);
  posix_spawn_file_actions_destroy(&actions);
  return failure;
}

static bool reap(pid_t pid, int64_t patience_ms, int *status) {
  for (const int64_t deadline = now_ms() + patience_ms; waitpid(pid, status, WNOHANG) == 0;
       poll(NULL, 0, LOOK_EVERY_MS))
    if (now_ms() >= deadline) return false;
  return true;
}

ChildRun child_run(const char *job, double limit_seconds, void *report, size_t size) {
  memset(report, 0, size);
  AUTO_CLOSE const int shared = memfd_create("doctor", MFD_CLOEXEC | MFD_ALLOW_SEALING);
  if (shared < 0 || ftruncate(shared, (off_t)size + 1) != 0 || fcntl(shared, F_ADD_SEALS, SEALS) != 0)
    return (ChildRun){CHILD_UNSTARTED, errno, limit_seconds};
  pid_t pid;
  const int failure = spawn(job, shared, &pid);
  if (failure) return (ChildRun){CHILD_UNSTARTED, failure, limit_seconds};
  int status = 0;
  const bool has_ended = reap(pid, (int64_t)(limit_seconds * 1000), &status);
  if (!has_ended) {
    kill(pid, SIGKILL);
    // One that sleeps inside the kernel module may never die, and is left behind.
    reap(pid, DYING_PATIENCE_MS, &status);
  }
  char is_whole = 0;
  if (pread(shared, report, size, 0) == (ssize_t)size && pread(shared, &is_whole, 1, (off_t)size) == 1 &&
      is_whole)
    return (ChildRun){CHILD_FINISHED, 0, limit_seconds};
  if (!has_ended) return (ChildRun){CHILD_TIMED_OUT, 0, limit_seconds};
  return (ChildRun){CHILD_DIED, WIFSIGNALED(status) ? WTERMSIG(status) : 0, limit_seconds};
}

void *child_begin(size_t size, Error *error) {
  struct stat status;
  const int seals = fcntl(REPORT_DESCRIPTOR, F_GET_SEALS);
  if (seals < 0 || (seals & SEALS) != SEALS || fstat(REPORT_DESCRIPTOR, &status) != 0 ||
      status.st_size != (off_t)size + 1)
    return FAIL_NULL(error, "That option is for gputui's own use; run \"gputui doctor\".");
  void *report = mmap(NULL, size + 1, PROT_READ | PROT_WRITE, MAP_SHARED, REPORT_DESCRIPTOR, 0);
  if (report == MAP_FAILED) return FAIL_NULL(error, "Cannot map the report: %s.", strerror(errno));
  close(REPORT_DESCRIPTOR);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  // A crash is a result here, and should leave no file behind.
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
  return report;
}

void child_finish(void *report, size_t size) { ((char *)report)[size] = 1; }
