// The breakpoints and watches that are kept for a program from one debugging session to the next.
// docs/commands.md describes the file. Trouble with it becomes a notice, and never stops the debugger.
#pragma once

#include "backend/commands/command.h"
#include "backend/control/identity.h"

struct SavedSetup {
  const Identity *identity;
  bool is_on;  // until the user says `forget`, or the file turns out to be unusable
  // The entries that this debugger has restored or saved, or NULL until it has restored. Only what differs
  // from them is written, so debuggers that share the file keep each other's changes.
  json_t *known;
  bool has_complained;
};

// Acts once. Returns a sentence on what has come back, which the caller frees, or NULL.
char *saved_setup_restore(SavedSetup *saved, Debugger *debugger);
// Writes what has changed since the last call, if anything has.
void saved_setup_update(SavedSetup *saved, Debugger *debugger);
void saved_setup_deinit(SavedSetup *saved);
