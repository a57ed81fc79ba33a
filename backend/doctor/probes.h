// The checks that must try something, each in a child process (see child.h).
#pragma once

#include "backend/base/error.h"
#include "backend/doctor/facts.h"

#define JOB_TRACE "trace"
#define JOB_DRIVER "driver"
#define JOB_STOP "stop"      // needs a session, so it is the caller's to provide
#define JOB_KERNEL "kernel"  // the program that JOB_STOP debugs
#define JOB_PATCH "patch"    // needs a session too
#define JOB_TRIAL "trial"    // the program that JOB_PATCH debugs

// The trial's kernel runs once with no checks. The program then calls TRIAL_PAUSE, and runs it twice more:
// with a NaN in one thread, and with an overrun in another. Both are in the last block, which has one warp.
// After a second pause comes a last launch, for a condition.
#define TRIAL_KERNEL "gputui_trial"
#define TRIAL_PAUSE "cuDeviceGetName"
enum { TRIAL_BLOCKS = 300, TRIAL_NAN_THREAD = 5, TRIAL_OVERRUN_THREAD = 31 };

// Finds out whether checks that are written into a kernel fire, and harm nothing.
ChildRun probe_patching(double limit_seconds, PatchFacts *facts);
// Runs the children in turn, each with this time limit, and adds what they found.
void facts_add_probes(Facts *facts, double limit_seconds);

// The children's sides.
void probe_tracing(TraceFacts *facts);
void probe_driver(DriverFacts *facts);
// Launches one warp on the first GPU, and checks what it computed.
bool probe_kernel(Error *error);
bool probe_trial_kernel(Error *error);
