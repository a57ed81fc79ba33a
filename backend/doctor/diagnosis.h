// Why a start or an attach may have failed, in the words of `gputui doctor`.
//
// Each returns the problems and their remedies as one paragraph, or "" if it finds none; the caller frees it.
// They only read files and the environment, so they are quick, and safe on any thread.
#pragma once

#include <sys/types.h>

char *diagnose_failed_start(void);
char *diagnose_failed_attach(pid_t pid);
