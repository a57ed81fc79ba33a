// How the debugging of a live program begins and ends.
#pragma once

#include "backend/control/inferior.h"

// Kills a launched program first if it is still there. An attached one is never killed: it is continued, or
// attached to again.
bool lifetime_run(Inferior *inferior, bool stop_at_first_kernel, Error *error);
bool lifetime_attach(Inferior *inferior, pid_t pid, Error *error);
// If it fails or is cancelled, the program is left stopped.
bool lifetime_detach(Inferior *inferior, Error *error);
bool lifetime_kill(Inferior *inferior, Error *error);
// Whether the program outlives gputui.
static inline bool lifetime_must_run_on(bool is_attached, const Launch *launch, bool has_lost_user) {
  return is_attached || (launch->on_fault && has_lost_user);
}
// For when gputui ends: detaches from a program that must run on.
// Returns what the user should be told, or NULL. The caller frees it.
char *lifetime_end(Inferior *inferior, bool has_lost_user);
