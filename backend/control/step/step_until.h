// Why steps are being taken, and so when to stop taking them: a count, a watched value, or a condition.
#pragma once

#include "backend/control/step/step_goal.h"
#include "backend/values/expression.h"

typedef enum { UNTIL_COUNT, UNTIL_CHANGE, UNTIL_TRUE } UntilKind;

// What the user has asked for.
typedef struct {
  StepKind kind;
  bool whole_block;
  UntilKind until;
  uint64_t count;          // for UNTIL_COUNT; 0 is one step too
  const char *expression;  // for the others
  Addresses targets;       // for STEP_TO
} StepOrder;

typedef struct {
  Arena *arena;
  UntilKind kind;
  uint64_t steps_left;
  const char *text;
  const Expression *expression;
  char *value;    // the watched one when it was last known, or why it never was
  size_t height;  // of the stack in which it was found
  bool was_tested;
  Error doubt;
} StepUntil;

// `context` is the focused frame. Deinit it even after a failure.
bool step_until_init(StepUntil *until, const StepOrder *order, const EvalContext *context, Error *error);
void step_until_deinit(StepUntil *until);
// Call after each step, which left the line `from`. If it is over, `thread` and `frame` may have become
// those to show, and `remark` may say why.
bool step_until_is_over(StepUntil *until, const GpuState *gpu, Inspector inspector, SourceLine from,
                        Thread *thread, size_t *frame, Text *remark);
// For when the threads have exited first.
void step_until_explain_failure(const StepUntil *until, Text *remark);
