// Signals as a descriptor, so that no thread is ever interrupted by one.
#pragma once

#include <stdbool.h>

// Blocks them, SIGCHLD too, in this thread and all that it starts. -1 on failure.
int signals_open(bool has_screen);
// The next pending signal, or 0.
int signals_next(int descriptor);
// Whether SIGHUP or SIGTERM waits to be taken.
bool signals_end_is_pending(void);
