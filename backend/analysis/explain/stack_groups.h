// Splits groups of threads by their whole stacks.
#pragma once

#include "backend/analysis/threads/survey.h"
#include "backend/values/stack.h"

typedef struct {
  ThreadState state;
  const SourcePosition *places;  // innermost first
  size_t depth;
  uint64_t threads;
  ThreadId first;
} StackGroup;

typedef VEC(StackGroup) StackGroups;

// Smallest first. With a `like`, only the threads that share its state and line.
StackGroups group_by_stack(Inspector inspector, const Survey *survey, Thread like, const Progress *progress,
                           Arena *arena);
