// The checks that must try something, each in a child process (see child.h).
#pragma once

#include "backend/base/error.h"
#include "backend/doctor/facts.h"

#define JOB_TRACE "trace"
#define JOB_DRIVER "driver"
#define JOB_STOP "stop"      // needs a session, so it is the caller's to provide
#define JOB_KERNEL "kernel"  // the program that JOB_STOP debugs

// Runs the children in turn, each with this time limit, and adds what they found.
void facts_add_probes(Facts *facts, double limit_seconds);

// The children's sides.
void probe_tracing(TraceFacts *facts);
void probe_driver(DriverFacts *facts);
// Launches one warp on the first GPU, and checks what it computed.
bool probe_kernel(Error *error);
