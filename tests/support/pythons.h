// The Python interpreters that tests run. Version 3.N is $GPUTUI_PYTHONS/3.N/bin/python3.N, or else python3.N
// on the PATH.
#pragma once

#include "tests/support/job.h"

#define SCENES "tests/python/scenes.py"

// In place of a minor version: /usr/bin/python3, which Debian strips and links statically at a fixed address.
enum { SYSTEM_PYTHON = 0 };

// The path of the real program. Without one of a version that gputui reads, the test is skipped.
const char *need_python(int minor);
// For what does not depend on the version.
const char *need_any_python(void);
int python_minor(const char *python);

// Defines a test for each interpreter from `void NAME(const char *python)`; T_EACH_PYTHON lists them.
#define TEST_PYTHON(name, suffix, minor) \
  TEST(name##_##suffix) { name(need_python(minor)); }
#define TEST_EACH_PYTHON(name)             \
  static void name(const char *python);    \
  TEST_PYTHON(name, 3_9, 9)                \
  TEST_PYTHON(name, 3_10, 10)              \
  TEST_PYTHON(name, 3_11, 11)              \
  TEST_PYTHON(name, 3_12, 12)              \
  TEST_PYTHON(name, 3_13, 13)              \
  TEST_PYTHON(name, 3_14, 14)              \
  TEST_PYTHON(name, system, SYSTEM_PYTHON) \
  static void name(const char *python)
#define T_EACH_PYTHON(name)                                                                      \
  T(name##_3_9), T(name##_3_10), T(name##_3_11), T(name##_3_12), T(name##_3_13), T(name##_3_14), \
      T(name##_system)

// Starts a scene of tests/python/scenes.py, and waits until all its threads are in place.
pid_t scene_start(const char *python, const char *scene);
void scene_await(pid_t job);
void scene_end(pid_t job);
const char *attached_to(pid_t job);
