// The whole state of one debugging session: the target, its symbols, breakpoints and the focus. It belongs to
// the worker thread. This header has what can be asked of it; run_control.h has what moves the program.
#pragma once

#include "backend/analysis/survey.h"
#include "backend/control/breakpoints.h"
#include "backend/control/stop.h"
#include "backend/symbols/source.h"
#include "backend/target/live/launch.h"

typedef struct Step Step;

typedef struct {
  uint32_t id;
  char *expression;
  char format;
} Display;

// All zeros, with `progress` set, is a debugger with no target.
typedef struct {
  Progress *progress;
  Launch launch;       // no arguments for a dump
  char *saved_sass;    // the folder of nvdisasm output beside a dump, or NULL
  _Atomic pid_t *pid;  // where the program's pid is kept up to date, for a forced exit

  Target *target;
  Program program;
  Sources sources;
  Breakpoints breakpoints;
  RunState state;
  Step *step;            // while one is under way
  const GpuState *gpu;   // as of the last time that the GPU stood still
  const Survey *survey;  // of the last stop that the user saw
  const Stop *stop;
  uint64_t stop_serial;  // counts those stops

  bool has_focus;
  ThreadId focus;
  size_t frame;
  uint64_t focus_serial;  // counts the times that the source should go back to the focus
  char *listed_file;      // shown instead of the focus's file
  uint32_t listed_line;

  VEC(Display) displays;
  uint32_t last_display_id;
  char *memory_request;  // what the memory pane shows
  uint64_t memory_serial;
  Strings notices;  // for the user; whoever shows them removes them
} Debugger;

bool debugger_open_core(Debugger *debugger, const char *path, Error *error);
// Kills a launched program.
void debugger_deinit(Debugger *debugger);
// Forgets the target and all that was read from it.
void debugger_drop_target(Debugger *debugger);
static inline bool debugger_is_core(const Debugger *debugger) { return !debugger->launch.arguments; }
static inline Inspector debugger_inspector(Debugger *debugger) {
  return (Inspector){debugger->target, &debugger->program};
}
void debugger_notice(Debugger *debugger, const char *format, ...) PRINTF_LIKE(2, 3);

// Each fails with a sentence that says what is missing.
bool debugger_need_stop(const Debugger *debugger, Error *error);
bool debugger_focused_thread(const Debugger *debugger, Thread *thread, Error *error);
void debugger_set_focus(Debugger *debugger, ThreadId focus);
void debugger_select_frame(Debugger *debugger, size_t frame);
void debugger_list(Debugger *debugger, const char *file, uint32_t line);

// The focused thread and frame, ready to have values read. It must not be moved once it is open.
typedef struct {
  Stack stack;
  Context context;
} Focused;

bool focused_open(Focused *focused, Debugger *debugger, Error *error);
void focused_close(Focused *focused);
// Declare as `AUTO_FOCUSED Focused focused = {0};`.
#define AUTO_FOCUSED __attribute__((cleanup(focused_close)))
// Where the focused frame is shown: at a barrier or a fault, not quite where it stands.
Code focused_shown_code(const Focused *focused, const Debugger *debugger);
Place focused_shown_place(const Focused *focused, const Debugger *debugger);
