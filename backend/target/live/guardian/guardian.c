// gputui's side of the guardian.
#include "backend/target/live/guardian/guardian.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "backend/base/file.h"

static Ledger *create_ledger(int file) {
  Ledger *ledger = file >= 0 && ftruncate(file, sizeof *ledger) == 0
                       ? mmap(NULL, sizeof *ledger, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
                       : MAP_FAILED;
  if (ledger == MAP_FAILED) return NULL;
  pthread_mutexattr_t attributes;
  pthread_mutexattr_init(&attributes);
  pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
  pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
  pthread_mutex_init(&ledger->life, &attributes);
  pthread_mutexattr_destroy(&attributes);
  pthread_mutex_lock(&ledger->life);
  return ledger;
}

// In a session of its own and with no terminal, so that what ends gputui passes it by.
static int spawn(const int *descriptors, size_t count, pid_t *pid) {
  enum { ABOVE_ALL = GUARDIAN_FIRST_OUTLET + MOST_OUTLETS };
  int copies[ABOVE_ALL];
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int at = 0; at < GUARDIAN_LEDGER; at++)
    posix_spawn_file_actions_addopen(&actions, at, "/dev/null", O_RDWR, 0);
  for (size_t at = 0; at < count; at++) {
    copies[at] = fcntl(descriptors[at], F_DUPFD_CLOEXEC, ABOVE_ALL);
    posix_spawn_file_actions_adddup2(&actions, copies[at], GUARDIAN_LEDGER + (int)at);
  }
  for (int at = GUARDIAN_LEDGER + (int)count; at < ABOVE_ALL; at++)
    posix_spawn_file_actions_addopen(&actions, at, "/dev/null", O_RDONLY, 0);
  spawn_close_from(&actions, ABOVE_ALL);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
  const int cause = posix_spawn(pid, "/proc/self/exe", &actions, &attributes,
                                (char *const[]){GUARDIAN_NAME, NULL}, environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  for (size_t at = 0; at < count; at++) close_pointee(&copies[at]);
  return cause;
}

bool guardian_start(Guardian *guardian, const Launch *launch, Error *error) {
  AUTO_CLOSE const int file = memfd_create("ledger", MFD_CLOEXEC);
  int ends[2] = {-1, -1};
  *guardian = (Guardian){.ledger = create_ledger(file)};
  int cause = guardian->ledger && pipe2(ends, O_CLOEXEC) == 0 ? 0 : errno;
  guardian->lifeline = ends[1];
  if (!cause)
    cause = spawn((const int[]){file, ends[0], launch->outlets[0], launch->outlets[1]},
                  2 + launch->outlet_count, &guardian->pid);
  close_pointee(&ends[0]);
  if (!cause) return true;
  guardian_dismiss(guardian, false);
  return FAIL(error, "Cannot start the process that would free the program if gputui died: %s.",
              strerror(cause));
}

const char *guardian_keep_output(Guardian *guardian, const Launch *launch, pid_t program) {
  Ledger *ledger = guardian->ledger;
  if (!ledger || !launch->outlet_count) return NULL;
  AUTO_FREE char *here = getcwd(NULL, 0);
  const char *directory = here && access(here, W_OK) == 0 ? here : path_temporary_folder();
  for (int copy = 0; !ledger->wants_output_kept; copy++) {
    snprintf(ledger->output_path, sizeof ledger->output_path, "%s/gputui-%d%s.log", directory, program,
             copy ? label_format("-%d", copy).text : "");
    ledger->wants_output_kept = access(ledger->output_path, F_OK) != 0;
  }
  return ledger->output_path;
}

void guardian_dismiss(Guardian *guardian, bool program_runs_on) {
  Ledger *ledger = guardian->ledger;
  if (!ledger) return;
  if (!program_runs_on) ledger->wants_output_kept = false;
  // Otherwise the lifeline stays open for as long as gputui is there to read the output itself, or to be in
  // the way of a rescue.
  if (!ledger->wants_output_kept && !ledger->engaged) close_pointee(&guardian->lifeline);
  pthread_mutex_unlock(&ledger->life);
  munmap(ledger, sizeof *ledger);
  *guardian = (Guardian){0};
}
