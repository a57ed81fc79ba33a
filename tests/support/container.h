// Jobs whose C library is not the one that gputui finds at the same path.
#pragma once

#include "tests/support/job.h"

#define NEED_NAMESPACES()                                                                            \
  do {                                                                                               \
    if (RUN("unshare", "-m", "true").status) SKIP("this needs the right to make a mount namespace"); \
  } while (0)

// The real path of this machine's C library.
const char *usual_libc(void);
// Writes a working copy of it in which `pthread_create` lies elsewhere. What is left at its usual
// address kills whoever goes there.
const char *make_other_libc(const char *path);
// Starts a job in a mount namespace of its own, with `file` mounted at `place`.
pid_t job_start_with_mount(const char *file, const char *place, const char *const *arguments);
#define JOB_WITH_MOUNT(file, place, ...) \
  job_start_with_mount(file, place, (const char *const[]){__VA_ARGS__, NULL})
