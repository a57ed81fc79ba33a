// What gputui still does when it crashes, or gets SIGQUIT, before the signal ends it. These are for
// the main thread to call.
#pragma once

#include "backend/session/session.h"

// It runs in a signal handler.
typedef void CrashHook(void);

// Each takes NULL for none.
void crash_set_terminal_hook(CrashHook *hook);
// Its program is detached from, if it is to run on.
void crash_set_session(Session *session);
