// When the program must outlive gputui, the process that the user started only supervises the debugger, which
// is its child. The driver does not recover from a client that dies in the middle of a call, so a SIGKILL has
// to land on something else: the debugger takes the supervisor's death for a hang-up, and detaches in good
// order.
#pragma once

#include <stdbool.h>

// Splits the process in two; it must have one thread. In the debugger, and if that fails, it returns false.
// In the supervisor it returns true once the debugger has finished, with the status to exit with.
bool supervisor_split(int *status);
// In the debugger: lets the supervisor exit now, and lets go of the terminal. False if there is no
// supervisor.
bool supervisor_release(int status);
