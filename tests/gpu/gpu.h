// What the tests on a real GPU share. `make test-gpu` builds their programs first.
#pragma once

#include <unistd.h>

#include "tests/support/test.h"

#define PROGRAM(name) "build/programs/" name
// A program's command line in a batch, with the time limit that every one gets.
#define LIVE(name) "--timeout=30|" PROGRAM(name)
#define NEED_GPU()                                                                             \
  do {                                                                                         \
    if (access(PROGRAM("partial_warp"), X_OK) != 0) SKIP("this needs an NVIDIA GPU and nvcc"); \
  } while (0)
