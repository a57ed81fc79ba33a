// What the tests on a real GPU share. `make test-gpu` builds their programs first.
#pragma once

#include <limits.h>
#include <unistd.h>

#include "tests/support/job.h"

#define CUDA_PROGRAM(name) "build/programs/" name
// A program's command line in a batch, with the time limit that every one gets.
#define LIVE(name) "--timeout=30|" CUDA_PROGRAM(name)
// On a real GPU, turns are taken with the real neighbours. The tests share their SASS and one trial of
// patching.
#define NEED_GPU()                                                                           \
  do {                                                                                       \
    if (access(CUDA_PROGRAM("partial_warp"), X_OK) != 0 || RUN("tests/has-gpu").status)      \
      SKIP("this needs an NVIDIA GPU and nvcc");                                             \
    setenv("XDG_CACHE_HOME", format("%s/cache", realpath("build", (char[PATH_MAX]){0})), 1); \
    unsetenv("GPUTUI_TURNS");                                                                \
  } while (0)

#define PYTHON(script) "--timeout=100|python3|tests/programs/" script
#define NEED_PYTHON(module)                                                                             \
  do {                                                                                                  \
    NEED_GPU();                                                                                         \
    if (RUN("python3", "-c", "import importlib.util as u; exit(not u.find_spec('" module "'))").status) \
      SKIP("this needs " module);                                                                       \
  } while (0)

// FILE:LINE for the line of a program that ends in this comment.
static inline const char *marked(const char *file, const char *mark) {
  return format("%s:%d", file, line_marked(format("tests/programs/%s", file), mark));
}

#define assert_stop(command, reason, line)                                       \
  (assert_field(command, "ok", "true"), assert_field(command, "reason", reason), \
   assert_field(command, "line", (line) ? format("%d", line) : "null"))
