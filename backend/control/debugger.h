// One debugging session: what the user has asked for, and the inferiors that it applies to. It belongs to the
// worker thread. Only commands/ and session/ know of it; the rest of control/ works on an Inferior.
#pragma once

#include "backend/control/focus.h"
#include "backend/control/preferences.h"
#include "backend/control/ranks.h"
#include "backend/control/search/background.h"
#include "backend/control/transcript.h"
#include "backend/control/user_commands.h"
#include "backend/values/user_values.h"

typedef struct {
  uint32_t id;
  char *expression;
  char format;
} Display;

// Its inferiors point into it, so it must not be moved.
typedef struct {
  Progress *progress;

  // The user's wishes, which outlast any one run.
  Invocation invocation;
  Breakpoints breakpoints;
  uint32_t recording;  // the breakpoint whose commands a script is listing, or 0
  Sources sources;
  bool steps_block;
  bool skips_questions;  // "set confirm off"
  VEC(Display) displays;
  uint32_t last_display_id;
  char *memory_request;  // what the memory pane shows
  uint64_t memory_serial;
  Searches searches;
  Presentation presentation;
  Preferences preferences;
  UserValues user_values;
  UserCommands user_commands;
  Transcript transcript;

  // What the next command may go on from.
  uint64_t command_serial;  // counts the commands that have been run
  ListedLines listed;
  Examined examined;

  Inferior *inferior;  // the one that has the focus: `lone`, or that of a rank
  char *core_path;     // of a single dump, or NULL
  Inferior lone;       // a live program, or a single dump
  Ranks *ranks;        // NULL unless several dumps were named
} Debugger;

// `pids` may be NULL if no live program is to be debugged.
void debugger_init(Debugger *debugger, Progress *progress, ProgramPids *pids);
// Kills a launched program.
void debugger_deinit(Debugger *debugger);

bool debugger_open_core(Debugger *debugger, const char *path, Error *error);
// Focuses the oddest rank. It fails only if no dump opens. The paths must outlive the debugger.
bool debugger_open_ranks(Debugger *debugger, const Strings *paths, Error *error);
// Takes a rank's position. Each rank keeps its own focused thread.
void debugger_switch_rank(Debugger *debugger, size_t at);
// A dump that could not be read in full counts, since its fault may be the reason.
bool debugger_has_fault(const Debugger *debugger);
// Moves the focus to the oddest thread of the colouring, or from the one that this last chose to the next,
// which may be in another rank. Gives its class, or NULL if none stands out.
const ColourClass *debugger_focus_next_odd(Debugger *debugger);
