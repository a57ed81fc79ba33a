// Counts the CUDA calls that fail. A failed launch looks like a missed breakpoint, so it is told at once.
#pragma once

#include "backend/control/host_view.h"

typedef struct {
  const char *function, *name, *description;
  uint32_t code;
  bool is_launch;
  const char *kernel, *caller;  // NULL if not known
  SourceLine place;             // of the first
  uint64_t count;
} FailedCall;

// All zeros is an empty log.
typedef struct {
  Arena *arena;
  VEC(FailedCall) calls;
} ApiErrors;

// Returns the entry if it is a new one, or else NULL. The thread must be standing in the failed call.
const FailedCall *api_errors_add(ApiErrors *errors, HostView *host, pid_t thread, ApiError error);
// One sentence. The caller frees it.
char *failed_call_text(const FailedCall *call);
void api_errors_deinit(ApiErrors *errors);
