// Lets the gputuis of one machine, whoever runs them, take turns at moving a GPU. The driver loses track of a
// warp that one debugger steps while another steps, resumes or suspends: the warp runs on, or the call hangs.
//
// A turn is a lock on one empty file, whose date tells when a turn last began or ended. The file is open to
// all, so nothing rests on it: without it, or if its holder is stuck, gputui goes ahead.
#pragma once

#include "backend/base/progress.h"

// Returns what turn_end takes.
int turn_begin(Progress *progress);
// Returns turns_stamp as this turn has left it.
int64_t turn_end(int turn);
// Changes with every turn that anyone takes.
int64_t turns_stamp(void);
// Has an inotify descriptor tell of the next turn, once.
bool turns_watch(int inotify);
