// Why steps are being taken, and so when to stop taking them: a count, a watched value, or a condition.
#pragma once

#include "backend/control/step_goal.h"
#include "backend/values/expression.h"

typedef enum { QUEST_COUNT, QUEST_CHANGE, QUEST_TRUTH } QuestKind;

// What the user has asked for.
typedef struct {
  StepKind kind;
  bool whole_block;
  QuestKind quest;
  uint64_t count;          // for QUEST_COUNT; 0 is one step too
  const char *expression;  // for the others
  Addresses targets;       // for STEP_TO
} StepOrder;

typedef struct {
  Arena *arena;
  QuestKind kind;
  uint64_t steps_left;
  const char *text;
  const Expression *expression;
  char *value;    // the watched one when it was last known, or why it never was
  size_t height;  // of the stack in which it was found
  bool was_tested;
  Error doubt;
} Quest;

// `context` is the focused frame. Deinit it even after a failure.
bool quest_init(Quest *quest, const StepOrder *order, const Context *context, Error *error);
void quest_deinit(Quest *quest);
// Call after each step, which left the line `from`. If it is over, `thread` and `frame` may have become
// those to show, and `remark` may say why.
bool quest_is_over(Quest *quest, const GpuState *gpu, Inspector inspector, SourceLine from, Thread *thread,
                   size_t *frame, Text *remark);
// For when the threads have exited first.
void quest_explain_failure(const Quest *quest, Text *remark);
