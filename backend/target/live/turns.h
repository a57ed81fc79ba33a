// Lets the gputuis of one machine, whoever runs them, take turns at moving a GPU. The driver loses track of a
// warp that one debugger steps while another steps, resumes or suspends: the warp runs on, or the call hangs.
//
// A turn is a lock on one empty file, whose date tells when a turn last began or ended. Each GPU has a byte
// of it, by its place on the PCI bus, which is the same whatever CUDA_VISIBLE_DEVICES says. A turn at every
// GPU is an exclusive flock, which is all that earlier releases know, so any other holds a shared one too.
// The file is open to all, so nothing rests on it: without it, or if its holder is stuck, gputui goes ahead.
#pragma once

#include <stddef.h>

#include "backend/base/progress.h"

enum { MOST_TURN_GPUS = 64, TURN_NONE = -1, TURN_CANCELLED = -2 };

// With none, or an unknown one, it stands for every GPU.
typedef struct {
  uint32_t bytes[MOST_TURN_GPUS];
  size_t count;
  bool has_unknown;
} TurnGpus;

typedef enum { TURN_UNTIL_CANCEL, TURN_UNTIL_NEW_CANCEL } TurnWait;

void turn_gpus_add(TurnGpus *gpus, uint32_t bus, uint32_t slot);
// Returns what turn_end takes: a descriptor, TURN_NONE or TURN_CANCELLED.
int turn_begin(const TurnGpus *gpus, TurnWait wait, Progress *progress);
// Returns turns_stamp as this turn has left it.
int64_t turn_end(int turn);
// Changes with every turn that anyone takes.
int64_t turns_stamp(void);
// Has an inotify descriptor tell of the next turn, once.
bool turns_watch(int inotify);
