// A script that is under way: the bodies of the blocks, files and user's commands that have been entered and
// not yet left. It runs nothing itself. Its owner takes one line at a time and runs it, so a line may wait
// for the program to stop, and there is room for an interrupt between any two.
#pragma once

#include "backend/base/error.h"

typedef struct {
  Strings commands;
  size_t next;
  char *again;    // for the body of a loop, the `while` that comes after it; else NULL
  bool is_apart;  // a file or a user's command, which `loop_break` cannot leave
} ScriptLevel;

// All zeros is one with nothing left to do.
typedef struct Script {
  VEC(ScriptLevel) levels;  // innermost last
} Script;

// Each fails if the script is nested too deep.
bool script_enter(Script *script, const char *lines, Error *error);
bool script_enter_branch(Script *script, const Strings *commands, size_t first, size_t end, Error *error);
bool script_enter_loop(Script *script, const char *body, const char *again, Error *error);
// Ends this round of the innermost loop, and unless `goes_on` the loop too.
bool script_leave_round(Script *script, bool goes_on, Error *error);

static inline bool script_is_active(const Script *script) { return script->levels.count; }
// NULL at the end. The caller frees it.
char *script_next_line(Script *script);
void script_abandon(Script *script);
