// The whole state of one debugging session: the target, its symbols, breakpoints and the focus. It belongs to
// the worker thread. This header has what can be asked of it; run_control.h has what moves the program.
#pragma once

#include "backend/analysis/dataflow/code_analysis.h"
#include "backend/analysis/explain/answer.h"
#include "backend/analysis/threads/survey.h"
#include "backend/control/breakpoints/breakpoints.h"
#include "backend/control/breakpoints/vacancies.h"
#include "backend/control/run/api_errors.h"
#include "backend/control/run/invocation.h"
#include "backend/control/stop.h"
#include "backend/symbols/source.h"

typedef struct Step Step;
typedef struct Ranks Ranks;
typedef struct Which Which;
typedef struct Colouring Colouring;

typedef struct {
  uint32_t id;
  char *expression;
  char format;
} Display;

#define HOST_FRAME_UNCHOSEN SIZE_MAX

// All zeros, with `progress` and `pids` set, is a debugger with no target.
typedef struct {
  Progress *progress;
  ProgramPids *pids;  // kept up to date for a forced exit
  bool is_core;
  Invocation invocation;
  pid_t attached_pid;  // the process that is, or was last, attached to; 0 for a launched one
  char *saved_sass;    // the folder of nvdisasm output beside a dump, or NULL

  Target *target;
  Program program;
  Sources sources;
  Breakpoints breakpoints;
  uint32_t recording;  // the breakpoint whose commands a script is listing, or 0
  HostView host;
  ApiErrors api_errors;
  char *past_fault;  // sentences on a fault of this run that the GPU no longer shows, or NULL
  bool past_fault_is_certain;
  RunState state;
  Arrivals arrivals;
  Vacancies vacancies;
  Step *step;            // while one is under way
  const GpuState *gpu;   // as of the last time that the GPU stood still
  const Survey *survey;  // of the last stop that the user saw
  const Stop *stop;
  uint64_t stop_serial;  // counts those stops

  const Answer *answer;  // about this stop, or NULL
  uint64_t answer_serial;

  bool has_focus;
  ThreadId focus;
  size_t frame;
  pid_t host_thread;  // if not 0, this is what the user looks at, and `focus` waits
  size_t host_frame;  // HOST_FRAME_UNCHOSEN until the stack has been read
  bool steps_block;
  uint64_t focus_serial;  // counts the times that the source should go back to the focus
  char *listed_file;      // shown instead of the focus's file
  uint32_t listed_line;

  VEC(Display) displays;
  uint32_t last_display_id;
  char *memory_request;  // what the memory pane shows
  uint64_t memory_serial;
  uint64_t write_serial;  // counts the user's changes to variables, registers and memory
  Ranks *ranks;           // NULL unless several dumps were named
  Which *which;           // the last search, or NULL
  Colouring *colouring;
  bool may_defer;  // the command under way may leave its scan to the background
  // For the user; whoever shows them removes them. The log is for what need not be read at once.
  Strings notices, log;
} Debugger;

bool debugger_open_core(Debugger *debugger, const char *path, Error *error);
// Kills a launched program.
void debugger_deinit(Debugger *debugger);
// Forgets the target and all that was read from it.
void debugger_drop_target(Debugger *debugger);
// Brings the program and the breakpoints' bindings in line with the target's images.
void debugger_follow_code(Debugger *debugger);
// Gives `gpu` the faults that the driver does not call so: see analysis/threads/own_faults.h.
void debugger_mark_own_faults(Debugger *debugger, bool is_resuming);
// Fetches the modules that nothing has needed so far. Returns whether there were any.
bool debugger_load_all_code(Debugger *debugger);
static inline Inspector debugger_inspector(Debugger *debugger) {
  return (Inspector){debugger->target, &debugger->program};
}
static inline CodeAnalysis debugger_analysis(Debugger *debugger) {
  return (CodeAnalysis){.inspector = debugger_inspector(debugger),
                        .saved_sass = debugger->saved_sass,
                        .progress = debugger->progress,
                        .is_live = debugger->target && debugger->target->control};
}
// Takes over the answer, which may be NULL.
void debugger_set_answer(Debugger *debugger, const Answer *answer);
// Values that were read in one epoch are true for as long as it lasts. It is 0 while there is no stop.
static inline uint64_t debugger_epoch(const Debugger *debugger) {
  if (debugger->state != RUN_STOPPED) return 0;
  return debugger->is_core ? 1 : 1 + debugger->stop_serial + debugger->write_serial;
}
void debugger_notice(Debugger *debugger, const char *format, ...) PRINTF_LIKE(2, 3);

// Why a thread is not among the resident ones, as the end of a sentence.
const char *debugger_absence(const Debugger *debugger);
// Each fails with a sentence that says what is missing.
bool debugger_need_stop(const Debugger *debugger, Error *error);
bool debugger_focused_thread(const Debugger *debugger, Thread *thread, Error *error);
void debugger_set_focus(Debugger *debugger, ThreadId focus);
// For 0, the first thread of the process that uses the GPU.
void debugger_focus_host(Debugger *debugger, pid_t thread);
// The stack of the host thread in focus. It settles `host_frame`.
const HostFrames *debugger_host_stack(Debugger *debugger);
void debugger_select_frame(Debugger *debugger, size_t frame);
// For an explanation: the innermost that has a line and is not in one of CUDA's headers.
void debugger_select_own_frame(Debugger *debugger);
// For the screen: leaves an innermost frame that has no line for its caller, but stays in a header.
void debugger_select_frame_with_line(Debugger *debugger);
void debugger_list(Debugger *debugger, const char *file, uint32_t line);

// The focused thread and frame, ready to have values read. It must not be moved once it is open.
typedef struct {
  Stack stack;
  EvalContext context;
} Focused;

bool focused_open(Focused *focused, Debugger *debugger, Error *error);
void focused_close(Focused *focused);
// Declare as `AUTO_FOCUSED Focused focused = {0};`.
#define AUTO_FOCUSED __attribute__((cleanup(focused_close)))
// Where the focused frame is shown: at a barrier or a fault, not quite where it stands.
Code focused_shown_code(const Focused *focused, const Debugger *debugger);
SourcePosition focused_shown_place(const Focused *focused, const Debugger *debugger);
