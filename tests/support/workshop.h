// The exercises' answers, from docs/install.md. Each check follows `setup` commands that lead to its stop.
#pragma once

#include "tests/support/test.h"

typedef struct {
  const char *name;
  const char *breakpoint;  // or NULL
  const char *questions[3];
  void (*check)(size_t first);       // given the number of the first question's result
  const char *mend, *mended_output;  // a sed script
} Exercise;

extern const Exercise exercises[4];
// Runs the setup commands and then the questions, and checks the answers.
void assert_exercise(const Exercise *exercise, const char *target, const char *const *setup);
