// The guardian's side.
//
// It sleeps on a robust mutex that gputui's tracing thread holds. The kernel hands that on as the thread
// dies, before it lets the program's threads go, so the traps can be lifted before one of them runs into an
// int3 that nobody handles. What is less urgent waits for the lifeline, which closes when all of gputui has
// gone.
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "backend/base/file.h"
#include "backend/target/host/process.h"
#include "backend/target/live/guardian/guardian.h"
#include "backend/target/live/ptrace/host_traps.h"

// The guardian calls the same driver, which can block it too.
enum {
  RESCUE_PATIENCE_S = 60,
  RESCUE_TRIES = 3,
  EXIT_PATIENCE_MS = 10000,
  SETTLING_MS = 100,
  PROGRAM_CHECK_MS = 1000
};

static bool wait_until_gputui_has_gone(int patience_ms) {
  return poll(&(struct pollfd){.fd = GUARDIAN_LIFELINE, .events = POLLIN}, 1, patience_ms) > 0;
}

static void lift_host_traps(const Ledger *ledger) {
  for (const LedgerHostTrap *trap = ledger->host; trap < ledger->host + ledger->host_count; trap++)
    if (trap->process) host_trap_lift(trap->process, trap->address, trap->original);
}

// A warp that a check holds goes on once its gate is shut, and the recorder then takes the checks out.
static void switch_checks_off(const Ledger *ledger) {
  for (const LedgerSwitch *each = ledger->switches; each < ledger->switches + LEDGER_SWITCHES; each++) {
    if (!each->process) continue;
    AUTO_FREE uint8_t *zeros = xcalloc(each->size, 1);
    process_write(each->process, each->address, zeros, each->size);
  }
}

static bool try_rescue(Ledger *ledger, GuardianRescue *rescue) {
  // The driver's engine must have lost its old client before it takes a new one.
  wait_until_gputui_has_gone(EXIT_PATIENCE_MS);
  // It has a thread that has to notice that, too.
  poll(NULL, 0, SETTLING_MS);
  alarm(RESCUE_PATIENCE_S);
  Error error;
  return rescue(ledger, &error);
}

// Returns whether the outlet is still open. The file is made when there is something to put in it. If that
// fails the output is still read, or the program would block on it.
static bool copy_output(int outlet, const char *path, int *file) {
  char bytes[16384];
  const ssize_t size = read(outlet, bytes, sizeof bytes);
  if (size <= 0) return size < 0 && errno == EAGAIN;
  if (*file < 0) *file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  if (*file >= 0) write_all(*file, bytes, (size_t)size);
  return true;
}

// With no reader, the program's next write would fail or kill it.
static void keep_output(const Ledger *ledger) {
  struct pollfd outlets[MOST_OUTLETS];
  for (int at = 0; at < MOST_OUTLETS; at++)
    outlets[at] = (struct pollfd){.fd = GUARDIAN_FIRST_OUTLET + at, .events = POLLIN};
  wait_until_gputui_has_gone(-1);
  AUTO_CLOSE int file = -1;
  int open_count = MOST_OUTLETS;
  while (open_count && poll(outlets, MOST_OUTLETS, -1) > 0) {
    for (struct pollfd *outlet = outlets; outlet < outlets + MOST_OUTLETS; outlet++) {
      if (!outlet->revents || copy_output(outlet->fd, ledger->output_path, &file)) continue;
      outlet->fd = -1;
      open_count--;
    }
  }
}

// Each try has a process of its own, so that a driver that crashes or blocks costs only that try.
static void rescue_until_done(Ledger *ledger, GuardianRescue *rescue) {
  int status = 1;
  for (int tries = 0; tries < RESCUE_TRIES && status; tries++) {
    const pid_t child = fork();
    if (child == 0) _exit(!try_rescue(ledger, rescue));
    if (child > 0) waitpid(child, &status, 0);
    // A try plants traps of its own.
    if (status) lift_host_traps(ledger);
  }
}

// A gputui that has handed the program over may stay for hours, and the program's number be used again. So
// the program is watched meanwhile, and false means that it has ended first.
static bool outlasts_gputui(const Ledger *ledger) {
  while (!wait_until_gputui_has_gone(PROGRAM_CHECK_MS))
    if (process_is_dead(ledger->engaged)) return false;
  return true;
}

int guardian_run(GuardianRescue *rescue) {
  prctl(PR_SET_NAME, GUARDIAN_NAME);
  Ledger *ledger = mmap(NULL, sizeof *ledger, PROT_READ | PROT_WRITE, MAP_SHARED, GUARDIAN_LEDGER, 0);
  if (ledger == MAP_FAILED) return EXIT_FAILURE;
  const bool has_gputui_died = pthread_mutex_lock(&ledger->life) == EOWNERDEAD;
  if (has_gputui_died) pthread_mutex_consistent(&ledger->life);
  // At once: the program's threads are about to run into them.
  lift_host_traps(ledger);
  switch_checks_off(ledger);

  // With both to do, a child frees the GPU. That needs the program to run, which it may not while its output
  // is unread.
  const bool keeps_output = ledger->wants_output_kept;
  bool frees_gpu = ledger->engaged != 0;
  if (frees_gpu && keeps_output) frees_gpu = fork() == 0;
  if (frees_gpu) {
    if (has_gputui_died || outlasts_gputui(ledger)) rescue_until_done(ledger, rescue);
  } else if (keeps_output) {
    keep_output(ledger);
  }
  return EXIT_SUCCESS;
}
