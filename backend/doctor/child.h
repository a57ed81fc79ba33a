// Runs a check in a fresh copy of gputui, so that it can block or crash and cost only itself. The child fills
// in a structure in shared memory, so whatever it had found by then is kept.
#pragma once

#include "backend/base/error.h"
#include "backend/doctor/facts.h"

// A child's only argument is this and then its job's name.
#define CHILD_ARGUMENT "--doctor-child="
#define CHILD_PROGRAM "/proc/self/exe"

// `report` is filled however the child ends. SIGCHLD must not be ignored.
ChildRun child_run(const char *job, double limit_seconds, void *report, size_t size);
// In the child: its zeroed report. NULL if it was not started by child_run.
void *child_begin(size_t size, Error *error);
// In the child: marks the report as whole.
void child_finish(void *report, size_t size);
