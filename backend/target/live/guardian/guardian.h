// The guardian is a second process that waits for gputui to end. If gputui has not let go of the program by
// then, the guardian lifts its traps and frees its GPU; and if the program's output came through gputui, the
// guardian writes it to a file from then on. It is this same executable, under another name.
#pragma once

#include "backend/target/live/ptrace/launch.h"
#include "backend/target/live/ptrace/ledger.h"

#define GUARDIAN_NAME "warp-guardian"

// The descriptors with which it starts.
enum { GUARDIAN_LEDGER = 3, GUARDIAN_LIFELINE, GUARDIAN_FIRST_OUTLET };

typedef struct {
  Ledger *ledger;  // NULL until it has started
  pid_t pid;
  int lifeline;  // a pipe that closes when gputui has gone
} Guardian;

// The thread that calls this must be the tracing thread, and must call guardian_dismiss.
bool guardian_start(Guardian *guardian, const Launch *launch, Error *error);
// From now on the program's output is kept if gputui goes. Returns where, or NULL if it needs no keeping.
const char *guardian_keep_output(Guardian *guardian, const Launch *launch, pid_t program);
// It still mends whatever is left in the ledger. With `program_runs_on`, it stays for the output.
void guardian_dismiss(Guardian *guardian, bool program_runs_on);

// Frees the GPU of the process that the ledger names, by attaching to it as a debugger does.
typedef bool GuardianRescue(Ledger *ledger, Error *error);

// The guardian's whole life. It returns an exit status.
int guardian_run(GuardianRescue *rescue);
