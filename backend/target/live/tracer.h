// Follows a launched program's threads and child processes with ptrace. All wait statuses are decoded here.
// SIGCHLD must be blocked in every thread of gputui.
#pragma once

#include "backend/target/live/launch.h"

typedef struct Tracer Tracer;

typedef enum {
  TRACE_QUIET,
  TRACE_CUDA_STARTING,  // a thread of `process` is held on entry to cuInit until tracer_release
  TRACE_CRASH,          // a thread is held with a fatal signal, which tracer_release delivers
  TRACE_PROCESS_GONE,   // `process` has exited or become another program
  TRACE_EXITED,         // the launched process has ended
} TraceEventKind;

typedef struct {
  TraceEventKind kind;
  pid_t process;
  int exit_code, signal;
} TraceEvent;

Tracer *tracer_create(const Launch *launch, Error *error);
// Kills whatever is still traced, and waits for it to go.
void tracer_destroy(Tracer *tracer);
pid_t tracer_pid(const Tracer *tracer);
// Readable when tracer_poll may have something.
int tracer_wake_descriptor(const Tracer *tracer);
TraceEvent tracer_poll(Tracer *tracer);
// Stops every thread, and keeps them so until tracer_release.
void tracer_hold(Tracer *tracer);
void tracer_release(Tracer *tracer);
