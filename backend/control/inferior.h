// One process or one dump that is being debugged: its target, and all that has been read from that. It
// outlasts the target, to tell of the last stop and to be run again. focus.h has the thread that the user
// looks at, and run/run_control.h what moves the program.
#pragma once

#include "backend/analysis/dataflow/code_analysis.h"
#include "backend/analysis/explain/conclusion.h"
#include "backend/control/breakpoints/breakpoints.h"
#include "backend/control/breakpoints/vacancies.h"
#include "backend/control/checks/checking.h"
#include "backend/control/presentation.h"
#include "backend/control/run/api_errors.h"
#include "backend/control/run/invocation.h"
#include "backend/control/step/host_stepper.h"
#include "backend/control/step/step_state.h"
#include "backend/control/stop.h"
#include "backend/symbols/source.h"

#define HOST_FRAME_UNCHOSEN SIZE_MAX

// What has been read of the recorder's notes since the program last ran: see recording.h.
typedef struct {
  bool is_read;
  Records *records;    // or NULL
  Error absence;       // why there are none, as the end of a sentence
  bool is_plain_dump;  // it never had any
  HostFrames launch;   // the last that were asked for
  size_t own_launch_frame;
} Recording;

void recording_forget(Recording *recording);

// One with only the borrowed fields set has no target yet.
typedef struct {
  // Borrowed from the debugger, and the same for all its inferiors.
  Progress *progress;
  ProgramPids *pids;  // kept up to date for a forced exit
  Invocation *invocation;
  Breakpoints *breakpoints;  // bound to the code of the inferior that has the focus
  Sources *sources;
  Presentation *presentation;
  struct UserValues *user_values;

  Target *target;
  Program program;
  bool is_core;
  char *saved_sass;    // the folder of nvdisasm output beside a dump, or NULL
  pid_t attached_pid;  // the process that is, or was last, attached to; 0 for a launched one

  // The run of a live program.
  RunState state;
  Step *step;              // while one is under way
  HostStepper *host_step;  // the same for a host thread
  Arrivals arrivals;
  Vacancies vacancies;
  Patching patching;
  Checking checking;
  ApiErrors api_errors;
  char *past_fault;  // sentences on a fault of this run that the GPU no longer shows, or NULL
  bool past_fault_is_certain;
  uint64_t write_serial;  // counts the user's changes to variables, registers and memory

  // What was last seen.
  const GpuState *gpu;   // as of the last time that the GPU stood still
  const Survey *survey;  // of the last stop that the user saw
  const Stop *stop;
  Catches catches;               // if a check has made that stop
  const Answer *answer;          // about that stop, or NULL
  const Conclusion *conclusion;  // on the screen, what has been found out about it, or NULL
  bool tells_story;              // the screen has taken the stop up: see story.h
  bool owes_conclusion;          // it is to be explained when there is time
  HostView host;
  Recording recording;

  // The focus.
  bool has_focus;
  ThreadId focus;
  size_t frame;
  size_t
      launch_level;   // if not 0, the user has gone on up to this one of the launch's frames, counted from 1
  pid_t host_thread;  // if not 0, this is what the user looks at, and `focus` waits
  size_t host_frame;  // HOST_FRAME_UNCHOSEN until the stack has been read
} Inferior;

// Kills a launched program.
void inferior_deinit(Inferior *inferior);
// Forgets the target and all that was read from it.
void inferior_drop_target(Inferior *inferior);
// Discards a step of a host thread, if there is one, with its traps and its wait for a kernel.
void inferior_end_host_step(Inferior *inferior);
// Brings the program and the breakpoints' bindings in line with the target's images.
void inferior_follow_code(Inferior *inferior);
// Gives `gpu` the faults that the driver does not call so: see analysis/threads/own_faults.h.
void inferior_mark_own_faults(Inferior *inferior, bool is_resuming);
// Fetches the modules that nothing has needed so far. Returns whether there were any.
bool inferior_load_all_code(Inferior *inferior);
static inline Inspector inferior_inspector(Inferior *inferior) {
  return (Inspector){.target = inferior->target,
                     .program = &inferior->program,
                     .sources = inferior->sources,
                     .user_values = inferior->user_values,
                     .saved_sass = inferior->saved_sass,
                     .progress = inferior->progress};
}
static inline CodeAnalysis inferior_analysis(Inferior *inferior) {
  return (CodeAnalysis){.inspector = inferior_inspector(inferior),
                        .saved_sass = inferior->saved_sass,
                        .progress = inferior->progress,
                        .is_live = inferior->target && inferior->target->control};
}
// As far as can be told before the program has been started.
bool inferior_has_recorder(const Inferior *inferior);
// Takes over the answer, which may be NULL.
void inferior_set_answer(Inferior *inferior, const Answer *answer);
// Keeps what an explanation has found for the screen, if there is one. NULL drops it.
void inferior_set_conclusion(Inferior *inferior, const Draft *draft);
// With the culprits marked, if they are known.
static inline const Survey *inferior_shown_survey(const Inferior *inferior) {
  return inferior->conclusion ? inferior->conclusion->survey : inferior->survey;
}
// Values that were read in one epoch are true for as long as it lasts. It is 0 while there is no stop.
static inline uint64_t inferior_epoch(const Inferior *inferior) {
  if (inferior->state != RUN_STOPPED) return 0;
  const Presentation *presentation = inferior->presentation;
  return 1 + presentation->assignments + (inferior->is_core ? 0 : presentation->stop_serial);
}
void inferior_notice(Inferior *inferior, const char *format, ...) PRINTF_LIKE(2, 3);

// Why a thread is not among the resident ones, as the end of a sentence.
const char *inferior_absence(const Inferior *inferior);
// Fails with a sentence that says what is missing.
bool inferior_need_stop(const Inferior *inferior, Error *error);
// Fails for a dump.
bool inferior_need_live(const Inferior *inferior, Error *error);
