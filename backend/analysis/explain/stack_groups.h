// Splits groups of threads by their whole stacks, or by the user's lines in those.
#pragma once

#include "backend/analysis/dataflow/call_tree.h"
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
// The user's lines that have led a group into a library, smallest first; each is a stack of that one place.
// There are none if the group is in the user's code, or in a kernel that is all a library's. Nor are there if
// it has more than `most_read` threads whose callers would have to be read. One `tree` serves all of a
// survey's groups.
StackGroups group_by_own_line(Inspector inspector, const Survey *survey, const Group *group, CallTree *tree,
                              uint64_t most_read, const Progress *progress, Arena *arena);
