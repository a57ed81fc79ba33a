// What an inferior remembers of a step that is under way. Any stop discards it; step.h carries it on.
#pragma once

#include "backend/control/step/step_until.h"
#include "backend/control/step/warp_stepper.h"

typedef struct {
  StepKind kind;
  bool whole_block;
  Addresses targets;
  StepUntil until;
  VEC(WarpStepper) steppers;  // the focused thread's first
  Traps traps;                // not empty while the whole GPU runs
  // The breakpoint that the focused thread has come to, or 0; the others finish their step first. It is known
  // by its serial, since breakpoints can be changed while the GPU runs.
  uint64_t hit_serial;
  char *hit_doubt;  // why its condition could not be tested, or NULL
  bool has_passed_hits;
  const char *remark;
} Step;

void step_forget_steppers(Step *step);
void step_destroy(Step *step);              // NULL is fine
const Traps *step_traps(const Step *step);  // none for NULL
